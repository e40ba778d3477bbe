#include "exec/aggregate/group_table.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "vector/hash.h"

namespace tarn {
namespace {

/// A sparse table ends most searches at their first slot, which is what the branch predictor
/// expects.
constexpr size_t kSlotsPerGroup = 4;
constexpr size_t kPrefetchDistance = 16;

/// Calls `body` with the number of key words as a constant for the common short keys, else with 0.
template <typename Body>
void dispatchKeyWords(const GroupLayout& layout, Body body) {
  switch (layout.keyWords()) {
    case 1:
      return body(std::integral_constant<size_t, 1>());
    case 2:
      return body(std::integral_constant<size_t, 2>());
    default:
      return body(std::integral_constant<size_t, 0>());
  }
}

}  // namespace

void hashKeys(const GroupLayout& layout, KeyRows keys, uint64_t* __restrict hashes) {
  dispatchKeyWords(layout, [&](auto known) {
    constexpr uint64_t kOddConstant = 0x9e3779b97f4a7c15;
    const size_t words = known != 0 ? known : layout.fixedWords();
    for (size_t row = 0; row < keys.count; ++row) {
      uint64_t folded = keys[row][0];
      for (size_t word = 1; word < words; ++word) {
        folded = (std::rotl(folded, 29) * kOddConstant) + keys[row][word];
      }
      hashes[row] = hashWord(folded);
    }
  });
}

GroupTable::GroupTable(const GroupLayout& layout, MemoryBudget& memory)
    : layout_(layout), memory_(memory, "an aggregation") {}

size_t GroupTable::bytesPerGroup(const GroupLayout& layout) {
  return (layout.rowWords() * sizeof(uint64_t)) + (kSlotsPerGroup * sizeof(uint32_t));
}

void GroupTable::reserve(size_t groups) {
  if (groups <= capacity_) {
    return;
  }
  check(groups < UINT32_MAX / 2, "a partition has too many groups");
  const size_t capacity = std::bit_ceil(groups);
  memory_.resize(capacity * bytesPerGroup(layout_));
  capacity_ = capacity;
  const Buffer larger = Buffer::allocate<uint64_t>(capacity_ * layout_.rowWords());
  std::copy_n(rows(), size_ * layout_.rowWords(), larger.as<uint64_t>());
  rows_ = larger;
  cleared_ = 0;

  slots_.assign(capacity_ * kSlotsPerGroup, 0);
  std::vector<uint64_t> hashes(size_);
  hashKeys(layout_, keys(), hashes.data());
  const size_t mask = slots_.size() - 1;
  for (uint32_t group = 0; group < size_; ++group) {
    size_t slot = hashes[group] & mask;
    while (slots_[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    slots_[slot] = group + 1;
  }
}

void GroupTable::clear() {
  size_ = 0;
  cleared_ = 0;
  std::ranges::fill(slots_, 0);
}

void GroupTable::findOrAdd(KeyRows keys, uint32_t* groups, StringArena* arena) {
  reserve(size_ + keys.count);
  hashes_.resize(std::max(hashes_.size(), keys.count + kPrefetchDistance));
  hashKeys(layout_, keys, hashes_.data());
  dispatchKeyWords(layout_, [&](auto known) { probe<known>(keys, groups, arena); });
}

template <size_t kFixedWords>
void GroupTable::probe(KeyRows keys, uint32_t* __restrict groups, StringArena* arena) {
  const size_t fixedWords = kFixedWords != 0 ? kFixedWords : layout_.fixedWords();
  const size_t strings = kFixedWords != 0 ? 0 : layout_.stringCount();
  const size_t rowWords = layout_.rowWords();
  const size_t mask = slots_.size() - 1;
  const uint64_t* hashes = hashes_.data();
  uint32_t* __restrict slots = slots_.data();
  uint64_t* table = rows();
  size_t size = size_;

  const auto stringsOf = [=](const uint64_t* row) {
    return std::span(reinterpret_cast<const StringView*>(row + fixedWords), strings);
  };
  const auto equals = [&](const uint64_t* key, const uint64_t* row) {
    uint64_t difference = 0;
    for (size_t word = 0; word < fixedWords; ++word) {
      difference |= key[word] ^ row[word];
    }
    return difference == 0 && std::ranges::equal(stringsOf(key), stringsOf(row));
  };
  const auto add = [&](const uint64_t* key) {
    uint64_t* row = table + (size * rowWords);
    std::copy_n(key, fixedWords, row);
    for (size_t i = 0; i < strings; ++i) {
      const StringView& text = stringsOf(key)[i];
      reinterpret_cast<StringView*>(row + fixedWords)[i] =
          arena != nullptr ? arena->store(text) : text;
    }
    return ++size;
  };

  // Clearing the states of all that might be added at once is far cheaper than one row at a time.
  std::fill(table + (std::max(size, cleared_) * rowWords),
            table + (std::max(size + keys.count, cleared_) * rowWords), 0);
  cleared_ = std::max(size + keys.count, cleared_);
  for (size_t i = 0; i < keys.count; ++i) {
    __builtin_prefetch(slots + (hashes[i + kPrefetchDistance] & mask));
    size_t slot = hashes[i] & mask;
    while (slots[slot] != 0 && !equals(keys[i], table + ((slots[slot] - 1) * rowWords))) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] == 0) {
      slots[slot] = add(keys[i]);
    }
    groups[i] = slots[slot] - 1;
  }
  size_ = size;
}

}  // namespace tarn
