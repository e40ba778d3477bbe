// Bitmaps as arrays of 64-bit words, lowest bit first. Bits past the last row mean nothing.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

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
