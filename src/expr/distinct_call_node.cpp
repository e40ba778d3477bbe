// A function of one varying string that turns out to be slow, as a regular expression is, is
// computed once for each different value of a batch.
#include <bit>
#include <utility>

#include "base/counters.h"
#include "expr/eval_node.h"
#include "vector/hash.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// About what finding the different values costs a row.
constexpr double kFindNanoseconds = 25;
/// Smaller batches say too little about the function's cost.
constexpr size_t kFewestRows = 64;
/// After a batch with too few repeats, this many are computed row by row.
constexpr uint32_t kRestingBatches = 32;

/// The first row with each different value. Writes each row's place among those.
std::vector<uint32_t> findDistinct(const ColumnPtr& column, uint32_t* places) {
  const size_t rows = column->size();
  const Buffer hashes = Buffer::allocate<uint64_t>(rows);
  hashColumn(column, hashes.as<uint64_t>());
  const auto* values = column->values<StringView>();
  std::vector<uint32_t> slots(std::bit_ceil(4 * rows));
  std::vector<uint32_t> firsts;
  for (uint32_t row = 0; row < rows; ++row) {
    const auto equals = [&](uint32_t other) {
      return column->isNull(other) == column->isNull(row) &&
             (column->isNull(row) || values[other] == values[row]);
    };
    size_t slot = hashes.as<uint64_t>()[row] & (slots.size() - 1);
    while (slots[slot] != 0 && !equals(firsts[slots[slot] - 1])) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    if (slots[slot] == 0) {
      firsts.push_back(row);
      slots[slot] = firsts.size();
    }
    places[row] = slots[slot] - 1;
  }
  return firsts;
}

class DistinctCallNode final : public EvalNode {
 public:
  DistinctCallNode(ScalarKernel kernel, EvalNodes arguments, size_t varying)
      : kernel_(std::move(kernel)), arguments_(std::move(arguments)), varying_(varying) {}

  ColumnPtr compute(Frame& frame) override {
    std::vector<ColumnPtr> arguments;
    for (EvalNode* argument : arguments_) {
      arguments.push_back(frame.evaluate(*argument));
    }
    const size_t rows = frame.size();
    uint32_t& resting = arguments[varying_]->isDictionary() ? dictionaryResting_ : flatResting_;
    resting -= resting > 0 ? 1 : 0;
    if (rows < kFewestRows || resting > 0 || nanosecondsPerRow_ < 2 * kFindNanoseconds) {
      return call(arguments, rows);
    }
    arguments[varying_] = decode(arguments[varying_]);
    const Buffer places = Buffer::allocate<uint32_t>(rows);
    const std::vector<uint32_t> firsts = findDistinct(arguments[varying_], places.as<uint32_t>());
    const double repeats = 1 - (static_cast<double>(firsts.size()) / static_cast<double>(rows));
    resting = repeats * nanosecondsPerRow_ < kFindNanoseconds ? kRestingBatches : 0;
    const Batch distinct = take(Batch{.columns = arguments, .rows = rows}, firsts);
    return Column::dictionary(decode(call(distinct.columns, distinct.rows)), rows, places);
  }

 private:
  ColumnPtr call(std::span<const ColumnPtr> arguments, size_t rows) {
    uint64_t nanoseconds = 0;
    ColumnPtr result;
    {
      const ScopedTimer timer(nanoseconds);
      result = kernel_(arguments, rows);
    }
    if (rows >= kFewestRows) {
      nanosecondsPerRow_ = static_cast<double>(nanoseconds) / static_cast<double>(rows);
    }
    return result;
  }

  ScalarKernel kernel_;
  EvalNodes arguments_;
  size_t varying_;
  double nanosecondsPerRow_ = 0;
  /// A dictionary's entries come here as flat columns, between batches of its rows. That the
  /// entries never repeat says nothing of the rows.
  uint32_t flatResting_ = 0;
  uint32_t dictionaryResting_ = 0;
};

}  // namespace

EvalNodePtr makeDistinctCallNode(ScalarKernel kernel, EvalNodes arguments, size_t varying) {
  return std::make_unique<DistinctCallNode>(std::move(kernel), std::move(arguments), varying);
}

}  // namespace tarn
