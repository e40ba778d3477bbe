#include "format/parquet/encoding/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "format/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/parquet/encoding/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarn::parquet::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Eight values take a whole number of bytes, whatever their width.
constexpr size_t kGroupSize = 8;

#if HWY_TARGET == HWY_AVX2
constexpr size_t kHalfGroup = kGroupSize / 2;

/// How to unpack a group of one width. Each half of it is loaded as 16 bytes. A shuffle gives each
/// lane the four bytes in which its value starts, and a shift brings the value to the bottom.
struct GroupRecipe {
  std::array<uint8_t, kGroupSize * sizeof(uint32_t)> shuffle;
  std::array<uint32_t, kGroupSize> shift;
};

constexpr auto kRecipes = [] {
  std::array<GroupRecipe, kWidestQuickUnpack + 1> recipes{};
  for (size_t width = 0; width <= kWidestQuickUnpack; ++width) {
    for (size_t lane = 0; lane < kGroupSize; ++lane) {
      const size_t loadedFrom = lane < kHalfGroup ? 0 : width / 2;
      for (size_t byte = 0; byte < sizeof(uint32_t); ++byte) {
        recipes[width].shuffle[(lane * sizeof(uint32_t)) + byte] =
            (lane * width / 8) - loadedFrom + byte;
      }
      recipes[width].shift[lane] = lane * width % 8;
    }
  }
  return recipes;
}();
#endif

HWY_INLINE void unpackGroups(const uint8_t* packed, uint32_t width, size_t count, uint32_t least,
                             uint32_t* out) {
#if HWY_TARGET == HWY_AVX2
  const hn::FixedTag<uint32_t, kGroupSize> lanes;
  const hn::Repartition<uint8_t, decltype(lanes)> bytes;
  const hn::Half<decltype(bytes)> half;
  if (width <= kWidestQuickUnpack) {
    const auto shuffle = hn::LoadU(bytes, kRecipes[width].shuffle.data());
    const auto shift = hn::LoadU(lanes, kRecipes[width].shift.data());
    const auto mask = hn::Set(lanes, (1U << width) - 1);
#pragma clang loop unroll_count(4)
    for (size_t i = 0; i < count; i += kGroupSize, packed += width) {
      const auto group =
          hn::Combine(bytes, hn::LoadU(half, packed + (width / 2)), hn::LoadU(half, packed));
      const auto spread = hn::BitCast(lanes, hn::TableLookupBytes(group, shuffle));
      const auto distances = hn::And(hn::Shr(spread, shift), mask);
      hn::StoreU(hn::Add(distances, hn::Set(lanes, least)), lanes, out + i);
    }
    return;
  }
#endif
  if (width == 32) {
    for (size_t i = 0; i < count; ++i) {
      out[i] = least + loadUnaligned<uint32_t>(packed + (i * sizeof(uint32_t)));
    }
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    out[i] = least + extractBits(packed, width, i);
  }
}

/// A value outside the range makes one of two differences negative, also when it wraps around.
template <typename T>
HWY_INLINE bool allWithin(std::span<const T> values, T low, T high) {
  using Unsigned = std::make_unsigned_t<T>;
  Unsigned signs = 0;
  for (const Unsigned value : values) {
    signs |= (value - static_cast<Unsigned>(low)) | (static_cast<Unsigned>(high) - value);
  }
  return static_cast<T>(signs) >= 0;
}

template <typename T>
HWY_INLINE std::pair<T, T> extremesOf(std::span<const T> values) {
  T least = values.front();
  T greatest = least;
  for (const T value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return {least, greatest};
}

/// Each store waits for the one before, so `kTogether` values are joined for it.
template <size_t kTogether, typename T>
HWY_INLINE void packInSteps(std::span<const T> values, T least, uint32_t width, uint8_t* packed) {
  uint64_t pending = 0;
  uint32_t filled = 0;
  for (const T* next = values.data(); next < values.data() + values.size(); next += kTogether) {
    uint64_t joined = 0;
#pragma clang loop unroll(full)
    for (size_t i = kTogether; i > 0; --i) {
      joined = (joined << width) | static_cast<T>(next[i - 1] - least);
    }
    pending |= joined << filled;
    filled += kTogether * width;
    // Each store is of a whole word, so the last holds the bits that are left.
    std::memcpy(packed, &pending, sizeof(pending));
    packed += filled / 8;
    pending >>= filled & ~7U;
    filled %= 8;
  }
}

template <typename T>
HWY_INLINE void packAs(std::span<const T> values, T least, uint32_t width, uint8_t* packed) {
  // Beside the 7 that may be pending.
  constexpr uint32_t kFreeBits = 56;
  if (8 * width <= kFreeBits) {
    packInSteps<8>(values, least, width, packed);
  } else if (4 * width <= kFreeBits) {
    packInSteps<4>(values, least, width, packed);
  } else if (2 * width <= kFreeBits) {
    packInSteps<2>(values, least, width, packed);
  } else {
    packInSteps<1>(values, least, width, packed);
  }
}

template <typename T>
HWY_INLINE void spreadAs(const Buffer& values, const uint8_t* present, size_t rows,
                         const Buffer& result) {
  const T* next = values.as<T>();
  T* out = result.as<T>();
  if constexpr (sizeof(T) == sizeof(uint32_t) || sizeof(T) == sizeof(uint64_t)) {
    const hn::CappedTag<T, kGroupSize> lanes;
    for (size_t row = 0; row < rows; row += hn::Lanes(lanes)) {
      const uint64_t set = (present[row / 8] >> (row % 8)) & ((1U << hn::Lanes(lanes)) - 1);
      const auto mask = hn::LoadMaskBits(lanes, reinterpret_cast<const uint8_t*>(&set));
      hn::StoreU(hn::LoadExpand(mask, lanes, next), lanes, out + row);
      next += std::popcount(set);
    }
  } else {
    for (size_t row = 0; row < rows; ++row) {
      const T set = (present[row / 8] >> (row % 8)) & 1;
      out[row] = loadUnaligned<T>(next) & -set;
      next += static_cast<size_t>(set);
    }
  }
}

}  // namespace

