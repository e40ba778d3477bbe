#pragma once

#include <vector>

#include "exec/aggregate/grouper.h"
#include "exec/query_context.h"
#include "exec/sort/row_order.h"

namespace tarn {

/// Drops rows that cannot be within a window's rank limit, before they are kept and sorted. One
/// thread's. It remembers the best prefixes (see RowOrder) of each partition, so it wins when
/// partitions are much larger than the limit, and gains nothing when the first key hardly varies.
class RankFilter {
 public:
  RankFilter(const physical::Window& window, const Schema& schema, QueryContext& context);

  /// All rows but some that have as many earlier ones in their partition as the limit.
  Batch contenders(const Batch& input);
  /// With so many partitions, it would cost more than it saves.
  bool isFull() const;

 private:
  const physical::Window& window_;
  RowOrder order_;
  GroupLayout layout_;
  Grouper partitions_;
  StringArena arena_;
  MemoryReservation memory_;
  size_t mostBytes_;
  /// For each partition, a heap with the worst on top.
  std::vector<std::vector<uint64_t>> best_;
  size_t prefixCount_ = 0;
};

}  // namespace tarn
