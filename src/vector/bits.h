// Bitmaps as arrays of 64-bit words, lowest bit first. Bits past the last row mean nothing.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "vector/buffer.h"

namespace tarn::bits {

constexpr size_t wordsFor(size_t count) {
  return (count + 63) / 64;
}

inline bool test(const uint64_t* words, size_t index) {
  return ((words[index / 64] >> (index % 64)) & 1) != 0;
}

inline void set(uint64_t* words, size_t index) {
  words[index / 64] |= uint64_t{1} << (index % 64);
}

inline void clear(uint64_t* words, size_t index) {
  words[index / 64] &= ~(uint64_t{1} << (index % 64));
}

inline Buffer allClear(size_t count) {
  return Buffer::zeroed<uint64_t>(wordsFor(count));
}

inline Buffer allSet(size_t count) {
  Buffer buffer = Buffer::allocate<uint64_t>(wordsFor(count));
  std::memset(buffer.as(), 0xff, buffer.size());
  return buffer;
}

/// Calls `visit` with each index below `count` whose bit is `kWanted`, in order. It branches once
/// for a word, not for each bit.
template <bool kWanted, typename Visit>
void forEach(const uint64_t* words, size_t count, Visit visit) {
  for (size_t start = 0; start < count; start += 64) {
    uint64_t word = kWanted ? words[start / 64] : ~words[start / 64];
    word &= count - start < 64 ? (uint64_t{1} << (count - start)) - 1 : UINT64_MAX;
    for (; word != 0; word &= word - 1) {
      visit(start + std::countr_zero(word));
    }
  }
}

/// A bitmap whose bit i is `isSet(i)`.
template <typename Predicate>
Buffer generate(size_t count, Predicate isSet) {
  Buffer buffer = Buffer::allocate<uint64_t>(wordsFor(count));
  for (size_t start = 0; start < count; start += 64) {
    uint64_t word = 0;
    for (size_t bit = 0; bit < 64 && start + bit < count; ++bit) {
      word |= static_cast<uint64_t>(isSet(start + bit)) << bit;
    }
    buffer.as<uint64_t>()[start / 64] = word;
  }
  return buffer;
}

/// The bits at `base` plus each index, modulo 2^32. An absent bitmap stands for all ones, in the
/// result too, so that what follows takes its fast path.
Buffer gather(const Buffer& bitmap, std::span<const uint32_t> indices, uint32_t base = 0);

/// The AND of two bitmaps. An absent one stands for all ones, in the result too.
inline Buffer intersect(const Buffer& left, const Buffer& right, size_t count) {
  if (!left || !right) {
    return left ? left : right;
  }
  Buffer both = Buffer::allocate<uint64_t>(wordsFor(count));
  for (size_t i = 0; i < wordsFor(count); ++i) {
    both.as<uint64_t>()[i] = left.as<uint64_t>()[i] & right.as<uint64_t>()[i];
  }
  return both;
}

}  // namespace tarn::bits
