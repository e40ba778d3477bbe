// Sorting any number of rows. Each worker sorts runs of a bounded size. When memory is short it
// merges those that it holds into one on disk, and whenever it has many of one size there, into a
// longer one. In the end one task merges all that are left. With a small limit a worker keeps only
// its best rows so far, and drops at once any row that its last one beats.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "exec/operator.h"
#include "exec/sort/run_merger.h"

namespace tarn {

class RuntimeFilterSlot;

/// Thread-safe. It must outlive the operators that it makes.
class Sorter {
 public:
  /// `schema` outlives it. It gives the first `limit` rows, and tells `filter` which cannot be
  /// among them.
  Sorter(QueryContext& context, uint32_t node, const Schema& schema, std::span<const SortKey> keys,
         uint64_t limit = UINT64_MAX, std::shared_ptr<RuntimeFilterSlot> filter = nullptr);

  std::unique_ptr<Sink> makeSink();
  /// Once, after all sinks have finished.
  RunMerger merge();

 private:
  class Worker;

  /// A worker has `limit` rows, and this is the last of them.
  void noteLastRow(const Batch& row);

  QueryContext& context_;
  const Schema& schema_;
  RowOrder order_;
  uint64_t limit_;
  SpillFile file_;
  std::shared_ptr<RuntimeFilterSlot> filter_;

  std::mutex mutex_;
  /// The best of the last rows.
  std::optional<Batch> lastRow_;
  std::vector<StoredRun> runs_;
  std::vector<MemoryReservation> memory_;
};

}  // namespace tarn
