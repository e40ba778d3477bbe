// The states of count, sum, avg, min and max. state_function.h says what a state must offer.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <string>

#include "function/aggregate/batch_totals.h"
#include "function/decimal.h"
#include "vector/ordering.h"
#include "vector/string_arena.h"

namespace tarn::functions {

struct CountState {
  int64_t count;

  void merge(const CountState& other, StringArena& /*arena*/) { count += other.count; }
};

/// An exact sum that no number of rows can overflow: low + high * 2^64. Nearly every addition stays
/// within `low`, which makes it as cheap as a 64-bit sum. High is int64_t for inputs of up to 64
/// bits.
template <typename High>
struct [[gnu::packed, gnu::aligned(8)]] ExactSumState {
  int64_t low;
  High high : (8 * sizeof(High)) - 8;
  bool seen;

  template <typename T>
  void add(T value, StringArena& /*arena*/) {
    const auto bottom = static_cast<int64_t>(value);
    int64_t sum = 0;
    if (__builtin_add_overflow(low, bottom, &sum)) [[unlikely]] {
      high += bottom < 0 ? -1 : 1;
    }
    if constexpr (sizeof(T) > sizeof(int64_t)) {
      high += (value >> 64) + (bottom < 0 ? 1 : 0);
    }
    low = sum;
    seen = true;
  }

  void addBatch(const Column& integers, size_t /*valid*/, StringArena& arena) {
    add(sumOf(integers), arena);
  }

  void merge(const ExactSumState& other, StringArena& arena) {
    if (other.seen) {
      add(other.low, arena);
      if (other.high != 0) [[unlikely]] {
        high += other.high;
      }
    }
  }

  Int256 total() const { return (Int256{high} * (Int128{1} << 64)) + low; }
};

struct FloatingSumState {
  double sum;
  bool seen;

  void add(double value, StringArena& /*arena*/) {
    sum += value;
    seen = true;
  }

  void merge(const FloatingSumState& other, StringArena& /*arena*/) {
    sum += other.sum;
    seen = seen || other.seen;
  }

  double total() const { return sum; }
};

template <typename Sum>
struct AverageState {
  Sum sum;
  int64_t count;

  template <typename T>
  void add(T value, StringArena& arena) {
    sum.add(value, arena);
    ++count;
  }

  void addBatch(const Column& integers, size_t valid, StringArena& arena) {
    sum.addBatch(integers, valid, arena);
    count += static_cast<int64_t>(valid);
  }

  void merge(const AverageState& other, StringArena& arena) {
    sum.merge(other.sum, arena);
    count += other.count;
  }
};

enum class Choice : uint8_t { Least, Greatest, Any };

/// One of the values seen.
template <typename T, Choice kChoice>
struct [[gnu::packed, gnu::aligned(8)]] ChoiceState {
  std::array<std::byte, sizeof(T)> bytes;
  bool seen;

  T value() const { return std::bit_cast<T>(bytes); }

  static bool beats(const T& candidate, const T& held) {
    return (kChoice == Choice::Least && sqlLess(candidate, held)) ||
           (kChoice == Choice::Greatest && sqlLess(held, candidate));
  }
  void add(const T& candidate, StringArena& arena) {
    if (!seen || beats(candidate, value())) {
      if constexpr (std::same_as<T, StringView>) {
        bytes = std::bit_cast<decltype(bytes)>(arena.store(candidate));
      } else {
        bytes = std::bit_cast<decltype(bytes)>(candidate);
      }
      seen = true;
    }
  }

  /// Of strings it copies only the batch's best, or the arena would keep every one of a sorted
  /// column.
  void addBatch(const Column& column, size_t /*valid*/, StringArena& arena) {
    if constexpr (std::same_as<T, StringView>) {
      const T* values = column.values<T>();
      const T* best = nullptr;
      for (size_t row = 0; row < column.size(); ++row) {
        if (!column.isNull(row) && (best == nullptr || beats(values[row], *best))) {
          best = &values[row];
        }
      }
      if (best != nullptr) {
        add(*best, arena);
      }
    } else {
      add(static_cast<T>(kChoice == Choice::Least ? leastOf(column) : greatestOf(column)), arena);
    }
  }

  void merge(const ChoiceState& other, StringArena& arena) {
    if (other.seen) {
      add(other.value(), arena);
    }
  }

  void save(std::string& out) const
    requires std::same_as<T, StringView>
  {
    const StringView own = value();
    out.append(seen ? 1 : 0, '+').append(own.view());
  }

  static ChoiceState load(std::string_view saved)
    requires std::same_as<T, StringView>
  {
    const StringView own(saved.substr(saved.empty() ? 0 : 1));
    return {std::bit_cast<decltype(bytes)>(own), !saved.empty()};
  }
};

}  // namespace tarn::functions
