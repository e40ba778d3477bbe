#pragma once

#include <optional>
#include <vector>

#include "exec/sort/row_order.h"
#include "exec/spill/spill_file.h"

namespace tarn {

/// Rows in order: first those in memory, then those of the spilled batches.
struct StoredRun {
  SortedRun inMemory;
  SpilledBatches spilled;
};

/// Merges sorted runs, holding one batch of each that is on disk. One thread's.
class RunMerger {
 public:
  /// All but `runs` must outlive it. It gives at most `limit` rows.
  RunMerger(std::vector<StoredRun> runs, const RowOrder& order, const Schema& schema,
            const SpillFile& file, uint64_t limit);

  /// Some rows, flat and at full width; nothing at the end.
  std::optional<Batch> next(size_t mostRows);

 private:
  struct Cursor {
    StoredRun run;
    /// The next row in memory, and the next batch on disk.
    uint32_t row = 0;
    size_t batch = 0;

    bool isDrained() const { return row == run.inMemory.prefixes.size(); }
  };

  /// A cursor's next row.
  struct Head {
    uint64_t prefix;
    uint32_t cursor;
  };

  bool follows(const Head& left, const Head& right) const;
  Head headOf(uint32_t cursor) const;
  void siftDown();
  void enqueue(uint32_t cursor);
  /// Reads a drained cursor's next batch, if it has one.
  void refill(uint32_t cursor);
  Batch assemble(std::span<const uint32_t> starts, std::vector<uint32_t> picks) const;

  const RowOrder& order_;
  const Schema& schema_;
  const SpillFile& file_;
  uint64_t left_;
  std::vector<Cursor> cursors_;
  std::vector<Head> heap_;
};

}  // namespace tarn
