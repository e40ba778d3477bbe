// Exact operations on the scaled integers that hold decimals.
#pragma once

#include <cstdint>

#include "base/error.h"
#include "base/int128.h"
#include "vector/type.h"

namespace tarn {

/// Holds the product of any two decimals.
using Int256 = _BitInt(256);

enum class Rounding : uint8_t { HalfAwayFromZero, HalfToEven, TowardZero, Down, Up };

/// `divisor` is positive.
template <typename T>
T divideRounding(T dividend, T divisor, Rounding rounding) {
  const T quotient = dividend / divisor;
  const T rest = dividend - (quotient * divisor);
  const T away = rest < 0 ? -1 : 1;
  switch (rounding) {
    case Rounding::HalfAwayFromZero:
      return rest * away >= divisor - (rest * away) ? quotient + away : quotient;
    case Rounding::HalfToEven: {
      const T beyond = (rest * away) - (divisor - (rest * away));
      return beyond > 0 || (beyond == 0 && (quotient & 1) != 0) ? quotient + away : quotient;
    }
    case Rounding::Down:
      return rest < 0 ? quotient - 1 : quotient;
    case Rounding::Up:
      return rest > 0 ? quotient + 1 : quotient;
    case Rounding::TowardZero:
      break;
  }
  return quotient;
}

/// `exponent` is 0 to 76.
inline Int256 widePowerOfTen(int exponent) {
  return Int256{kPowersOfTen[exponent / 2]} * kPowersOfTen[exponent - (exponent / 2)];
}

/// The same number with `shift` more decimal places, or fewer. A positive shift is at most 38, and
/// then the value must fit in 128 bits.
Int256 shiftDecimal(Int256 value, int shift, Rounding rounding = Rounding::HalfAwayFromZero);

/// dividend * 10^shift / divisor, truncated, for a nonzero divisor. Past 38 digits it is only sure
/// to be past 38 digits.
Int256 divideDecimal(Int256 dividend, int shift, Int128 divisor);

/// The scaled integers that an integer or DECIMAL type holds.
struct ExactRange {
  explicit ExactRange(const Type& type);

  template <typename T>
  bool holds(T value) const {
    return value >= least && value <= greatest;
  }

  Int128 least;
  Int128 greatest;
};

[[noreturn]] void throwOutOfRange(const Type& type, std::string_view operation);

inline Int128 requireFit(Int256 value, const Type& type, std::string_view operation) {
  if (!ExactRange(type).holds(value)) {
    throwOutOfRange(type, operation);
  }
  return static_cast<Int128>(value);
}

}  // namespace tarn
