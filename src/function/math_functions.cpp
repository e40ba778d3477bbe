// Functions on numbers.
#include <algorithm>
#include <cmath>
#include <random>

#include "function/cast.h"
#include "function/coercion.h"
#include "function/decimal.h"
#include "function/registry.h"
#include "vector/dispatch.h"

namespace tarn {
namespace {

std::optional<ScalarBinding> bindAbs(std::span<const Argument> arguments) {
  Type type = numericType(arguments[0].type).value_or(TypeKind::Double);
  return dispatchNumber(type.physical(), [&]<typename T> {
    if constexpr (std::floating_point<T>) {
      const auto kernel =
          FunctionRegistry::rowwise<T, T>(type, [](T value) { return std::abs(value); });
      return ScalarBinding{.parameters = {type}, .result = type, .kernel = kernel};
    } else {
      // An integer's least value needs the next wider type.
      const bool widens = type.isInteger() && !type.is(TypeKind::LargeInt);
      const Type result =
          widens ? static_cast<TypeKind>(std::to_underlying(type.kind()) + 1) : type;
      const auto kernel = [result](Arguments input, size_t rows) {
        return dispatchInteger(result.physical(), [&]<typename Out> {
          return mapRows<Out, T>(result, input, rows, [&](Int128 value) {
            if (value == kInt128Min) {
              throwOutOfRange(result, "abs");
            }
            return magnitude(value);
          });
        });
      };
      return ScalarBinding{.parameters = {type},
                           .result = result,
                           .traits = {.canFail = type.is(TypeKind::LargeInt)},
                           .kernel = kernel};
    }
  });
}

double roundDouble(double value, int places, Rounding rounding) {
  const auto whole = [rounding](double scaled) {
    switch (rounding) {
      case Rounding::HalfAwayFromZero:
        return std::round(scaled);
      case Rounding::TowardZero:
        return std::trunc(scaled);
      case Rounding::Down:
        return std::floor(scaled);
      case Rounding::Up:
        break;
    }
    return std::ceil(scaled);
  };
  const auto unit = static_cast<double>(kPowersOfTen[std::abs(places)]);
  if (places < 0) {
    return whole(value / unit) * unit;
  }
  // From 2^52 on, a double has no fraction to lose.
  return std::abs(value * unit) < 0x1p52 ? whole(value * unit) / unit : value;
}

ScalarBinding bindExactRounding(const Type& type, int places, Rounding rounding) {
  const int dropped = std::max(type.scale() - places, 0);
  const int scale = std::clamp(places, 0, type.scale());
  Type result = type;
  if (type.is(TypeKind::Decimal)) {
    const int digits = type.precision() - type.scale() + 1;
    result = Type::decimal(std::min(digits + scale, Type::kMaxPrecision), scale);
  }
  const auto round = [=](Int128 value) {
    const Int256 kept = shiftDecimal(value, -dropped, rounding);
    return requireFit(shiftDecimal(kept, std::max(-places, 0)), result, "round");
  };
  const auto kernel = [=](Arguments arguments, size_t rows) {
    const std::array wide = {type.isInteger() ? castColumn(arguments[0], TypeKind::LargeInt)
                                              : arguments[0]};
    return dispatchInteger(result.physical(), [&]<typename Out> {
      return mapRows<Out, Int128>(result, wide, rows, round);
    });
  };
  return {
      .parameters = {type}, .result = result, .traits = {.canFail = places < 0}, .kernel = kernel};
}

/// round(), floor() and their kin. The places decide the result's type, so they are a literal.
Binder rounder(Rounding rounding) {
  return [rounding](std::span<const Argument> arguments) {
    int places = 0;
    if (arguments.size() == 2) {
      const Value given = castValue(arguments[1].constant.value_or(Value()), TypeKind::Int);
      if (given.isNull()) {
        throwUser(ErrorCode::NotSupported,
                  "The number of decimal places must be an integer literal");
      }
      places = std::clamp<int>(static_cast<int>(given.asInteger()), -Type::kMaxPrecision,
                               Type::kMaxPrecision);
    }
    const Type type = numericType(arguments[0].type).value_or(TypeKind::Double);
    const auto round = [=](double value) { return roundDouble(value, places, rounding); };
    ScalarBinding binding = type.isFloating()
                                ? ScalarBinding{.parameters = {TypeKind::Double},
                                                .result = TypeKind::Double,
                                                .kernel = FunctionRegistry::rowwise<double, double>(
                                                    TypeKind::Double, round)}
                                : bindExactRounding(type, places, rounding);
    binding.parameters.resize(arguments.size(), TypeKind::Int);
    return binding;
  };
}

ColumnPtr uniformRandom(Arguments arguments, size_t rows) {
  std::mt19937_64 generator(std::random_device{}());
  std::uniform_real_distribution<double> unit;
  return mapRows<double>(TypeKind::Double, arguments, rows, [&] { return unit(generator); });
}

}  // namespace

void registerMathFunctions(FunctionRegistry& registry) {
  const Type real = TypeKind::Double;
  registry.add({"abs"}, 1, 1, bindAbs);
  registry.add({"round"}, 1, 2, rounder(Rounding::HalfAwayFromZero));
  registry.add({"truncate"}, 1, 2, rounder(Rounding::TowardZero));
  registry.add({"floor"}, 1, 2, rounder(Rounding::Down));
  registry.add({"ceil", "ceiling"}, 1, 2, rounder(Rounding::Up));
  registry.addRowwise<double, double>({"sqrt"}, {real}, real, [](double value) {
    return value < 0 ? std::nullopt : std::optional(std::sqrt(value));
  });
  registry.addRowwise<double, double>({"ln"}, {real}, real, [](double value) {
    return value <= 0 ? std::nullopt : std::optional(std::log(value));
  });
  registry.addRowwise<double, double>({"exp"}, {real}, real,
                                      [](double value) { return std::exp(value); });
  registry.addRowwise<double, double, double>(
      {"pow", "power"}, {real, real}, real,
      [](double base, double exponent) { return std::pow(base, exponent); });
  registry.add({"rand", "random"},
               {.result = real, .traits = {.deterministic = false}, .kernel = uniformRandom});
}

}  // namespace tarn
