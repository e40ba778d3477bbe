#include "exec/aggregate/partial_groups.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tarn {
namespace {

/// Small partitions are merged together, up to about this many rows.
constexpr size_t kRowsPerClaim = 8192;

}  // namespace

PartialGroups::PartialGroups(const GroupLayout& layout, QueryContext& context, uint32_t node)
    : layout_(layout),
      context_(context),
      file_(context, node),
      memory_(context.memory(), "an aggregation") {}

void PartialGroups::add(KeyRows rows, GroupArena arena) {
  if (rows.count == 0) {
    return;
  }
  const size_t bytes = rows.count * layout_.rowWords() * sizeof(uint64_t);
  Run run{.rows = Buffer::allocate(bytes), .arena = std::move(arena)};
  partition(rows, run);

  std::unique_lock lock(mutex_);
  rowCount_ += rows.count;
  if (spilled_.empty() && context_.hasRoom(keptBytes_ + run.arena.memory.bytes(), bytes)) {
    memory_.grow(bytes);
    keptBytes_ += bytes + run.arena.memory.bytes();
    runs_.push_back(std::move(run));
  } else {
    spilled_.resize(kPartitions);
    lock.unlock();
    spill(run);
  }
}

void PartialGroups::partition(KeyRows rows, Run& run) const {
  const size_t words = layout_.rowWords();
  const Buffer buffer = Buffer::allocate<uint64_t>(rows.count);
  const std::span partitions(buffer.as<uint64_t>(), rows.count);
  hashKeys(layout_, rows, partitions.data());
  for (uint64_t& hash : partitions) {
    hash >>= 64 - kPartitionBits;
    ++run.starts[hash + 1];
  }
  std::partial_sum(run.starts.begin(), run.starts.end(), run.starts.begin());

  // Sorting row numbers first lets the copy write its new memory in order.
  const Buffer order = Buffer::allocate<uint32_t>(rows.count);
  auto next = run.starts;
  for (uint32_t row = 0; row < rows.count; ++row) {
    order.as<uint32_t>()[next[partitions[row]]++] = row;
  }
  auto* out = run.rows.as<uint64_t>();
  for (const uint32_t row : Rows(order.as<uint32_t>(), rows.count)) {
    // Two words at a time; one too many falls on the next row or in the padding.
    for (size_t word = 0; word < words; word += 2) {
      std::memcpy(out + word, rows[row] + word, 2 * sizeof(uint64_t));
    }
    out += words;
  }
}

KeyRows PartialGroups::rowsOf(const Run& run, size_t first, size_t end) const {
  return {.first = run.rows.as<uint64_t>() + (run.starts[first] * layout_.rowWords()),
          .stride = layout_.rowWords(),
          .count = run.starts[end] - run.starts[first]};
}

void PartialGroups::spill(const Run& run) {
  for (size_t partition = 0; partition < kPartitions; ++partition) {
    if (const KeyRows rows = rowsOf(run, partition, partition + 1); rows.count > 0) {
      const SpilledBatch batch = file_.write(layout_.serialize(rows.first, rows.count));
      const std::scoped_lock lock(mutex_);
      spilled_[partition].push_back(batch);
    }
  }
}

std::optional<PartialGroups::Share> PartialGroups::claim() {
  // Spilled groups may be few and yet large.
  const size_t step =
      spilled_.empty()
          ? std::max<size_t>(kPartitions * kRowsPerClaim / (rowCount_ + kRowsPerClaim), 1)
          : 1;
  for (size_t first = 0; (first = nextPartition_.fetch_add(step)) < kPartitions;) {
    Share share{.spilled = spilled_.empty() ? SpilledBatches() : spilled_[first]};
    for (const Run& run : runs_) {
      if (const KeyRows rows = rowsOf(run, first, std::min(first + step, kPartitions));
          rows.count > 0) {
        share.inMemory.push_back(rows);
      }
    }
    if (!share.inMemory.empty() || !share.spilled.empty()) {
      return share;
    }
  }
  return std::nullopt;
}

}  // namespace tarn
