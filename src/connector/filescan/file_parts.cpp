#include "connector/filescan/file_parts.h"

#include <algorithm>
#include <bit>

#include "connector/filescan/file_store.h"
#include "vector/hash.h"

namespace tarn {
namespace {

constexpr uint64_t kSmallestSliceBytes = uint64_t{8} << 20;
/// Enough to balance a hundred nodes. More would only make each read more footers.
constexpr uint64_t kEnoughSlices = 4096;

bool isShared(const PinnedFiles& table, const SharedFolders& shared) {
  // Declared files lie in the warehouse.
  return table.declared || std::ranges::all_of(table.files, [&](const FileVersion& file) {
           return isRemotePath(file.path) || shared.hold(file.path);
         });
}

/// It doubles as a table grows, so that the slices seldom change.
uint64_t sliceBytesFor(const PinnedFiles& table) {
  const uint64_t bytes = std::ranges::fold_left(
      table.files | std::views::transform(&FileVersion::size), uint64_t{0}, std::plus());
  return std::max(kSmallestSliceBytes, std::bit_ceil(bytes / kEnoughSlices));
}

/// The first row of a slice: the nearest edge of a row group, unless that is much larger than one.
uint64_t borderOf(uint32_t slice, uint32_t slices, std::span<const uint64_t> starts) {
  const uint64_t rows = starts.back();
  const auto even = static_cast<uint64_t>(Int128{rows} * slice / slices);
  if (even == rows) {
    return rows;
  }
  const size_t holder = partHolding(starts, even);
  const RowRange group{.begin = starts[holder], .end = starts[holder + 1]};
  const uint64_t nearest = even - group.begin < group.end - even ? group.begin : group.end;
  return group.size() / 4 > rows / slices ? even : nearest;
}

}  // namespace

std::optional<ScanDivision> divideFiles(const PinnedFiles& table, const SharedFolders& shared,
                                        Slicing slicing) {
  if (!isShared(table, shared)) {
    return std::nullopt;
  }
  ScanDivision division{.buckets = table.buckets.layout};
  const uint64_t sliceBytes = sliceBytesFor(table);
  for (uint64_t unit = 0; unit < table.files.size(); ++unit) {
    const FileVersion& file = table.files[unit];
    const uint32_t slices = slicing == Slicing::ByRows ? 1 + (file.size / sliceBytes) : 1;
    for (uint32_t slice = 0; slice < slices; ++slice) {
      division.entries.push_back(
          {.part = {.unit = unit, .slice = slice, .slices = slices},
           .identity = hashCombine(hashBytes(file.path), slice),
           .bytes = file.size / slices,
           .bucket = division.buckets ? table.buckets.ofFiles[unit] : std::nullopt});
    }
  }
  return division;
}

FileParts::FileParts(std::span<const ScanPart> parts) : chosen_(std::in_place) {
  for (const ScanPart& part : parts) {
    (*chosen_)[part.unit].push_back(part);
  }
  for (std::vector<ScanPart>& slices : std::views::values(*chosen_)) {
    std::ranges::sort(slices, {}, &ScanPart::slice);
  }
}

std::vector<RowRange> rowsOf(std::span<const ScanPart> slices, std::span<const uint64_t> starts) {
  std::vector<RowRange> ranges;
  for (const ScanPart& part : slices) {
    const RowRange rows{.begin = borderOf(part.slice, part.slices, starts),
                        .end = borderOf(part.slice + 1, part.slices, starts)};
    if (!ranges.empty() && ranges.back().end == rows.begin) {
      ranges.back().end = rows.end;
    } else if (rows.size() > 0) {
      ranges.push_back(rows);
    }
  }
  return ranges;
}

}  // namespace tarn
