#include "connector/filescan/scan_plan.h"

#include <algorithm>
#include <utility>

#include "connector/filescan/schema_merge.h"

namespace tarn {

bool ScanPlan::partitionMayMatch(size_t file, FilterChain& filters,
                                 const Settings& settings) const {
  const PathPartitions& partitions = pinned->partitions;
  return partitions.columns.empty() || !settings.enableStatisticsPruning ||
         partitions.mayMatch(file, pinned->merged.stored.size(), filters);
}

MappedFile ScanPlan::map(size_t file, FileMetadataPtr metadata) const {
  const Schema& schema = handle.table.schema;
  const auto ownColumns = std::span(schema).first(handle.rowIdColumn.value_or(schema.size()));
  MappedFile mapped{.schema = &schema,
                    .positions = matchColumns(ownColumns, metadata->schema()),
                    .metadata = std::move(metadata),
                    .pageCache = &store->pageCache(),
                    .rowIdColumn = handle.rowIdColumn,
                    .position = file};
  mapped.positions.resize(schema.size());
  return mapped;
}

std::vector<RowRange> ScanPlan::rangesOf(const MappedFile& file, std::span<const ScanPart> slices,
                                         const ScanEnvironment& environment) const {
  const std::span<const uint64_t> starts = file.metadata->rowGroupStarts();
  std::vector<RowRange> groups;
  uint64_t pruned = 0;
  for (const RowRange& own : rowsOf(slices, starts)) {
    for (size_t group = partHolding(starts, own.begin); starts[group] < own.end; ++group) {
      if (enterRowGroup(file, group, environment)) {
        groups.push_back({.begin = std::max(own.begin, starts[group]),
                          .end = std::min(own.end, starts[group + 1])});
      } else {
        ++pruned;
      }
    }
  }
  environment.counters.add("files", 1);
  environment.counters.add(kRowGroupsPruned, pruned);
  return planRanges(groups, environment.settings.parallelPipelineTaskNum, pinned->files.size());
}

PendingMetadata::PendingMetadata(const ScanPlan& plan, size_t file,
                                 const ScanEnvironment& environment)
    : metadata_(std::make_shared<FileMetadataPtr>(plan.store->cachedMetadata(*plan.pinned, file))) {
  if (!*metadata_) {
    arrival_ = environment.io.submit(
        [result = metadata_, store = plan.store, pinned = plan.pinned, file,
         settings = environment.settings] { *result = store->metadata(*pinned, file, settings); });
  }
}

FileMetadataPtr PendingMetadata::get() const {
  if (!*metadata_) {
    // The job failed or was dropped, and the query already has the reason.
    throwUser(ErrorCode::Cancelled, "The scan was stopped");
  }
  return *metadata_;
}

Batch RowQuota::read(RowGroupScan& group, const ScanEnvironment& environment) {
  // With filters, there is no telling how many rows it takes to find those that are wanted.
  const bool unfiltered = environment.filters.columns().empty();
  Batch batch =
      group.read(std::min(environment.settings.batchSize, unfiltered ? left_ : UINT64_MAX));
  left_ -= std::min(left_, batch.rows);
  return batch;
}

}  // namespace tarn
