#include "exec/spill/partitioned_rows.h"

#include <utility>

#include "vector/hash.h"
#include "vector/reshape.h"

namespace tarn {

PartitionedRows::PartitionedRows(QueryContext& context, SpillFile& file, const Schema& schema,
                                 std::vector<ColumnId> keys, int level)
    : context_(context),
      file_(file),
      schema_(schema),
      keys_(std::move(keys)),
      level_(level),
      memory_(context.memory(), "spilling") {}

void PartitionedRows::add(const Batch& batch) {
  Batch copy = detach(batch);
  // Writing takes a second copy, a hash and a row number.
  const size_t bytes = (2 * copy.retainedBytes()) + (copy.rows * 2 * sizeof(uint64_t));
  std::unique_lock lock(mutex_);
  memory_.grow(bytes);
  waiting_.push_back(std::move(copy));
  if (memory_.bytes() >= context_.bufferBytes()) {
    const MemoryReservation writing = std::exchange(memory_, {context_.memory(), "spilling"});
    std::vector<Batch> full = std::exchange(waiting_, {});
    lock.unlock();
    write(std::move(full));
  }
}

void PartitionedRows::flush() {
  if (!waiting_.empty()) {
    write(std::exchange(waiting_, {}));
    memory_.resize(0);
  }
}

void PartitionedRows::write(std::vector<Batch> batches) {
  const Batch all = concatenate(schema_, std::exchange(batches, {}));
  const Buffer hashes = Buffer::zeroed<uint64_t>(all.rows);
  for (const ColumnId key : keys_) {
    combineColumnHash(all.columns[key], hashes.as<uint64_t>());
  }
  std::array<std::vector<uint32_t>, kPartitions> rowsOf;
  const size_t shift = 64 - (kBits * (level_ + 1));
  for (uint32_t row = 0; row < all.rows; ++row) {
    rowsOf[(hashes.as<uint64_t>()[row] >> shift) % kPartitions].push_back(row);
  }
  for (size_t partition = 0; partition < kPartitions; ++partition) {
    for (const auto rows : std::views::chunk(rowsOf[partition], context_.settings().batchSize)) {
      const SpilledBatch spilled = file_.write(take(all, rows));
      const std::scoped_lock lock(mutex_);
      SpilledRows& target = partitions_[partition];
      target.batches.push_back(spilled);
      target.rows += spilled.rows;
      target.bytes += spilled.bytes.size;
    }
  }
}

}  // namespace tarn
