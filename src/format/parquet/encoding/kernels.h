// The loops over every value of a page, with SIMD chosen at run time. Inputs and outputs lie in
// Buffers: the kernels may read the padding of both, and write that of the output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "format/bytes.h"

namespace tarn::parquet {

/// Up to this width, and at 32, values are unpacked with SIMD. A wider one that starts at the last
/// bit of a byte does not fit in a 32-bit lane.
inline constexpr uint32_t kWidestQuickUnpack = 25;

/// One of a run of `width`-bit values that are packed lowest bit first; `width` is at most 32.
inline uint32_t extractBits(const uint8_t* packed, uint32_t width, uint64_t index) {
  const uint64_t bit = index * width;
  return (loadUnaligned<uint64_t>(packed + (bit / 8)) >> (bit % 8)) & ((uint64_t{1} << width) - 1);
}

/// `count` values of such a run, starting at value `first`.
void unpackBits(const uint8_t* packed, uint32_t width, uint64_t first, size_t count, uint32_t* out);

/// The same, each plus `least`.
void unpackAbove(const uint8_t* packed, uint32_t width, uint64_t first, size_t count,
                 uint32_t least, uint32_t* out);
void unpackAbove(const uint8_t* packed, uint32_t width, uint64_t first, size_t count,
                 uint64_t least, uint64_t* out);

/// The inverse, for a whole run. No value is `2^width` or more above `least`.
void packAbove(std::span<const uint32_t> values, uint32_t least, uint32_t width, uint8_t* packed);
void packAbove(std::span<const uint64_t> values, uint64_t least, uint32_t width, uint8_t* packed);

/// Gives the next of `values` to each of `rows` rows whose bit is set, and zeros to the others.
/// Values have 1, 2, 4, 8 or 16 bytes.
Buffer spreadValues(const Buffer& values, size_t width, const Buffer& present, size_t rows);

/// Of at least one value.
std::pair<int32_t, int32_t> leastAndGreatest(std::span<const int32_t> values);
std::pair<int64_t, int64_t> leastAndGreatest(std::span<const int64_t> values);

/// Whether every value is from `low` to `high`, where low <= 0 <= high.
bool allWithin(std::span<const int32_t> values, int32_t low, int32_t high);
bool allWithin(std::span<const int64_t> values, int64_t low, int64_t high);

/// Sign-extends big-endian numbers of 1 to 8 bytes each.
void widenBigEndian(const uint8_t* numbers, uint32_t width, size_t count, int64_t* out);

}  // namespace tarn::parquet
