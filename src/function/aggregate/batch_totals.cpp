#include "function/aggregate/batch_totals.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

#include "vector/dispatch.h"

namespace tarn::functions {
namespace {

/// The bits of one word that stand for rows.
uint64_t rowBits(size_t word, size_t rows) {
  return rows - (word * 64) >= 64 ? UINT64_MAX : (uint64_t{1} << (rows % 64)) - 1;
}

/// Calls `reduce` with the column's values, where each NULL is `neutral<T>()`.
template <typename Neutral, typename Reduce>
Int128 reduceValues(const Column& column, Neutral neutral, Reduce reduce) {
  return dispatchInteger(column.physical(), [&]<typename T> -> Int128 {
    const std::span values(column.values<T>(), column.size());
    if (!column.mayHaveNulls()) {
      return reduce(values);
    }
    const Buffer copy = Buffer::allocate<T>(values.size());
    std::ranges::copy(values, copy.as<T>());
    for (size_t word = 0; word < bits::wordsFor(values.size()); ++word) {
      uint64_t nulls = ~column.validity().as<uint64_t>()[word] & rowBits(word, values.size());
      for (; nulls != 0; nulls &= nulls - 1) {
        copy.as<T>()[(word * 64) + std::countr_zero(nulls)] = neutral.template operator()<T>();
      }
    }
    return reduce(std::span<const T>(copy.as<T>(), values.size()));
  });
}

/// A column has under 2^32 rows, so 64 bits hold a sum of 32-bit numbers.
template <typename T>
Int128 sumValues(std::span<const T> values) {
  if constexpr (sizeof(T) < sizeof(int64_t)) {
    int64_t sum = 0;
    for (const T value : values) {
      sum += value;
    }
    return sum;
  } else {
    // Each value is made unsigned by adding 2^63. The sum of the high halves and the wrapped sum of
    // the wholes then give the exact one.
    constexpr uint64_t kBias = uint64_t{1} << 63;
    uint64_t wrapped = 0;
    uint64_t highs = 0;
    for (const T value : values) {
      const uint64_t biased = static_cast<uint64_t>(value) ^ kBias;
      wrapped += biased;
      highs += biased >> 32;
    }
    const uint64_t lows = wrapped - (highs << 32);
    return (Int128{highs} << 32) + lows - (Int128{kBias} * values.size());
  }
}

template <bool kLeast>
int64_t extremeOf(const Column& column) {
  const auto neutral = []<typename T> {
    return kLeast ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
  };
  const auto reduce = [&]<typename T>(std::span<const T> values) {
    T best = neutral.template operator()<T>();
    for (const T value : values) {
      best = kLeast ? std::min(best, value) : std::max(best, value);
    }
    return best;
  };
  return static_cast<int64_t>(reduceValues(column, neutral, reduce));
}

}  // namespace

size_t countValid(const Buffer& validity, size_t rows) {
  size_t count = validity ? 0 : rows;
  for (size_t word = 0; validity && word < bits::wordsFor(rows); ++word) {
    count += std::popcount(validity.as<uint64_t>()[word] & rowBits(word, rows));
  }
  return count;
}

Int128 sumOf(const Column& column) {
  return reduceValues(
      column, []<typename T> { return T{0}; }, [](auto values) { return sumValues(values); });
}

int64_t leastOf(const Column& column) {
  return extremeOf<true>(column);
}

int64_t greatestOf(const Column& column) {
  return extremeOf<false>(column);
}

}  // namespace tarn::functions
