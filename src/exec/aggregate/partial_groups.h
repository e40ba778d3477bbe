#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/aggregate/group_table.h"
#include "exec/spill/spill_file.h"

namespace tarn {

/// Where groups keep what does not fit in their rows, and its share of the budget.
struct GroupArena {
  explicit GroupArena(MemoryBudget& budget) : memory(budget, "an aggregation") {}

  /// Reserves what has been stored since the last call.
  void account() { memory.resize(strings.allocatedBytes()); }

  StringArena strings;
  MemoryReservation memory;
};

/// The groups that workers have aggregated on their own, cut into partitions by hash, so that each
/// partition can be merged by one worker within its cache. Once memory has run short, they go to
/// disk. Adding is thread-safe, and so is reading once the adding is over.
class PartialGroups {
 public:
  static constexpr size_t kPartitionBits = 8;
  static constexpr size_t kPartitions = size_t{1} << kPartitionBits;

  /// Some partitions' groups, in the order in which they were added.
  struct Share {
    std::vector<KeyRows> inMemory;
    /// As GroupLayout::serialize() gives them.
    SpilledBatches spilled;
  };

  PartialGroups(const GroupLayout& layout, QueryContext& context, uint32_t node);

  /// Copies whole rows, which refer into `arena`.
  void add(KeyRows rows, GroupArena arena);

  /// Groups that no other call returns; nothing when all are taken.
  std::optional<Share> claim();
  const SpillFile& file() const { return file_; }

 private:
  /// Rows in the order of their partitions.
  struct Run {
    Buffer rows;
    std::array<uint32_t, kPartitions + 1> starts{};
    GroupArena arena;
  };

  void partition(KeyRows rows, Run& run) const;
  KeyRows rowsOf(const Run& run, size_t first, size_t end) const;
  void spill(const Run& run);

  const GroupLayout& layout_;
  QueryContext& context_;
  SpillFile file_;

  std::mutex mutex_;
  MemoryReservation memory_;
  /// With the arenas.
  size_t keptBytes_ = 0;
  std::vector<Run> runs_;
  /// By partition; empty until the first spill.
  std::vector<SpilledBatches> spilled_;
  size_t rowCount_ = 0;
  std::atomic<size_t> nextPartition_ = 0;
};

}  // namespace tarn
