// Functions on numbers. An argument outside a function's domain gives NULL.
#include <atomic>
#include <charconv>
#include <cmath>
#include <numbers>
#include <random>

#include "base/names.h"
#include "function/coercion.h"
#include "function/decimal.h"
#include "function/families.h"
#include "vector/dispatch.h"
#include "vector/hash.h"

namespace tarn::functions {
namespace {

MaybeBinding bindAbs(Call call) {
  const Type type = numericType(call[0].type).value_or(TypeKind::Double);
  return dispatchNumber(type.physical(), [&]<typename T> {
    if constexpr (std::floating_point<T>) {
      return rowwise([](T value) { return std::abs(value); }).bind();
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
      return bindAllAs(type, call, result, kernel, {.canFail = type.is(TypeKind::LargeInt)});
    }
  });
}

/// A function of one DOUBLE that is defined from `least` to `greatest`.
Overload real(double (*function)(double), double least = -INFINITY, double greatest = INFINITY) {
  return rowwise([=](double x) {
    return x < least || x > greatest ? std::nullopt : std::optional(function(x));
  });
}

constexpr double kLeastPositive = std::numeric_limits<double>::denorm_min();

std::optional<double> logarithm(double base, double x) {
  return onlyIf(base > 0 && base != 1 && x > 0, std::log(x) / std::log(base));
}

/// With a literal seed, a binding gives one sequence however its rows are cut into batches.
MaybeBinding bindRandom(Call call) {
  std::random_device entropy;
  const uint64_t own = (uint64_t{entropy()} << 32) | entropy();
  const auto drawn = std::make_shared<std::atomic<uint64_t>>();
  const auto kernel = [own, drawn](Arguments arguments, size_t rows) {
    const uint64_t first = drawn->fetch_add(rows);
    const std::vector<Operand<int64_t>> given(arguments.begin(), arguments.end());
    const auto draw = [&](size_t row) {
      return hashCombine(hashWord((given.size() == 1 ? given[0][row] : own) + 1), first + row);
    };
    const Buffer validity = jointValidity(arguments, rows);
    if (given.size() < 2) {
      return generateRows<double>(TypeKind::Double, rows, validity, [&](size_t row) {
        return static_cast<double>(draw(row) >> 11) * 0x1p-53;
      });
    }
    return generateRows<int64_t>(TypeKind::BigInt, rows, validity, [&](size_t row) {
      const Int128 count = Int128{given[1][row]} - given[0][row] + 1;
      return onlyIf(
          count > 0,
          given[0][row] + static_cast<Int128>((static_cast<UInt128>(count) * draw(row)) >> 64));
    });
  };
  return bindAllAs(TypeKind::BigInt, call, call.size() == 2 ? TypeKind::BigInt : TypeKind::Double,
                   kernel, {.deterministic = false});
}

/// As in MySQL: numbers are unsigned 64-bit, unless a base is given as negative, and the digits end
/// at the first character that is none.
bool convertBase(std::string& out, Text digits, int64_t from, int64_t to) {
  const auto isBase = [](int64_t base) { return magnitude(base) >= 2 && magnitude(base) <= 36; };
  if (!isBase(from) || !isBase(to) || digits.empty()) {
    return false;
  }
  digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
  const bool negative = digits.starts_with('-');
  digits.remove_prefix(negative || digits.starts_with('+') ? 1 : 0);
  uint64_t value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value, static_cast<int>(std::abs(from))).ec ==
      std::errc::result_out_of_range) {
    value = UINT64_MAX;
  }
  value = from < 0 ? std::min(value, uint64_t{INT64_MAX} + (negative ? 1 : 0)) : value;
  value = negative ? -value : value;
  std::array<char, 1 + 64> text{};
  char* end = to < 0 ? std::to_chars(text.begin(), text.end(), static_cast<int64_t>(value),
                                     static_cast<int>(-to))
                           .ptr
                     : std::to_chars(text.begin(), text.end(), value, static_cast<int>(to)).ptr;
  out = toUpperAscii({text.data(), end});
  return true;
}

std::optional<int64_t> widthBucket(double x, double least, double greatest, int32_t buckets) {
  if (buckets <= 0 || !(least < greatest) || !std::isfinite(greatest - least) || std::isnan(x)) {
    return std::nullopt;
  }
  if (x < least || x >= greatest) {
    return x < least ? 0 : int64_t{buckets} + 1;
  }
  const auto scaled = static_cast<long double>(x - least) * buckets / (greatest - least);
  return std::min<int64_t>(static_cast<int64_t>(scaled) + 1, buckets);
}

