// The groups that workers have aggregated on their own, cut into partitions by hash, so that each
// partition can be merged by one worker within its cache.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "exec/aggregate/group_table.h"
#include "exec/spill/spill_file.h"

namespace tarn {

/// Some of one partition's groups, with their keys' strings beside them.
struct GroupPartition {
  /// In the order in which they were added. The last has room for `spare` more rows.
  std::vector<KeyRows> chunks;
  size_t spare = 0;
  std::vector<Buffer> buffers;
  StringArena strings;
  size_t rowBytes = 0;

  size_t bytes() const { return rowBytes + strings.allocatedBytes(); }
};

/// One worker's groups. Their states may refer into `states()`, and their keys refer to nothing
/// else.
class WorkerGroups {
 public:
  static constexpr size_t kPartitionBits = 8;
  static constexpr size_t kPartitions = size_t{1} << kPartitionBits;

  WorkerGroups(const GroupLayout& layout, MemoryBudget& memory);

  /// Copies whole rows.
  void add(KeyRows rows);
  StringArena& states() { return states_; }
  /// Reserves what it has grown by, and returns its size.
  size_t account();

 private:
  friend class PartialGroups;

  void addChunk(GroupPartition& partition);

  const GroupLayout* layout_;
  std::vector<GroupPartition> partitions_;
  size_t partitionBytes_ = 0;
  StringArena states_;
  MemoryReservation memory_;
};

/// All workers' groups. Adding is thread-safe, and so is claiming once the adding is over.
class PartialGroups {
 public:
  /// Some partitions' groups. Of one worker's, those on disk were added first.
  struct Share {
    /// As GroupLayout::serialize() gives them.
    SpilledBatches spilled;
    std::vector<GroupPartition> inMemory;
    MemoryReservation memory;
  };

  PartialGroups(const GroupLayout& layout, QueryContext& context, uint32_t node)
      : layout_(layout), context_(context), file_(context, node) {}

  void keep(WorkerGroups groups);
  void spill(WorkerGroups groups);

  /// Groups that no other call returns; nothing when all are taken.
  std::optional<Share> claim();
  const SpillFile& file() const { return file_; }

 private:
  const GroupLayout& layout_;
  QueryContext& context_;
  SpillFile file_;

  std::mutex mutex_;
  std::vector<WorkerGroups> kept_;
  /// By partition; empty until the first spill.
  std::vector<SpilledBatches> spilled_;
  size_t nextPartition_ = 0;
};

}  // namespace tarn
