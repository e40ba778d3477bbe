// Cutting a file's rows into pieces of work.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tarn {

/// The rows of a file from `begin` up to `end`.
struct RowRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

/// Which of the files, row groups or runs that have these ascending first rows holds a row.
inline size_t partHolding(std::span<const uint64_t> starts, uint64_t row) {
  return std::ranges::upper_bound(starts, row) - starts.begin() - 1;
}

/// Ranges that cover exactly the given row groups, of one of a table's `files` files, in order.
///
/// Small neighbours are joined, so that opening a split costs little beside reading it. A row group
/// is cut only when there are too few to keep `workers` busy, because each piece reads its
/// dictionaries, and the pages at its edges, again.
std::vector<RowRange> planRanges(std::span<const RowRange> groups, uint64_t workers,
                                 uint64_t files);

}  // namespace tarn
