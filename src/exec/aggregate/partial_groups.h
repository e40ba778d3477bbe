#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "exec/aggregate/group_table.h"

namespace tarn {

/// The groups that workers have aggregated on their own, cut into partitions by hash, so that each
/// partition can be merged by one worker within its cache. Adding is thread-safe, and so is reading
/// once the adding is over.
class PartialGroups {
 public:
  static constexpr size_t kPartitionBits = 8;
  static constexpr size_t kPartitions = size_t{1} << kPartitionBits;

  PartialGroups(const GroupLayout& layout, MemoryBudget& memory)
      : layout_(layout), memory_(memory, "an aggregation") {}

  /// Copies a table's rows. Their strings stay where they are, so hand over the arena in the end.
  void add(const GroupTable& table);
  void keep(StringArena arena, MemoryReservation arenaMemory);

  /// Some partitions' rows, which no other call returns; none when all are taken.
  std::vector<KeyRows> claim();

 private:
  /// One table's rows in the order of their partitions.
  struct Run {
    Buffer rows;
    std::array<uint32_t, kPartitions + 1> starts{};
  };

  const GroupLayout& layout_;
  std::mutex mutex_;
  MemoryReservation memory_;
  std::vector<Run> runs_;
  std::vector<std::pair<StringArena, MemoryReservation>> arenas_;
  size_t rowCount_ = 0;
  std::atomic<size_t> nextPartition_ = 0;
};

}  // namespace tarn