void addPowers(Registry& registry) {
  const Text unary = "(x) -> DOUBLE";
  registry.add({"pow power", "(x, y) -> DOUBLE", "`x` to the power `y`.", "pow(2, 10)", "1024"},
               rowwise([](double x, double y) { return std::pow(x, y); }));
  registry.add({"sqrt", unary, "The square root.", "sqrt(2.25)", "1.5"}, real(std::sqrt, 0));
  registry.add({"cbrt", unary, "The cube root.", "cbrt(-8)", "-2"}, real(std::cbrt));
  registry.add({"exp", unary, "e to the power `x`.", "exp(0)", "1"}, real(std::exp));
  registry.add({"ln", unary, "The natural logarithm.", "ln(e())", "1"},
               real(std::log, kLeastPositive));
  registry.add({"log", "([base, ]x) -> DOUBLE", "The logarithm, by default the natural one.",
                "log(2, 65536)", "16"},
               {real(std::log, kLeastPositive), rowwise(logarithm)});
  registry.add({"log2", unary, "The logarithm to base 2.", "log2(8)", "3"},
               real(std::log2, kLeastPositive));
  registry.add({"log10", unary, "The logarithm to base 10.", "log10(100)", "2"},
               real(std::log10, kLeastPositive));
  registry.add({"e", "() -> DOUBLE", "Euler's number.", "e()", "2.718281828459045"},
               rowwise([] { return std::numbers::e; }));
}

void addTrigonometry(Registry& registry) {
  using std::numbers::pi;
  const Text unary = "(x) -> DOUBLE";
  registry.add({"pi", "() -> DOUBLE", "Half a turn, in radians.", "pi()", "3.141592653589793"},
               rowwise([] { return pi; }));
  registry.add({"sin", unary, "The sine of radians.", "sin(pi() / 2)", "1"}, real(std::sin));
  registry.add({"cos", unary, "The cosine.", "cos(pi())", "-1"}, real(std::cos));
  registry.add({"tan", unary, "The tangent.", "round(tan(pi() / 4), 9)", "1"}, real(std::tan));
  registry.add({"cot", unary, "The cotangent.", "round(cot(pi() / 4), 9)", "1"},
               real([](double x) { return 1 / std::tan(x); }));
  registry.add({"asin", unary, "The arc sine.", "degrees(asin(1))", "90"}, real(std::asin, -1, 1));
  registry.add({"acos", unary, "The arc cosine.", "degrees(acos(-1))", "180"},
               real(std::acos, -1, 1));
  registry.add({"atan", unary, "The arc tangent.", "degrees(atan(1))", "45"}, real(std::atan));
  registry.add({"atan2", "(y, x) -> DOUBLE", "The angle of the point (x, y).",
                "degrees(atan2(1, -1))", "135"},
               rowwise([](double y, double x) { return std::atan2(y, x); }));
  registry.add({"degrees", unary, "Radians as degrees.", "degrees(pi())", "180"},
               real([](double x) { return x * (180 / pi); }));
  registry.add({"radians", unary, "Degrees as radians.", "radians(180)", "3.141592653589793"},
               real([](double x) { return x * (pi / 180); }));
}

}  // namespace

void addMath(Registry& registry) {
  registry.add({"abs", "(x) -> number", "The absolute value.", "abs(-2.5)", "2.5"}, {1, 1},
               bindAbs);
  registry.add({"sign", "(x) -> TINYINT", "-1, 0 or 1.", "sign(-32)", "-1"},
               rowwise([](double x) -> int8_t { return x < 0 ? -1 : static_cast<int>(x > 0); }));
  addPowers(registry);
  addTrigonometry(registry);
  registry.add(
      {"rand random", "([seed]) -> DOUBLE or (least, greatest) -> BIGINT",
       "A random number from 0 up to 1, or an integer between two bounds.", "rand(7, 7)", "7"},
      {0, 2}, bindRandom);
  registry.add({"conv", "(digits, from, to) -> STRING",
                "A 64-bit number in another base, from 2 to 36. A negative base makes it signed.",
                "conv('6E', 18, 8)", "172"},
               rowwise(convertBase));
  registry.add({"bin", "(n) -> STRING", "A BIGINT in binary.", "bin(12)", "1100"},
               rowwise([](std::string& out, int64_t number) {
                 fmt::format_to(std::back_inserter(out), "{:b}", static_cast<uint64_t>(number));
               }));
  registry.add(
      {"width_bucket", "(x, least, greatest, buckets) -> BIGINT",
       "Which of the equal buckets holds `x`: 0 below them, and one more than their number above.",
       "width_bucket(5.35, 0, 10, 5)", "3"},
      rowwise(widthBucket));
}

}  // namespace tarn::functions
