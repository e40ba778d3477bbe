#include "connector/filescan/read_ahead.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tarn {
namespace {

/// What a worker scans while a slow request is answered.
constexpr uint64_t kWindowBytesPerWorker = uint64_t{48} << 20;
/// Of the memory limit, the queue takes at most the first part, and the workers' loads the second.
constexpr uint64_t kWindowPart = 16;
constexpr uint64_t kLoadsPart = 4;
/// Work starts when the first load is there, so that is a small part of the window.
constexpr uint64_t kLoadsInWindow = 8;
/// These bound the work of one top-up where there is little or nothing to fetch.
constexpr size_t kMostLoads = 256;
constexpr size_t kMostRangesInLoad = 16;
constexpr size_t kMostFooters = 64;

}  // namespace

void ReadAhead::Load::fetch(std::vector<MergedRead> reads, IoQueue& io) {
  for (MergedRead& read : reads) {
    arrivals.push_back(io.submit([input = input, read = std::move(read)] { input->load(read); }));
  }
}

std::variant<RemotePiece, ScanWait, ScanEnd> ReadAhead::next(RemotePiece last,
                                                             const ScanEnvironment& environment) {
  const bool missed = last.input && last.input->neededDeferred();
  last = {};
  const std::scoped_lock lock(mutex_);
  if (windowBytes_ == 0) {
    start(environment);
  }
  if (missed) {
    stopHoping(environment.io);
  }
  topUp(environment);
  if (loads_.empty()) {
    if (footers_.empty() || rowsWanted_ == 0) {
      return ScanEnd{};
    }
    return ScanWait{footers_.front().second.arrival()};
  }
  Load& load = loads_.front();
  RemotePiece piece{.file = load.file,
                    .rows = load.ranges.front(),
                    .input = load.input,
                    .arrivals = load.arrivals};
  load.ranges.pop_front();
  if (load.ranges.empty()) {
    queuedBytes_ -= load.input->reservedBytes();
    loads_.pop_front();
    topUp(environment);
  }
  return piece;
}

void ReadAhead::start(const ScanEnvironment& environment) {
  const uint64_t workers = environment.settings.parallelPipelineTaskNum;
  const uint64_t limit = std::min(environment.memory.limit(), plan_.store->memory().limit());
  windowBytes_ = 1 + std::min(workers * kWindowBytesPerWorker, limit / kWindowPart);
  mostLoadBytes_ = limit / kLoadsPart / (workers + 1);
  if (plan_.handle.limit && environment.filters.columns().empty()) {
    rowsWanted_ = *plan_.handle.limit;
  }
  if (!environment.settings.enablePageCache) {
    return;
  }
  std::set<ColumnId> columns(plan_.handle.columns.begin(), plan_.handle.columns.end());
  columns.insert_range(environment.filters.columns());
  for (const ColumnId column : columns) {
    const TableReference& table = plan_.handle.table;
    std::string key = fmt::format("scanned {} {}", table.version, table.schema[column].name);
    if (plan_.store->cache().find<bool>(key)) {
      hopedFor_.push_back(column);
    } else {
      plan_.store->cache().insert(std::move(key), std::make_shared<bool>(), sizeof(bool));
    }
  }
}

void ReadAhead::topUp(const ScanEnvironment& environment) {
  while (queuedBytes_ < windowBytes_ && loads_.size() < kMostLoads && rowsWanted_ > 0 &&
         findRanges(environment)) {
    queuedBytes_ += loads_.emplace_back(takeLoad(environment)).input->reservedBytes();
    // While caches serve everything, there is no hurry to look further.
    if (loads_.back().arrivals.empty()) {
      return;
    }
  }
}

