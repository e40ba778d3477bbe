#include "connector/filescan/column_sample.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/parallel_waits.h"
#include "connector/filescan/row_ranges.h"
#include "connector/filescan/schema_merge.h"
#include "io/buffered_file.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr uint64_t kStretches = 8;
constexpr uint64_t kRowsFromStretch = 512;
constexpr uint64_t kLongestStretch = uint64_t{64} << 10;
/// A larger chunk may be one huge page.
constexpr uint64_t kLargestChunk = uint64_t{64} << 20;
/// A remote one is fetched whole, as finding a page in it would take a request for each before it.
constexpr uint64_t kLargestRemoteChunk = uint64_t{16} << 20;
constexpr uint64_t kRemoteMemoryPart = 8;
constexpr size_t kMostStringBytesFromStretch = size_t{256} << 10;

/// Neighbouring rows of one row group.
struct Stretch {
  size_t file = 0;
  FileMetadataPtr metadata;
  size_t rowGroup = 0;
  uint64_t start = 0;
  uint64_t rows = 0;
  /// Counted from `start`.
  std::vector<uint32_t> drawn;
  /// Null if they would be costly.
  ColumnPtr values;
};

/// As much of the table's rows from `begin` up to `end` as lies in the row group at their middle.
Stretch stretchWithin(const TableFiles& table, uint64_t begin, uint64_t end,
                      const Settings& settings) {
  const uint64_t middle = begin + ((end - begin) / 2);
  const size_t file = partHolding(table.fileStarts, middle);
  const uint64_t fileStart = table.fileStarts[file];
  FileMetadataPtr metadata = table.store.metadata(table.pinned, file, settings);
  const std::span<const uint64_t> starts = metadata->rowGroupStarts();
  const size_t group = partHolding(starts, middle - fileStart);
  begin = std::max(begin, fileStart + starts[group]);
  end = std::min(end, fileStart + starts[group + 1]);
  const uint64_t rows = std::min(end - begin, kLongestStretch);
  return {.file = file,
          .metadata = std::move(metadata),
          .rowGroup = group,
          .start = begin + ((end - begin - rows) / 2) - fileStart - starts[group],
          .rows = rows};
}

/// At random, as a fixed step would miss repeats or fall in with a period of the data.
std::vector<uint32_t> drawRows(uint64_t rows, uint64_t seed) {
  if (rows <= kRowsFromStretch) {
    return sequence(0, rows);
  }
  std::mt19937_64 random(seed);
  std::vector<uint32_t> drawn(kRowsFromStretch);
  std::ranges::generate(drawn, [&] { return random() % (rows - kRowsFromStretch + 1); });
  std::ranges::sort(drawn);
  for (uint32_t before = 0; uint32_t& row : drawn) {
    row += before++;
  }
  return drawn;
}

size_t stringBytes(const Column& flat) {
  size_t bytes = 0;
  for (size_t row = 0; flat.type().isBytes() && row < flat.size(); ++row) {
    bytes += flat.values<StringView>()[row].size();
  }
  return bytes;
}

/// Fills in the values of stretches of one row group, with one pass over its chunk.
void readStretches(const TableFiles& table, ColumnId column, std::span<Stretch> stretches,
                   const Settings& settings) {
  const FileMetadata& metadata = *stretches.front().metadata;
  const std::optional<size_t> position = matchColumns(table.schema, metadata.schema())[column];
  if (!position) {
    for (Stretch& stretch : stretches) {
      stretch.values =
          Column::constant(Value::null(table.schema[column].type), stretch.drawn.size());
    }
    return;
  }
  const ChunkId chunk{.rowGroup = stretches.front().rowGroup, .column = *position};
  const ByteRange extent = metadata.extent(chunk);
  if (extent.size > (table.pinned.isRemote() ? kLargestRemoteChunk : kLargestChunk)) {
    return;
  }
  auto file = table.store.open(table.pinned, stretches.front().file, settings);
  if (table.pinned.isRemote()) {
    const uint64_t share = table.store.memory().limit() / kRemoteMemoryPart / kStretches;
    file = std::make_shared<BufferedFile>(file, share, settings, table.store.memory());
    file->fetch(extent);
  }
  Counters unreported;
  const std::unique_ptr<ChunkReader> reader =
      metadata.openChunk(chunk, {.file = *file,
                                 .settings = settings,
                                 .memory = table.store.memory(),
                                 .counters = unreported});
  for (Stretch& stretch : stretches) {
    const ColumnPtr values = decode(reader->read(stretch.start, stretch.drawn, false));
    if (stringBytes(*values) > kMostStringBytesFromStretch) {
      return;
    }
    stretch.values = detach(values);
  }
}

std::optional<ColumnSample> readSample(const TableFiles& table, ColumnId column,
                                       const Settings& settings) {
  const uint64_t tableRows = table.fileStarts.back();
  const uint64_t count = std::min(kStretches, tableRows);
  std::vector<Stretch> stretches;
  for (uint64_t i = 0; i < count; ++i) {
    Stretch& stretch = stretches.emplace_back(
        stretchWithin(table, tableRows * i / count, tableRows * (i + 1) / count, settings));
    stretch.drawn = drawRows(stretch.rows, i);
  }
  const auto shareGroup = [](const Stretch& left, const Stretch& right) {
    return left.file == right.file && left.rowGroup == right.rowGroup;
  };
  const auto groups = std::ranges::to<std::vector>(stretches | std::views::chunk_by(shareGroup));
  const auto readGroup = [&](size_t group) {
    readStretches(table, column, groups[group], settings);
  };
  if (table.pinned.isRemote()) {
    waitInParallel(groups.size(), readGroup);
  } else {
    std::ranges::for_each(std::views::iota(size_t{0}, groups.size()), readGroup);
  }

  ColumnSample sample;
  std::vector<ColumnPtr> parts;
  for (const Stretch& stretch : stretches) {
    if (!stretch.values) {
      return std::nullopt;
    }
    sample.stretchOfRow.insert(sample.stretchOfRow.end(), stretch.drawn.size(), parts.size());
    sample.coveredRows += stretch.rows;
    parts.push_back(stretch.values);
  }
  sample.values = concatenate(table.schema[column].type, parts);
  return sample;
}

}  // namespace

std::optional<ColumnSample> sampleColumn(const TableFiles& table, ColumnId column,
                                         const Settings& settings) {
  if (table.fileStarts.back() == 0) {
    return std::nullopt;
  }
  try {
    return readSample(table, column, settings);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) {
      throw;
    }
    return std::nullopt;
  }
}

}  // namespace tarn
