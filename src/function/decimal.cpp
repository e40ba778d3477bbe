#include "function/decimal.h"

namespace tarn {
namespace {

/// Dividing in 256 bits is done bit by bit, so it is worth avoiding.
bool isShort(Int256 value) {
  return value >= -kInt128Max && value <= kInt128Max;
}

Int256 divideWide(Int256 dividend, Int256 divisor, Rounding rounding) {
  if (isShort(dividend) && isShort(divisor)) {
    return divideRounding(static_cast<Int128>(dividend), static_cast<Int128>(divisor), rounding);
  }
  return divideRounding(dividend, divisor, rounding);
}

}  // namespace

Int256 shiftDecimal(Int256 value, int shift, Rounding rounding) {
  if (shift >= 0) {
    return shift == 0 ? value : value * kPowersOfTen[shift];
  }
  return divideWide(value, widePowerOfTen(-shift), rounding);
}

Int256 divideDecimal(Int256 dividend, int shift, Int128 divisor) {
  const Int256 positiveDivisor = divisor < 0 ? -Int256{divisor} : Int256{divisor};
  dividend = divisor < 0 ? -dividend : dividend;
  if (shift < 0) {
    dividend = shiftDecimal(dividend, shift, Rounding::TowardZero);
  }
  // Long division, a run of digits at a time, so that nothing passes 256 bits.
  Int256 quotient = 0;
  if (!isShort(dividend)) {
    quotient = divideWide(dividend, positiveDivisor, Rounding::TowardZero);
    dividend -= quotient * positiveDivisor;
  }
  do {
    if (!isShort(quotient)) {
      return quotient;
    }
    const int step = std::clamp(shift, 0, Type::kMaxPrecision);
    dividend = shiftDecimal(dividend, step);
    const Int256 digits = divideWide(dividend, positiveDivisor, Rounding::TowardZero);
    quotient = shiftDecimal(quotient, step) + digits;
    dividend -= digits * positiveDivisor;
    shift -= step;
  } while (shift > 0);
  return quotient;
}

ExactRange::ExactRange(const Type& type) {
  const bool isDecimal = type.is(TypeKind::Decimal);
  greatest = isDecimal ? kPowersOfTen[type.precision()] - 1
                       : kInt128Max >> (8 * (sizeof(Int128) - widthOf(type.physical())));
  least = -greatest - (isDecimal ? 0 : 1);
}

void throwOutOfRange(const Type& type, std::string_view operation) {
  throwUser(ErrorCode::OutOfRange, "The result of '{}' is out of range for {}", operation,
            type.toString());
}

}  // namespace tarn