bool ReadAhead::findRanges(const ScanEnvironment& environment) {
  while (ranges_.empty()) {
    for (; nextFile_ < plan_.pinned->files.size() && footers_.size() < kMostFooters; ++nextFile_) {
      if (!plan_.parts.has(nextFile_)) {
        continue;
      }
      if (plan_.partitionMayMatch(nextFile_, environment.filters, environment.settings)) {
        footers_.emplace_back(nextFile_, PendingMetadata(plan_, nextFile_, environment));
      } else {
        environment.counters.add(kFilesPruned, 1);
      }
    }
    if (footers_.empty() || !footers_.front().second.hasArrived()) {
      return false;
    }
    const auto& [file, metadata] = footers_.front();
    file_ = std::make_shared<MappedFile>(plan_.map(file, metadata.get()));
    input_ = plan_.store->open(*plan_.pinned, file, environment.settings);
    ranges_.append_range(plan_.rangesOf(*file_, plan_.parts.slicesOf(file), environment));
    footers_.pop_front();
  }
  return true;
}

ReadAhead::Load ReadAhead::takeLoad(const ScanEnvironment& environment) {
  const uint64_t enoughBytes =
      std::min(environment.settings.mergeIoReadSliceSizeBytes, windowBytes_ / kLoadsInWindow);
  Load load{.file = file_,
            .input = std::make_shared<BufferedFile>(input_, mostLoadBytes_, environment.settings,
                                                    environment.memory)};
  std::vector<ByteRange> wanted;
  std::vector<ByteRange> hopedFor;
  const std::span<const uint64_t> starts = file_->metadata->rowGroupStarts();
  uint64_t bytes = 0;
  do {
    const RowRange rows = ranges_.front();
    std::vector<ByteRange> extents = bytesOf(rows, environment);
    for (const ByteRange extent : extents) {
      bytes += extent.size;
    }
    hopedFor.append_range(takeHopedFor(extents, rows));
    wanted.append_range(extents);
    // The pieces of one row group need the same bytes.
    const size_t lastGroup = partHolding(starts, rows.end - 1);
    do {
      rowsWanted_ -= std::min(rowsWanted_, ranges_.front().size());
      load.ranges.push_back(ranges_.front());
      ranges_.pop_front();
    } while (!ranges_.empty() && partHolding(starts, ranges_.front().begin) == lastGroup);
  } while (!ranges_.empty() && bytes < enoughBytes && load.ranges.size() < kMostRangesInLoad &&
           rowsWanted_ > 0);
  load.fetch(load.input->admit(std::move(wanted)), environment.io);
  load.input->defer(load.input->admit(std::move(hopedFor)));
  return load;
}

std::vector<ByteRange> ReadAhead::bytesOf(RowRange rows, const ScanEnvironment& environment) const {
  // What is pruned now is counted when its turn comes.
  Counters uncounted;
  const ScanEnvironment rehearsal{.settings = environment.settings,
                                  .filters = environment.filters,
                                  .memory = environment.memory,
                                  .io = environment.io,
                                  .cancellation = environment.cancellation,
                                  .counters = uncounted};
  std::vector<ByteRange> extents;
  while (rows.size() > 0) {
    extents.append_range(
        RowGroupScan(*file_, rows, *input_, plan_.handle.columns, rehearsal).missingBytes());
  }
  return extents;
}

std::vector<ByteRange> ReadAhead::takeHopedFor(std::vector<ByteRange>& wanted,
                                               RowRange rows) const {
  const std::span<const uint64_t> starts = file_->metadata->rowGroupStarts();
  std::set<std::pair<uint64_t, uint64_t>> chunks;
  for (size_t group = partHolding(starts, rows.begin); starts[group] < rows.end; ++group) {
    for (const ColumnId column : hopedFor_) {
      if (const std::optional<size_t> position = file_->positions[column]) {
        const ByteRange extent = file_->metadata->extent({.rowGroup = group, .column = *position});
        chunks.emplace(extent.offset, extent.size);
      }
    }
  }
  const auto hoped = std::ranges::partition(
      wanted, [&](ByteRange extent) { return !chunks.contains({extent.offset, extent.size}); });
  std::vector<ByteRange> taken(hoped.begin(), hoped.end());
  wanted.erase(hoped.begin(), hoped.end());
  return taken;
}

void ReadAhead::stopHoping(IoQueue& io) {
  hopedFor_.clear();
  for (Load& load : loads_) {
    load.fetch(load.input->takeDeferred(), io);
  }
}

}  // namespace tarn
