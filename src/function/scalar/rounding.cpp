// round(), floor() and their kin. Exact numbers round exactly.
#include <algorithm>
#include <cmath>

#include "function/cast.h"
#include "function/coercion.h"
#include "function/decimal.h"
#include "function/families.h"
#include "vector/dispatch.h"

namespace tarn::functions {
namespace {

double roundToWhole(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::HalfAwayFromZero:
      return std::round(value);
    case Rounding::HalfToEven:
      return std::nearbyint(value);
    case Rounding::TowardZero:
      return std::trunc(value);
    case Rounding::Down:
      return std::floor(value);
    case Rounding::Up:
      break;
  }
  return std::ceil(value);
}

double roundDouble(double value, int64_t places, Rounding rounding) {
  constexpr int64_t kMostPlaces = std::numeric_limits<double>::max_exponent10;
  const size_t exponent = std::abs(std::clamp(places, -kMostPlaces, kMostPlaces));
  if (exponent == 0) {
    return roundToWhole(value, rounding);
  }
  const double unit = exponent <= Type::kMaxShortPrecision
                          ? static_cast<double>(static_cast<int64_t>(kPowersOfTen[exponent]))
                          : std::pow(10.0, exponent);
  if (places < 0) {
    return roundToWhole(value / unit, rounding) * unit;
  }
  // From 2^52 on, a double has no fraction to lose.
  return std::abs(value * unit) < 0x1p52 ? roundToWhole(value * unit, rounding) / unit : value;
}

int clampPlaces(int64_t places) {
  return static_cast<int>(std::clamp<int64_t>(places, -Type::kMaxPrecision, Type::kMaxPrecision));
}

/// Literal places give a DECIMAL that many, and others leave it its own.
Overload roundExact(const Type& type, std::optional<int> literal, Rounding rounding) {
  const int scale = std::clamp(literal.value_or(type.scale()), 0, type.scale());
  const bool mayCarry = literal.value_or(-1) < 0;
  Type result = mayCarry ? std::max(type.kind(), TypeKind::BigInt) : type;
  if (type.is(TypeKind::Decimal)) {
    const int digits = type.precision() - type.scale() + 1;
    result = Type::decimal(std::min(digits + scale, Type::kMaxPrecision), scale);
  }
  const auto round = [=](Int128 value, int64_t given) {
    const int places = std::min(clampPlaces(given), type.scale());
    const Int256 kept = shiftDecimal(value, places - type.scale(), rounding);
    return requireFit(kept * widePowerOfTen(scale - places), result, "round");
  };
  // Dropping a few places of a value that is held in 64 bits is the common case.
  const int dropped = type.scale() - scale;
  const bool isSimple =
      !mayCarry && type.is(TypeKind::Decimal) && dropped <= Type::kMaxShortPrecision;
  const auto loop = [=](const Type& /*result*/, Arguments arguments, size_t rows) {
    if (isSimple && arguments[0]->physical() == Physical::Int64) {
      const auto unit = static_cast<int64_t>(kPowersOfTen[dropped]);
      const ColumnPtr narrow = mapRows<int64_t, int64_t>(
          TypeKind::BigInt, arguments, rows,
          [=](int64_t value) { return divideRounding(value, unit, rounding); });
      return Column::narrowDecimal(result, rows, narrow->data(), narrow->validity());
    }
    const std::array wide = {
        type.isInteger() ? castColumn(arguments[0], TypeKind::LargeInt) : arguments[0],
        arguments[1]};
    return dispatchInteger(result.physical(), [&]<typename Out> {
      return mapRows<Out, Int128, int64_t>(result, wide, rows, round);
    });
  };
  return Overload({type, Type(TypeKind::BigInt)}, result, loop).with({.canFail = mayCarry});
}

Binder rounder(Rounding rounding) {
  return [rounding](Call call) {
    const std::optional<int> literal =
        call.size() == 2 ? literalInteger(call[1]).transform(clampPlaces) : 0;
    const Type type = numericType(call[0].type).value_or(TypeKind::Double);
    const auto round = [=](double value, int64_t places) {
      return roundDouble(value, places, rounding);
    };
    Overload overload = type.isFloating() ? rowwise(round) : roundExact(type, literal, rounding);
    return overload.defaulting({Value::bigInt(0)}).bind(call.size());
  };
}

}  // namespace

void addRounding(Registry& registry) {
  const Text signature = "(x[, places]) -> number";
  registry.add({"round dround", signature,
                "Rounds half away from zero. Negative places round to tens, hundreds and so on.",
                "round(1667.2725, 2)", "1667.27"},
               {1, 2}, rounder(Rounding::HalfAwayFromZero));
  registry.add({"round_bankers", signature, "Rounds half to even.", "round_bankers(2.5)", "2"},
               {1, 2}, rounder(Rounding::HalfToEven));
  registry.add({"truncate", signature, "Rounds toward zero.", "truncate(-1.999, 1)", "-1.9"},
               {1, 2}, rounder(Rounding::TowardZero));
  registry.add({"floor dfloor", signature, "Rounds down.", "floor(-1.23)", "-2"}, {1, 2},
               rounder(Rounding::Down));
  registry.add({"ceil ceiling dceil", signature, "Rounds up.", "ceil(1.23)", "2"}, {1, 2},
               rounder(Rounding::Up));
}

}  // namespace tarn::functions
