#include "connector/filescan/row_group_scan.h"

#include <algorithm>
#include <set>
#include <utility>

#include "vector/reshape.h"

namespace tarn {
namespace {

/// A batch keeps alive all the pages that its strings lie in.
constexpr uint64_t kWindowBytes = uint64_t{4} << 20;

}  // namespace

std::vector<ColumnBounds> boundsOf(const MappedFile& file, size_t rowGroup,
                                   const FilterChain& filters, const Settings& settings) {
  const std::span<const ColumnId> tested = filters.columns();
  std::vector<ColumnBounds> bounds(tested.empty() ? 0 : tested.back() + 1);
  if (settings.enableStatisticsPruning) {
    for (const ColumnId column : tested) {
      if (column == file.rowIdColumn) {
        bounds[column] = {.min = Value::bigInt(file.firstRowId(rowGroup)),
                          .max = Value::bigInt(file.firstRowId(rowGroup + 1) - 1)};
        continue;
      }
      const std::optional<size_t> position = file.positions[column];
      bounds[column] = position ? file.metadata->bounds({.rowGroup = rowGroup, .column = *position},
                                                        settings.timeZone)
                                : ColumnBounds{.mayHaveValues = false};
    }
  }
  return bounds;
}

bool enterRowGroup(const MappedFile& file, size_t rowGroup, const ScanEnvironment& environment) {
  return environment.filters.enter(
      boundsOf(file, rowGroup, environment.filters, environment.settings));
}

RowGroupScan::RowGroupScan(const MappedFile& file, RowRange& rows, const InputFile& input,
                           std::span<const ColumnId> output, const ScanEnvironment& environment)
    : file_(file),
      output_(output),
      filters_(environment.filters),
      context_{.file = input,
               .settings = environment.settings,
               .memory = environment.memory,
               .counters = environment.counters,
               .pageCache = file.pageCache},
      readers_(file.positions.size()) {
  const std::span<const uint64_t> starts = file.metadata->rowGroupStarts();
  rowGroup_ = partHolding(starts, rows.begin);
  first_ = next_ = rows.begin - starts[rowGroup_];
  rows.begin = std::min(rows.end, starts[rowGroup_ + 1]);
  stretchEnd_ = end_ = rows.begin - starts[rowGroup_];
  uint64_t bytes = 0;
  for (const ChunkId chunk : chunks()) {
    bytes += file.metadata->decodedBytes(chunk);
  }
  windowRows_ = 1 + (kWindowBytes / (1 + (bytes / (starts[rowGroup_ + 1] - starts[rowGroup_]))));
  // A runtime filter may have arrived since the file was subdivided.
  if (!enterRowGroup(file, rowGroup_, environment)) {
    prune(kRowGroupsPruned);
  }
}

std::vector<ChunkId> RowGroupScan::chunks() const {
  std::set<ColumnId> columns(output_.begin(), output_.end());
  columns.insert_range(filters_.columns());
  std::vector<ChunkId> found;
  for (const ColumnId column : columns) {
    if (const std::optional<size_t> position = file_.positions[column]) {
      found.push_back({.rowGroup = rowGroup_, .column = *position});
    }
  }
  return found;
}

std::vector<ByteRange> RowGroupScan::indexExtents(ColumnId column) const {
  if (!context_.settings.enableStatisticsPruning || !file_.positions[column]) {
    return {};
  }
  return file_.metadata->indexExtents({.rowGroup = rowGroup_, .column = *file_.positions[column]},
                                      IndexPruning::probes(filters_, column));
}

std::vector<ByteRange> RowGroupScan::missingBytes() const {
  std::vector<ByteRange> missing;
  for (const ChunkId chunk : isRead() ? std::vector<ChunkId>() : chunks()) {
    missing.push_back(file_.metadata->extent(chunk));
  }
  for (const ColumnId column : isRead() ? std::span<const ColumnId>() : filters_.columns()) {
    missing.append_range(indexExtents(column));
  }
  std::erase_if(missing, [this](ByteRange extent) { return context_.file.isAtHand(extent); });
  return missing;
}

void RowGroupScan::begin() {
  openIndexes();
  skipStretches();
  if (isRead()) {
    return;
  }
  if (dictionariesMayMatch()) {
    context_.counters.add("row groups read", first_ == 0 ? 1 : 0);
  } else {
    prune("row groups pruned by dictionary");
  }
}

Batch RowGroupScan::read(uint64_t mostRows) {
  if (given_ == passed_.rows) {
    passed_ = readWindow(mostRows);
    given_ = 0;
    if (passed_.rows <= mostRows) {
      return std::exchange(passed_, {});
    }
  }
  const size_t count = std::min(mostRows, passed_.rows - given_);
  return slice(passed_, std::exchange(given_, given_ + count), count);
}

Batch RowGroupScan::readWindow(uint64_t batchRows) {
  if (next_ == first_ && !isRead()) {
    begin();
  }
  skipStretches();
  const uint64_t window =
      isRead() ? 0 : std::min({filters_.windowFor(batchRows), windowRows_, stretchEnd_ - next_});
  Batch batch = window == 0 ? Batch() : filters_.read(*this, window, output_);
  next_ += window;
  return batch;
}

ColumnPtr RowGroupScan::load(const ColumnRequest& request) {
  if (request.column == file_.rowIdColumn) {
    const Buffer ids = Buffer::allocate<int64_t>(request.rows.size());
    std::ranges::transform(
        request.rows, ids.as<int64_t>(),
        [first = file_.firstRowId(rowGroup_) + next_](uint32_t row) { return first + row; });
    return Column::flat(TypeKind::BigInt, request.rows.size(), ids);
  }
  ChunkReader* reader = readerOf(request.column);
  if (reader == nullptr) {
    return Column::constant(Value::null((*file_.schema)[request.column].type), request.rows.size());
  }
  return reader->read(next_, request.rows, request.forFilter);
}

ChunkReader* RowGroupScan::readerOf(ColumnId column) {
  const std::optional<size_t> position = file_.positions[column];
  if (position && !readers_[column]) {
    readers_[column] =
        file_.metadata->openChunk({.rowGroup = rowGroup_, .column = *position}, context_);
  }
  return readers_[column].get();
}

bool RowGroupScan::dictionariesMayMatch() {
  if (!context_.settings.enableStatisticsPruning || !context_.settings.enableDictionaryExecution) {
    return true;
  }
  return std::ranges::all_of(filters_.columns(), [this](ColumnId column) {
    ChunkReader* reader = readerOf(column);
    const ColumnPtr entries = reader != nullptr ? reader->completeDictionary() : nullptr;
    return !entries || filters_.mayMatchDictionary(column, entries);
  });
}

void RowGroupScan::openIndexes() {
  for (const ColumnId column : filters_.columns()) {
    if (!indexExtents(column).empty()) {
      if (!pruning_) {
        pruning_.emplace(filters_, boundsOf(file_, rowGroup_, filters_, context_.settings));
        stretchEnd_ = next_;
      }
      pruning_->add(column,
                    file_.metadata->openIndex(
                        {.rowGroup = rowGroup_, .column = *file_.positions[column]}, context_));
    }
  }
}

void RowGroupScan::skipStretches() {
  while (!isRead() && next_ == stretchEnd_) {
    const IndexPruning::Stretch stretch = pruning_->enter(next_);
    stretchEnd_ = std::min(stretch.end, end_);
    if (!stretch.mayMatch) {
      context_.counters.add("rows pruned by index", stretchEnd_ - next_);
      next_ = stretchEnd_;
    }
  }
}

/// A row group that several workers share is counted by the one that has its start.
void RowGroupScan::prune(std::string_view counter) {
  context_.counters.add(counter, first_ == 0 ? 1 : 0);
  next_ = end_;
}

}  // namespace tarn