void packAbove32(std::span<const uint32_t> values, uint32_t least, uint32_t width,
                 uint8_t* packed) {
  packAs(values, least, width, packed);
}

void packAbove64(std::span<const uint64_t> values, uint64_t least, uint32_t width,
                 uint8_t* packed) {
  packAs(values, least, width, packed);
}

void spreadAny(const Buffer& values, size_t width, const uint8_t* present, size_t rows,
               const Buffer& result) {
  switch (width) {
    case 1:
      return spreadAs<uint8_t>(values, present, rows, result);
    case 2:
      return spreadAs<uint16_t>(values, present, rows, result);
    case 4:
      return spreadAs<uint32_t>(values, present, rows, result);
    case 8:
      return spreadAs<uint64_t>(values, present, rows, result);
    default:
      return spreadAs<UInt128>(values, present, rows, result);
  }
}

void unpackAbove32(const uint8_t* packed, uint32_t width, uint64_t first, size_t count,
                   uint32_t least, uint32_t* out) {
  for (; first % kGroupSize != 0 && count > 0; --count) {
    *out++ = least + extractBits(packed, width, first++);
  }
  unpackGroups(packed + (first / kGroupSize * width), width, count, least, out);
}

void unpackAbove64(const uint8_t* packed, uint32_t width, uint64_t first, size_t count,
                   uint64_t least, uint64_t* __restrict out) {
  constexpr size_t kStretch = 512;
  std::array<uint32_t, kStretch + kGroupSize> distances;
  for (size_t done = 0; done < count; done += kStretch) {
    const size_t size = std::min(kStretch, count - done);
    unpackAbove32(packed, width, first + done, size, 0, distances.data());
    for (size_t i = 0; i < size; ++i) {
      out[done + i] = least + distances[i];
    }
  }
}

std::pair<int32_t, int32_t> extremes32(std::span<const int32_t> values) {
  return extremesOf(values);
}

std::pair<int64_t, int64_t> extremes64(std::span<const int64_t> values) {
  return extremesOf(values);
}

bool allWithin32(std::span<const int32_t> values, int32_t low, int32_t high) {
  return allWithin(values, low, high);
}

bool allWithin64(std::span<const int64_t> values, int64_t low, int64_t high) {
  return allWithin(values, low, high);
}

void widenNumbers(const uint8_t* numbers, uint32_t width, size_t count, int64_t* out) {
  const uint32_t unused = 64 - (8 * width);
#pragma clang loop unroll_count(4) vectorize(disable)
  for (size_t i = 0; i < count; ++i) {
    out[i] = std::byteswap(loadUnaligned<int64_t>(numbers + (i * width))) >> unused;
  }
}

}  // namespace tarn::parquet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarn::parquet {

HWY_EXPORT(unpackAbove32);
HWY_EXPORT(unpackAbove64);
HWY_EXPORT(packAbove32);
HWY_EXPORT(packAbove64);
HWY_EXPORT(spreadAny);
HWY_EXPORT(extremes32);
HWY_EXPORT(extremes64);
HWY_EXPORT(allWithin32);
HWY_EXPORT(allWithin64);
HWY_EXPORT(widenNumbers);

void unpackBits(const uint8_t* packed, uint32_t width, uint64_t first, size_t count,
                uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(unpackAbove32)(packed, width, first, count, 0, out);
}

void unpackAbove(const uint8_t* packed, uint32_t width, uint64_t first, size_t count,
                 uint32_t least, uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(unpackAbove32)(packed, width, first, count, least, out);
}

void unpackAbove(const uint8_t* packed, uint32_t width, uint64_t first, size_t count,
                 uint64_t least, uint64_t* out) {
  HWY_DYNAMIC_DISPATCH(unpackAbove64)(packed, width, first, count, least, out);
}

void packAbove(std::span<const uint32_t> values, uint32_t least, uint32_t width, uint8_t* packed) {
  HWY_DYNAMIC_DISPATCH(packAbove32)(values, least, width, packed);
}

void packAbove(std::span<const uint64_t> values, uint64_t least, uint32_t width, uint8_t* packed) {
  HWY_DYNAMIC_DISPATCH(packAbove64)(values, least, width, packed);
}

Buffer spreadValues(const Buffer& values, size_t width, const Buffer& present, size_t rows) {
  Buffer result = Buffer::allocate(rows * width);
  HWY_DYNAMIC_DISPATCH(spreadAny)(values, width, present.as<uint8_t>(), rows, result);
  return result;
}

std::pair<int32_t, int32_t> leastAndGreatest(std::span<const int32_t> values) {
  return HWY_DYNAMIC_DISPATCH(extremes32)(values);
}

std::pair<int64_t, int64_t> leastAndGreatest(std::span<const int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(extremes64)(values);
}

bool allWithin(std::span<const int32_t> values, int32_t low, int32_t high) {
  return HWY_DYNAMIC_DISPATCH(allWithin32)(values, low, high);
}

bool allWithin(std::span<const int64_t> values, int64_t low, int64_t high) {
  return HWY_DYNAMIC_DISPATCH(allWithin64)(values, low, high);
}

void widenBigEndian(const uint8_t* numbers, uint32_t width, size_t count, int64_t* out) {
  HWY_DYNAMIC_DISPATCH(widenNumbers)(numbers, width, count, out);
}

}  // namespace tarn::parquet
#endif
