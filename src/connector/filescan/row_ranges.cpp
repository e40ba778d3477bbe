#include "connector/filescan/row_ranges.h"

#include <algorithm>

namespace tarn {
namespace {

/// Joining stops here, and no piece of a row group is smaller.
constexpr uint64_t kSmallRange = uint64_t{64} << 10;
/// With this many ranges each, workers end at about the same time.
constexpr uint64_t kRangesPerWorker = 4;

}  // namespace

std::vector<RowRange> planRanges(std::span<const RowRange> groups, uint64_t workers,
                                 uint64_t files) {
  uint64_t rows = 0;
  for (const RowRange& group : groups) {
    rows += group.size();
  }
  const uint64_t wantedRanges = std::max<uint64_t>(1, workers * kRangesPerWorker / files);
  const uint64_t pieceRows = std::max(kSmallRange, rows / wantedRanges);

  std::vector<RowRange> ranges;
  for (const RowRange& group : groups) {
    if (!ranges.empty() && ranges.back().end == group.begin &&
        ranges.back().size() + group.size() <= kSmallRange) {
      ranges.back().end = group.end;
      continue;
    }
    const uint64_t pieces = std::clamp<uint64_t>(group.size() / pieceRows, 1, workers);
    for (uint64_t i = 0; i < pieces; ++i) {
      ranges.push_back({.begin = group.begin + (group.size() * i / pieces),
                        .end = group.begin + (group.size() * (i + 1) / pieces)});
    }
  }
  return ranges;
}

}  // namespace tarn
