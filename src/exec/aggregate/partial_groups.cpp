#include "exec/aggregate/partial_groups.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tarn {
namespace {

/// Small partitions are merged together, up to about this many rows.
constexpr size_t kRowsPerClaim = 8192;

}  // namespace

void PartialGroups::add(const GroupTable& table) {
  const KeyRows rows = table.keys();
  const size_t words = layout_.rowWords();
  {
    const std::scoped_lock lock(mutex_);
    memory_.grow(rows.count * words * sizeof(uint64_t));
  }
  Run run{.rows = Buffer::allocate<uint64_t>(rows.count * words)};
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
  const std::scoped_lock lock(mutex_);
  runs_.push_back(std::move(run));
  rowCount_ += rows.count;
}

void PartialGroups::keep(StringArena arena, MemoryReservation arenaMemory) {
  const std::scoped_lock lock(mutex_);
  arenas_.emplace_back(std::move(arena), std::move(arenaMemory));
}

std::vector<KeyRows> PartialGroups::claim() {
  const size_t step =
      std::max<size_t>(kPartitions * kRowsPerClaim / (rowCount_ + kRowsPerClaim), 1);
  std::vector<KeyRows> claimed;
  while (claimed.empty()) {
    const size_t first = nextPartition_.fetch_add(step);
    if (first >= kPartitions) {
      break;
    }
    for (const Run& run : runs_) {
      const size_t count = run.starts[std::min(first + step, kPartitions)] - run.starts[first];
      if (count > 0) {
        claimed.push_back({run.rows.as<uint64_t>() + (run.starts[first] * layout_.rowWords()),
                           layout_.rowWords(), count});
      }
    }
  }
  return claimed;
}

}  // namespace tarn
