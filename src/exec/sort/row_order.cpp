#include "exec/sort/row_order.h"

#include <algorithm>
#include <bit>
#include <concepts>

#include "vector/dispatch.h"
#include "vector/ordering.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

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

}  // namespace

RowOrder::RowOrder(std::span<const SortKey> keys, const Schema& schema) {
  for (const SortKey& key : keys) {
    keys_.push_back({key, dispatchScalar(schema[key.column].type.physical(),
                                         []<typename T> { return &compareValues<T>; })});
  }
}

std::vector<uint64_t> RowOrder::prefixes(const Batch& batch) const {
  std::vector<uint64_t> prefixes(batch.rows);
  if (keys_.empty()) {
    return prefixes;
  }
  const SortKey& key = keys_.front().plan;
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
  struct Entry {
    uint64_t prefix;
    uint32_t row;
  };
  std::vector<Entry> entries;
  entries.reserve(batch.rows);
  for (const uint64_t prefix : order.prefixes(batch)) {
    entries.push_back({prefix, static_cast<uint32_t>(entries.size())});
  }
  const auto precedes = [&](const Entry& left, const Entry& right) {
    return left.prefix != right.prefix ? left.prefix < right.prefix
                                       : order.precedes(batch, left.row, batch, right.row);
  };
  if (limit < entries.size()) {
    std::ranges::nth_element(entries, entries.begin() + static_cast<ptrdiff_t>(limit), precedes);
    entries.resize(limit);
  }
  std::ranges::sort(entries, precedes);

  SortedRun run{.prefixes = std::vector<uint64_t>(entries.size())};
  std::vector<uint32_t> rows(entries.size());
  std::ranges::transform(entries, run.prefixes.begin(), &Entry::prefix);
  std::ranges::transform(entries, rows.begin(), &Entry::row);
  run.rows = take(batch, rows);
  return run;
}

}  // namespace tarn
