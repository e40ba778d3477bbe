#pragma once

#include <cstdint>
#include <vector>

#include "base/memory_budget.h"
#include "exec/aggregate/group_layout.h"

namespace tarn {

/// How many keys are hashed and prefetched together.
inline constexpr size_t kPassRows = 256;

/// Rows of words that start with a packed key.
struct KeyRows {
  uint64_t* first = nullptr;
  size_t stride = 0;
  size_t count = 0;

  const uint64_t* operator[](size_t row) const { return first + (row * stride); }
  /// At most `most` rows from `start` on.
  KeyRows slice(size_t start, size_t most) const {
    return {first + (start * stride), stride, std::min(most, count - start)};
  }
};

/// Writes the hash of each row's key. A table uses its low bits, and partitions its high bits.
void hashKeys(const GroupLayout& layout, KeyRows keys, uint64_t* hashes);

/// Whether most of the first keys seem to equal the one before them.
bool comeInRuns(const GroupLayout& layout, KeyRows keys);
/// Keeps only the first of each run of equal keys, and writes the number of each row's run. There
/// is at least one row.
KeyRows collapseRuns(const GroupLayout& layout, KeyRows keys, uint32_t* runs);

/// Numbers groups in the order in which they appear, and keeps their rows side by side. One
/// thread's.
///
/// Keys are looked up some hundreds at a time, in passes: hash, read the slot, compare with its
/// group. No pass branches on what it reads, so cache misses overlap, and only new and displaced
/// keys go on to an ordinary search.
class GroupTable {
 public:
  GroupTable(const GroupLayout& layout, MemoryBudget& memory);

  static size_t bytesPerGroup(const GroupLayout& layout);

  size_t size() const { return size_; }
  /// They move when the table grows.
  uint64_t* rows() const { return rows_.as<uint64_t>(); }
  KeyRows keys() const { return {rows(), layout_.rowWords(), size_}; }

  /// Writes each key's group, adding those that are new with empty states. New long strings are
  /// copied to `arena`; without one they must outlive the table.
  void findOrAdd(KeyRows keys, uint32_t* groups, StringArena* arena);
  /// Makes every key a group of its own. Only clear() may follow, while the strings still live.
  void addAll(KeyRows keys, uint32_t* groups);

  /// Forgets the groups, and keeps the memory.
  void clear();

 private:
  /// Makes room for this many more groups, with empty states.
  void reserveRows(size_t more);
  void reserveSlots(size_t groups);
  void account(size_t rowCapacity, size_t slots);
  template <size_t kFixedWords, bool kHasStrings>
  void probe(KeyRows keys, uint32_t* groups, StringArena* arena);

  const GroupLayout& layout_;
  MemoryReservation memory_;
  Buffer rows_;
  size_t size_ = 0;
  /// The rows from `size_` up to this one are all zeros.
  size_t cleared_ = 0;
  size_t capacity_ = 0;
  /// A group's number plus one, or zero.
  std::vector<uint32_t> slots_;
};

}  // namespace tarn
