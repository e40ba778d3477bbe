#include "exec/sort/row_order.h"

#include <algorithm>
#include <bit>
#include <concepts>

#include <hwy/contrib/sort/vqsort.h>

#include "vector/dispatch.h"
#include "vector/ordering.h"
#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {
namespace {

/// Fewer ties than this part of a batch are cheaper to sort than to filter.
constexpr size_t kFewTiesPart = 32;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

template <typename T>
uint64_t prefixOf(const T& value) {
  if constexpr (std::same_as<T, StringView>) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, value.data(), sizeof(bytes));
    return std::byteswap(bytes);
  } else if constexpr (std::floating_point<T>) {
    const auto bits = std::bit_cast<uint64_t>(canonical<double>(value));
    return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  } else {
    return static_cast<uint64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX)) ^ kSignBit;
  }
}

template <typename T>
std::weak_ordering compareValues(const Column& left, uint32_t leftRow, const Column& right,
                                 uint32_t rightRow) {
  return sqlCompare(left.values<T>()[leftRow], right.values<T>()[rightRow]);
}

/// Of columns of any type and encoding. Nested values compare part by part, NULLs first.
std::weak_ordering compareAny(const Column& left, uint32_t leftRow, const Column& right,
                              uint32_t rightRow) {
  if (left.isNull(leftRow) || right.isNull(rightRow)) {
    return right.isNull(rightRow) <=> left.isNull(leftRow);
  }
  if (!left.isFlat()) {
    return compareAny(*left.base(), left.isConstant() ? 0 : left.indices()[leftRow], right,
                      rightRow);
  }
  if (!right.isFlat()) {
    return 0 <=> compareAny(right, rightRow, left, leftRow);
  }
  if (left.physical() != right.physical()) {
    // One of two decimals is held narrow.
    return left.valueAt(leftRow) <=> right.valueAt(rightRow);
  }
  if (!left.type().isNested()) {
    return dispatchScalar(left.physical(), [&]<typename T> {
      return compareValues<T>(left, leftRow, right, rightRow);
    });
  }
  const auto itemsOf = [](const Column& column, uint32_t row) {
    return column.data() ? std::views::iota(column.offsets()[row], column.offsets()[row + 1])
                         : std::views::iota(row, row + 1);
  };
  const auto leftItems = itemsOf(left, leftRow);
  const auto rightItems = itemsOf(right, rightRow);
  for (const auto [leftItem, rightItem] : std::views::zip(leftItems, rightItems)) {
    for (const auto [leftChild, rightChild] : std::views::zip(left.children(), right.children())) {
      if (const auto order = compareAny(*leftChild, leftItem, *rightChild, rightItem); order != 0) {
        return order;
      }
    }
  }
  return leftItems.size() <=> rightItems.size();
}

}  // namespace

RowOrder::RowOrder(std::span<const SortKey> keys, const Schema& schema) {
  for (const SortKey& key : keys) {
    const Type& type = schema[key.column].type;
    const auto ofScalars = []<typename T> { return &compareValues<T>; };
    keys_.push_back(
        {key, type.isNested() ? &compareAny : dispatchScalar(type.physical(), ofScalars)});
  }
}

ExprPtr RowOrder::rivalsOf(const Batch& batch, uint32_t row) const {
  const SortKey& key = keys_.front().plan;
  const Value value = batch.columns[key.column]->valueAt(row);
  const ExprPtr column = makeColumn(0, value.type());
  const ExprPtr isNull = makeCall(op::kIsNull, {column});
  if (value.isNull()) {
    return key.nullsFirst ? isNull : makeLiteral(Value::boolean(true));
  }
  // With more keys, a row that ties on this one may still win.
  const std::string comparison =
      std::string(key.descending ? op::kGreater : op::kLess) + (keys_.size() > 1 ? "=" : "");
  const ExprPtr isBetter = makeCall(comparison, {column, makeLiteral(value)});
  return key.nullsFirst ? makeOr({isBetter, isNull}) : isBetter;
}

