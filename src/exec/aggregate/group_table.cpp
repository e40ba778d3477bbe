#include "exec/aggregate/group_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "vector/selection.h"

namespace tarn {
namespace {

/// A sparse table has most keys in their first slot.
constexpr size_t kSlotsPerGroup = 4;

/// Calls `body` with the number of fixed words as a constant for short keys, else with 0.
template <typename Body>
void dispatchFixedWords(const GroupLayout& layout, Body body) {
  switch (layout.fixedWords()) {
    case 1:
      return body(std::integral_constant<size_t, 1>());
    case 2:
      return body(std::integral_constant<size_t, 2>());
    case 3:
      return body(std::integral_constant<size_t, 3>());
    default:
      return body(std::integral_constant<size_t, 0>());
  }
}

/// The two halves of one wide product mix well enough at both ends, at half the cost of hashWord().
uint64_t hashKey(const uint64_t* key, size_t words) {
  constexpr uint64_t kOddConstant = 0xd6e8feb86659fd93;
  uint64_t folded = key[0];
  for (size_t word = 1; word < words; ++word) {
    folded = GroupLayout::fold(folded, key[word]);
  }
  const UInt128 product = UInt128{folded ^ (folded >> 32)} * kOddConstant;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

std::span<const StringView> stringsOf(const uint64_t* key, size_t fixedWords, size_t strings) {
  return {reinterpret_cast<const StringView*>(key + fixedWords), strings};
}

[[gnu::always_inline]] inline bool areEqual(const uint64_t* key, const uint64_t* other,
                                            size_t fixedWords, size_t strings) {
  uint64_t difference = 0;
  for (size_t word = 0; word < fixedWords; ++word) {
    difference |= key[word] ^ other[word];
  }
  return difference == 0 &&
         (strings == 0 || std::ranges::equal(stringsOf(key, fixedWords, strings),
                                             stringsOf(other, fixedWords, strings)));
}

template <size_t kFixedWords, bool kHasStrings>
size_t collapse(const GroupLayout& layout, KeyRows keys, uint32_t* __restrict runs) {
  const Buffer firstRows = Buffer::allocate<uint32_t>(keys.count);
  uint32_t* __restrict starts = firstRows.as<uint32_t>();
  const size_t fixedWords = kFixedWords != 0 ? kFixedWords : layout.fixedWords();
  const size_t strings = kHasStrings ? layout.stringCount() : 0;
  const size_t words = fixedWords + (2 * strings);
  // Finding the runs first keeps the comparisons from waiting for the keys that move.
  uint32_t found = 1;
  runs[0] = 0;
  starts[0] = 0;
  for (size_t row = 1; row < keys.count; ++row) {
    starts[found] = row;
    found += static_cast<uint32_t>(!areEqual(keys[row], keys[row - 1], fixedWords, strings));
    runs[row] = found - 1;
  }
  for (size_t run = 1; run < found; ++run) {
    std::memmove(keys.first + (run * keys.stride), keys[starts[run]], words * sizeof(uint64_t));
  }
  return found;
}

}  // namespace

void hashKeys(const GroupLayout& layout, KeyRows keys, uint64_t* __restrict hashes) {
  dispatchFixedWords(layout, [&](auto known) {
    const size_t words = known != 0 ? known : layout.fixedWords();
#pragma clang loop vectorize(disable)
    for (size_t row = 0; row < keys.count; ++row) {
      hashes[row] = hashKey(keys[row], words);
    }
  });
}

bool comeInRuns(const GroupLayout& layout, KeyRows keys) {
  constexpr size_t kSampleRows = 48;
  constexpr size_t kFewestRepeats = 28;
  const KeyRows sample = keys.slice(0, kSampleRows);
  size_t repeats = 0;
  for (size_t row = 1; row < sample.count; ++row) {
    repeats += static_cast<size_t>(areEqual(sample[row], sample[row - 1], layout.fixedWords(), 0));
  }
  return repeats >= kFewestRepeats;
}

KeyRows collapseRuns(const GroupLayout& layout, KeyRows keys, uint32_t* runs) {
  dispatchFixedWords(layout, [&](auto known) {
    keys.count = layout.stringCount() > 0 ? collapse<known, true>(layout, keys, runs)
                                          : collapse<known, false>(layout, keys, runs);
  });
  return keys;
}

GroupTable::GroupTable(const GroupLayout& layout, MemoryBudget& memory)
    : layout_(layout), memory_(memory, "an aggregation") {}

size_t GroupTable::bytesPerGroup(const GroupLayout& layout) {
  return (layout.rowWords() * sizeof(uint64_t)) + (kSlotsPerGroup * sizeof(uint32_t));
}

void GroupTable::account(size_t rowCapacity, size_t slots) {
  memory_.resize((rowCapacity * layout_.rowWords() * sizeof(uint64_t)) +
                 (std::max(slots, slots_.capacity()) * sizeof(uint32_t)));
}

void GroupTable::reserveRows(size_t more) {
  const size_t words = layout_.rowWords();
  const size_t groups = size_ + more;
  if (groups > capacity_) {
    check(groups < UINT32_MAX / 2, "a partition has too many groups");
    account(std::bit_ceil(groups), slots_.size());
    capacity_ = std::bit_ceil(groups);
    const Buffer larger = Buffer::allocate<uint64_t>(capacity_ * words);
    std::copy_n(rows(), size_ * words, larger.as<uint64_t>());
    rows_ = larger;
    cleared_ = 0;
  }
  // Clearing the states of all that might be added at once is far cheaper than one row at a time.
  const size_t from = std::max(size_, cleared_);
  cleared_ = std::max(groups, cleared_);
  std::fill(rows() + (from * words), rows() + (cleared_ * words), 0);
}

void GroupTable::reserveSlots(size_t groups) {
  if (groups * kSlotsPerGroup <= slots_.size()) {
    return;
  }
  const size_t count = std::bit_ceil(groups) * kSlotsPerGroup;
  account(capacity_, count);
  slots_.assign(count, 0);
  uint32_t* slots = slots_.data();
  std::array<uint64_t, kPassRows> hashes;
  for (uint32_t group = 0; group < size_;) {
    const KeyRows some = keys().slice(group, kPassRows);
    hashKeys(layout_, some, hashes.data());
    for (uint64_t& hash : std::span(hashes).first(some.count)) {
      __builtin_prefetch(slots + (hash &= count - 1));
    }
    for (uint64_t slot : std::span(hashes).first(some.count)) {
      while (slots[slot] != 0) {
        slot = (slot + 1) & (count - 1);
      }
      slots[slot] = ++group;
    }
  }
}

void GroupTable::clear() {
  // The next groups are likely to be as many, so they start with as many slots.
  slots_.assign(std::min(slots_.size(), std::bit_ceil(size_ + kPassRows) * kSlotsPerGroup), 0);
  size_ = 0;
  cleared_ = 0;
}

void GroupTable::findOrAdd(KeyRows keys, uint32_t* groups, StringArena* arena) {
  for (size_t start = 0; start < keys.count; start += kPassRows) {
    const KeyRows some = keys.slice(start, kPassRows);
    reserveRows(some.count);
    reserveSlots(size_ + some.count);
    dispatchFixedWords(layout_, [&](auto known) {
      layout_.stringCount() > 0 ? probe<known, true>(some, groups + start, arena)
                                : probe<known, false>(some, groups + start, arena);
    });
  }
}

void GroupTable::addAll(KeyRows keys, uint32_t* groups) {
  reserveRows(keys.count);
  slots_.clear();
  const size_t rowWords = layout_.rowWords();
  uint64_t* __restrict target = rows() + (size_ * rowWords);
  for (size_t word = 0; word < layout_.keyWords(); ++word) {
    for (size_t i = 0; i < keys.count; ++i) {
      target[(i * rowWords) + word] = keys[i][word];
    }
  }
  std::iota(groups, groups + keys.count, size_);
  size_ += keys.count;
}

template <size_t kFixedWords, bool kHasStrings>
void GroupTable::probe(KeyRows keys, uint32_t* __restrict groups, StringArena* arena) {
  const size_t fixedWords = kFixedWords != 0 ? kFixedWords : layout_.fixedWords();
  const size_t strings = kHasStrings ? layout_.stringCount() : 0;
  const size_t rowWords = layout_.rowWords();
  const size_t mask = slots_.size() - 1;
  uint32_t* __restrict slots = slots_.data();
  uint64_t* table = rows();
  size_t size = size_;

  const auto equals = [=](const uint64_t* key, const uint64_t* row) {
    return areEqual(key, row, fixedWords, strings);
  };
  const auto add = [&](const uint64_t* key) {
    uint64_t* row = table + (size * rowWords);
    for (size_t word = 0; word < fixedWords; ++word) {
      row[word] = key[word];
    }
    for (size_t i = 0; i < strings; ++i) {
      const StringView& text = stringsOf(key, fixedWords, strings)[i];
      reinterpret_cast<StringView*>(row + fixedWords)[i] =
          arena != nullptr ? arena->store(text) : text;
    }
    return ++size;
  };

  std::array<uint32_t, kPassRows> places;
#pragma clang loop vectorize(disable)
  for (size_t i = 0; i < keys.count; ++i) {
    places[i] = hashKey(keys[i], fixedWords) & mask;
    __builtin_prefetch(slots + places[i]);
  }
  // An empty slot stands for the first row, which either is a group that the key may equal as well
  // as any, or is not yet one.
  for (size_t i = 0; i < keys.count; ++i) {
    groups[i] = std::max(slots[places[i]], 1U) - 1;
    __builtin_prefetch(table + (groups[i] * rowWords));
  }
  for (size_t i = 0; kHasStrings && i < keys.count; ++i) {
    const uint64_t* row = table + (groups[i] * rowWords);
    const StringView& text = stringsOf(row, fixedWords, strings)[0];
    __builtin_prefetch(text.data());
    __builtin_prefetch(text.data() + text.size());
  }
  std::array<uint32_t, kPassRows> missed;
  const size_t misses = selectRows(keys.count, missed.data(), [=, isEmpty = size == 0](size_t i) {
    return isEmpty || !equals(keys[i], table + (groups[i] * rowWords));
  });

  for (const uint32_t i : std::span(missed).first(misses)) {
    size_t slot = places[i];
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
