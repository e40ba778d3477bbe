#include "exec/aggregate/partial_groups.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tarn {
namespace {

/// Small partitions are merged together, up to about this many rows.
constexpr size_t kRowsPerClaim = 4096;
/// A partition's chunks grow with it, so that little of them is unused.
constexpr size_t kFirstChunkRows = 8;
constexpr size_t kLargestChunkBytes = size_t{48} << 10;

}  // namespace

WorkerGroups::WorkerGroups(const GroupLayout& layout, MemoryBudget& memory)
    : layout_(&layout), partitions_(kPartitions), memory_(memory, "an aggregation") {}

void WorkerGroups::add(KeyRows rows) {
  const size_t words = layout_->rowWords();
  const size_t fixedWords = layout_->fixedWords();
  const size_t strings = layout_->stringCount();
  std::array<uint64_t, kPassRows> hashes;
  for (size_t start = 0; start < rows.count; start += kPassRows) {
    const KeyRows some = rows.slice(start, kPassRows);
    hashKeys(*layout_, some, hashes.data());
    for (size_t i = 0; i < some.count; ++i) {
      GroupPartition& partition = partitions_[hashes[i] >> (64 - kPartitionBits)];
      if (partition.spare == 0) [[unlikely]] {
        addChunk(partition);
      }
      --partition.spare;
      KeyRows& chunk = partition.chunks.back();
      uint64_t* row = chunk.first + (chunk.count++ * words);
      // There are too many partitions for the processor to see that each is written in order.
      __builtin_prefetch(row + words + (2 * sizeof(uint64_t)), 1);
      // Two words at a time; one too many falls on the next row or in the padding.
#pragma clang loop unroll(disable) vectorize(disable)
      for (size_t word = 0; word < words; word += 2) {
        std::memcpy(row + word, some[i] + word, 2 * sizeof(uint64_t));
        asm volatile("");  // Keeps the loop from becoming a call of memcpy.
      }
      // They are read where they came from, since `row` may still be on its way from memory.
      const auto* texts = reinterpret_cast<const StringView*>(some[i] + fixedWords);
      for (size_t key = 0; key < strings; ++key) {
        if (!texts[key].isInline()) {
          partitionBytes_ -= partition.strings.allocatedBytes();
          reinterpret_cast<StringView*>(row + fixedWords)[key] =
              partition.strings.store(texts[key]);
          partitionBytes_ += partition.strings.allocatedBytes();
        }
      }
    }
  }
}

void WorkerGroups::addChunk(GroupPartition& partition) {
  const size_t rowBytes = layout_->rowWords() * sizeof(uint64_t);
  partition.spare =
      std::max(kFirstChunkRows, std::min(partition.rowBytes / 2, kLargestChunkBytes) / rowBytes);
  const Buffer& buffer =
      partition.buffers.emplace_back(Buffer::allocate(partition.spare * rowBytes));
  partition.chunks.push_back({.first = buffer.as<uint64_t>(), .stride = layout_->rowWords()});
  partition.rowBytes += buffer.size();
  partitionBytes_ += buffer.size();
}

size_t WorkerGroups::account() {
  memory_.resize(partitionBytes_ + states_.allocatedBytes());
  return memory_.bytes();
}

void PartialGroups::keep(WorkerGroups groups) {
  groups.account();
  const std::scoped_lock lock(mutex_);
  kept_.push_back(std::move(groups));
}

void PartialGroups::spill(WorkerGroups groups) {
  for (size_t number = 0; number < WorkerGroups::kPartitions; ++number) {
    for (const KeyRows& chunk : groups.partitions_[number].chunks) {
      const SpilledBatch batch = file_.write(layout_.serialize(chunk.first, chunk.count));
      const std::scoped_lock lock(mutex_);
      spilled_.resize(WorkerGroups::kPartitions);
      spilled_[number].push_back(batch);
    }
  }
}

std::optional<PartialGroups::Share> PartialGroups::claim() {
  Share share{.memory = {context_.memory(), "an aggregation"}};
  const std::scoped_lock lock(mutex_);
  // Spilled groups may be few and yet large.
  for (size_t rows = 0;
       nextPartition_ < WorkerGroups::kPartitions && rows < kRowsPerClaim && share.spilled.empty();
       ++nextPartition_) {
    if (!spilled_.empty()) {
      share.spilled = std::move(spilled_[nextPartition_]);
    }
    for (WorkerGroups& worker : kept_) {
      GroupPartition& partition = worker.partitions_[nextPartition_];
      for (const KeyRows& chunk : partition.chunks) {
        rows += chunk.count;
      }
      if (!partition.chunks.empty()) {
        worker.memory_.shrink(partition.bytes());
        share.memory.grow(partition.bytes());
        share.inMemory.push_back(std::move(partition));
      }
    }
  }
  return share.inMemory.empty() && share.spilled.empty() ? std::nullopt
                                                         : std::optional(std::move(share));
}

}  // namespace tarn
