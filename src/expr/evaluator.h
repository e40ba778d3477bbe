// Computing expressions over batches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "expr/expression.h"
#include "vector/column.h"

namespace tarn {

class ExprProgram;

/// Computes a list of expressions, their common parts once. Column ids are positions in the batch,
/// and columns that no expression reads may be null. It caches work on dictionaries, so each thread
/// needs its own.
class Evaluator {
 public:
  explicit Evaluator(std::span<const ExprPtr> expressions, bool useDictionaries = true);
  Evaluator(Evaluator&&) noexcept;
  Evaluator& operator=(Evaluator&&) noexcept;
  ~Evaluator();

  /// One column for each expression.
  Batch evaluate(const Batch& input);

  /// Writes the rows for which the only expression is TRUE, ascending, and returns how many.
  /// `selected` is a Buffer's memory, with room for every row.
  size_t select(const Batch& input, uint32_t* selected);

 private:
  std::unique_ptr<ExprProgram> program_;
};

}  // namespace tarn
