#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "exec/spill/spill_file.h"

namespace tarn {

/// Rows on disk, in batches of at most the query's size.
struct SpilledRows {
  SpilledBatches batches;
  size_t rows = 0;
  size_t bytes = 0;
};

/// Rows spilled by the hash of their keys, so that equal keys lie in one partition. Only add() is
/// thread-safe.
class PartitionedRows {
 public:
  static constexpr size_t kBits = 6;
  static constexpr size_t kPartitions = size_t{1} << kBits;
  /// Each level takes the next bits of the hash, and so divides a partition of the level before.
  static constexpr int kLevels = 5;

  /// `schema` and `file` outlive it.
  PartitionedRows(QueryContext& context, SpillFile& file, const Schema& schema,
                  std::vector<ColumnId> keys, int level = 0);

  void add(const Batch& batch);
  /// Writes the rows that still wait. Call it before reading.
  void flush();

  const SpilledRows& operator[](size_t partition) const { return partitions_[partition]; }

 private:
  void write(std::vector<Batch> batches);

  QueryContext& context_;
  SpillFile& file_;
  const Schema& schema_;
  std::vector<ColumnId> keys_;
  int level_;

  std::mutex mutex_;
  /// Rows wait until there are enough for each partition to get a batch worth writing.
  std::vector<Batch> waiting_;
  MemoryReservation memory_;
  std::array<SpilledRows, kPartitions> partitions_;
};

}  // namespace tarn