std::vector<uint64_t> RowOrder::prefixes(const Batch& batch, size_t position) const {
  std::vector<uint64_t> prefixes(batch.rows);
  if (keys_.empty() || batch.columns[keys_[position].plan.column]->type().isNested()) {
    return prefixes;
  }
  const SortKey& key = keys_[position].plan;
  const ColumnPtr column = decode(batch.columns[key.column]);
  const uint64_t flip = key.descending ? UINT64_MAX : 0;
  dispatchScalar(column->physical(), [&]<typename T> {
    std::transform(column->values<T>(), column->values<T>() + batch.rows, prefixes.begin(),
                   [flip](const T& value) { return prefixOf(value) ^ flip; });
  });
  for (size_t row = 0; column->mayHaveNulls() && row < batch.rows; ++row) {
    if (column->isNull(row)) {
      prefixes[row] = key.nullsFirst ? 0 : UINT64_MAX;
    }
  }
  return prefixes;
}

size_t RowOrder::selectPreceding(const Batch& batch, const SortedRun& bound,
                                 uint32_t* selected) const {
  std::vector<uint64_t> current = prefixes(batch);
  uint64_t cutoff = bound.prefixes.front();
  size_t count =
      selectRows(batch.rows, selected, [&](size_t row) { return current[row] <= cutoff; });
  // Many rows tie on a count or a date. While equal prefixes mean equal keys, the next can tell.
  const auto isExact = [&](const Batch& rows, size_t position) {
    const Column& key = *rows.columns[keys_[position].plan.column];
    return key.type().physical() <= Physical::Int64 && !key.mayHaveNulls();
  };
  std::vector<uint8_t> isAhead;
  for (size_t next = 1; next < keys_.size() && count >= batch.rows / kFewTiesPart &&
                        isExact(batch, next - 1) && isExact(bound.rows, next - 1);
       ++next) {
    isAhead.resize(batch.rows);
    for (const uint32_t row : Rows(selected, count)) {
      isAhead[row] |= static_cast<uint8_t>(current[row] < cutoff);
    }
    current = prefixes(batch, next);
    cutoff = prefixes(bound.rows, next).front();
    count = keepRows(count, selected,
                     [&](size_t row) { return isAhead[row] != 0 || current[row] <= cutoff; });
  }
  return count;
}

bool RowOrder::precedes(const Batch& left, uint32_t leftRow, const Batch& right,
                        uint32_t rightRow) const {
  for (const auto& [key, compare] : keys_) {
    const Column& leftColumn = *left.columns[key.column];
    const Column& rightColumn = *right.columns[key.column];
    const bool leftNull = leftColumn.isNull(leftRow);
    if (leftNull != rightColumn.isNull(rightRow)) {
      return leftNull == key.nullsFirst;
    }
    const auto order = leftNull ? std::weak_ordering::equivalent
                                : compare(leftColumn, leftRow, rightColumn, rightRow);
    if (std::is_neq(order)) {
      return std::is_gt(order) == key.descending;
    }
  }
  return false;
}

SortedRun SortedRun::of(const Batch& batch, const RowOrder& order, uint64_t limit) {
  using Entry = hwy::K64V64;
  std::vector<Entry> entries;
  entries.reserve(batch.rows);
  for (const uint64_t prefix : order.prefixes(batch)) {
    entries.push_back({.value = entries.size(), .key = prefix});
  }
  const auto precedes = [&](const Entry& left, const Entry& right) {
    return left.key != right.key ? left.key < right.key
                                 : order.precedes(batch, left.value, batch, right.value);
  };
  if (limit < entries.size()) {
    std::ranges::nth_element(entries, entries.begin() + static_cast<ptrdiff_t>(limit), precedes);
    entries.resize(limit);
  }
  hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
  const auto tie = [](const Entry& left, const Entry& right) { return left.key == right.key; };
  for (const auto tied : entries | std::views::chunk_by(tie)) {
    if (!std::ranges::is_sorted(tied, precedes)) {
      std::ranges::sort(tied, precedes);
    }
  }

  SortedRun run{.prefixes = std::vector<uint64_t>(entries.size())};
  std::vector<uint32_t> rows(entries.size());
  std::ranges::transform(entries, run.prefixes.begin(), &Entry::key);
  std::ranges::transform(entries, rows.begin(), &Entry::value);
  run.rows = take(batch, rows);
  return run;
}

}  // namespace tarn
