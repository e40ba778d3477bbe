#include "exec/byte_limiter.h"

#include <utility>

#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr uint64_t kPieceBytes = uint64_t{2} << 20;

/// Calls `visit(row, size)` for each string of a column that may have long ones.
template <typename Visit>
void forEachSize(const Column& column, Visit visit) {
  if (!column.strings()) {
    return;
  }
  const auto* values = (column.isFlat() ? column : *column.base()).values<StringView>();
  const uint32_t* indices = column.isDictionary() ? column.indices() : nullptr;
  const size_t mask = column.isConstant() ? 0 : SIZE_MAX;
  for (size_t row = 0, rows = column.size(); row < rows; ++row) {
    visit(row, values[indices != nullptr ? indices[row] : row & mask].size());
  }
}

}  // namespace

void ByteLimiter::push(Batch input) {
  input_ = std::move(input);
  given_ = 0;
  uint64_t total = 0;
  for (const ColumnPtr& column : input_.columns) {
    forEachSize(*column, [&total](size_t /*row*/, uint32_t size) { total += size; });
  }
  rowBytes_.assign(total > kPieceBytes ? input_.rows : 0, 0);
  for (size_t i = 0; !rowBytes_.empty() && i < input_.columns.size(); ++i) {
    forEachSize(*input_.columns[i], [this](size_t row, uint32_t size) { rowBytes_[row] += size; });
  }
}

std::optional<Batch> ByteLimiter::pull() {
  if (given_ == input_.rows) {
    input_.columns.clear();
    return std::nullopt;
  }
  size_t end = rowBytes_.empty() ? input_.rows : given_;
  for (uint64_t bytes = 0; end < input_.rows && bytes < kPieceBytes; ++end) {
    bytes += rowBytes_[end];
  }
  const size_t start = std::exchange(given_, end);
  return slice(input_, start, end - start);
}

}  // namespace tarn
