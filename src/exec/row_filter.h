#pragma once

#include <span>

#include "base/settings.h"
#include "expr/evaluator.h"
#include "vector/reshape.h"

namespace tarn {

/// Applies a predicate to batches. One thread's.
class RowFilter {
 public:
  RowFilter(const ExprPtr& predicate, const Settings& settings)
      : evaluator_({&predicate, 1}, settings.enableDictionaryExecution) {}

  /// The rows that pass; valid until the next call.
  Rows select(const Batch& input) {
    if (selected_.size() < input.rows * sizeof(uint32_t)) {
      selected_ = Buffer::allocate<uint32_t>(input.rows);
    }
    return {selected_.as<uint32_t>(), evaluator_.select(input, selected_.as<uint32_t>())};
  }

  /// The `output` columns at the rows that pass.
  Batch apply(const Batch& input, std::span<const ColumnId> output) {
    const Rows passed = select(input);
    const Batch picked = pick(input, output);
    return passed.size() == input.rows ? picked : take(picked, passed);
  }

 private:
  Evaluator evaluator_;
  Buffer selected_;
};

}  // namespace tarn
