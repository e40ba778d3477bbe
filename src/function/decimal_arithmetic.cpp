// Arithmetic on decimals. Types grow quickly (two prices multiply to 30 digits) but values rarely
// do, so each batch is first tried in 64 bits, and gives a narrow column. Only a batch in which
// something overflows is done again, exactly, in 256.
#include "function/decimal_arithmetic.h"

#include <algorithm>
#include <utility>

#include "function/decimal.h"
#include "function/kernel.h"

namespace tarn {
namespace {

/// The places that a quotient gains; Doris's div_precision_increment.
constexpr int kDivisionPlaces = 4;
/// The places that a result keeps when its digits pass 38; Doris's decimal_overflow_scale.
constexpr int kOverflowScale = 6;
constexpr int kMax = Type::kMaxPrecision;

struct ResultRule {
  int precision;
  int scale;
  /// The scale instead, if the precision is past 38.
  int cappedScale;
};

ResultRule resultRule(char operation, const Type& left, const Type& right) {
  if (operation == '*') {
    const int precision = left.precision() + right.precision();
    const int scale = left.scale() + right.scale();
    return {precision, scale, std::min(scale, std::max(kMax - precision + scale, kOverflowScale))};
  }
  if (operation == '/') {
    const int precision = left.precision() + right.scale() + kDivisionPlaces;
    const int digits = precision - left.scale();
    const int kept =
        digits < kMax - kOverflowScale ? kMax - digits : std::min(left.scale(), kOverflowScale);
    return {precision, left.scale() + kDivisionPlaces, kept + kDivisionPlaces};
  }
  const int digits = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  const int scale = std::max(left.scale(), right.scale());
  return {digits + scale + (operation == '%' ? 0 : 1), scale, kMax - digits};
}

/// Runs `compute(left, right, out)`, which returns whether it overflowed. Null if it ever did.
template <typename Compute>
ColumnPtr tryNarrow(const Type& type, Arguments arguments, size_t rows, Compute compute) {
  const Buffer result = Buffer::allocate<int64_t>(rows);
  int64_t* __restrict out = result.as<int64_t>();
  bool overflowed = false;
  forEachPair<int64_t>(arguments, rows, [&](size_t row, int64_t left, int64_t right) {
    if (compute(left, right, out[row])) [[unlikely]] {
      overflowed = true;
    }
  });
  return overflowed ? nullptr
                    : Column::narrowDecimal(type, rows, result, jointValidity(arguments, rows));
}

class DecimalKernel {
 public:
  DecimalKernel(char operation, int leftScale, int rightScale, Type result)
      : operation_(operation),
        leftScale_(leftScale),
        rightScale_(rightScale),
        result_(std::move(result)) {}

  ColumnPtr operator()(Arguments arguments, size_t rows) const {
    if (arguments[0]->physical() == Physical::Int64 &&
        arguments[1]->physical() == Physical::Int64) {
      if (ColumnPtr result = narrow(arguments, rows)) {
        return result;
      }
    }
    const auto compute = [this](Int128 left, Int128 right) { return exact(left, right); };
    return result_.physical() == Physical::Int64
               ? mapRows<int64_t, Int128, Int128>(result_, arguments, rows, compute)
               : mapRows<Int128, Int128, Int128>(result_, arguments, rows, compute);
  }

 private:
  ColumnPtr narrow(Arguments arguments, size_t rows) const {
    const int scale = result_.scale();
    if (operation_ == '*' && scale == leftScale_ + rightScale_) {
      return tryNarrow(result_, arguments, rows, [](int64_t left, int64_t right, int64_t& out) {
        return __builtin_mul_overflow(left, right, &out);
      });
    }
    if ((operation_ != '+' && operation_ != '-') || scale != std::max(leftScale_, rightScale_) ||
        scale > Type::kMaxShortPrecision) {
      return nullptr;
    }
    const auto leftFactor = static_cast<int64_t>(kPowersOfTen[scale - leftScale_]);
    const auto rightFactor =
        static_cast<int64_t>(kPowersOfTen[scale - rightScale_]) * (operation_ == '-' ? -1 : 1);
    return tryNarrow(result_, arguments, rows, [=](int64_t left, int64_t right, int64_t& out) {
      return __builtin_mul_overflow(left, leftFactor, &left) ||
             __builtin_mul_overflow(right, rightFactor, &right) ||
             __builtin_add_overflow(left, right, &out);
    });
  }

  std::optional<Int128> exact(Int128 left, Int128 right) const {
    if (right == 0 && (operation_ == '/' || operation_ == '%')) {
      return std::nullopt;
    }
    // A short dividend with a few more places fits in 128 bits, and its quotient in any capped
    // type.
    const int shift = result_.scale() - leftScale_ + rightScale_;
    if (operation_ == '/' && left == static_cast<int64_t>(left) && shift >= 0 &&
        shift <= Type::kMaxShortPrecision) {
      return left * kPowersOfTen[shift] / right;
    }
    return requireFit(unchecked(left, right), result_, {&operation_, 1});
  }

  Int256 unchecked(Int128 left, Int128 right) const {
    const int scale = result_.scale();
    if (operation_ == '*') {
      return shiftDecimal(Int256{left} * right, scale - leftScale_ - rightScale_);
    }
    if (operation_ == '/') {
      return divideDecimal(left, scale - leftScale_ + rightScale_, right);
    }
    const int common = std::max(leftScale_, rightScale_);
    const Int256 first = shiftDecimal(left, common - leftScale_);
    const Int256 second = shiftDecimal(right, common - rightScale_);
    if (operation_ == '%') {
      return shiftDecimal(first % second, scale - common);
    }
    return shiftDecimal(operation_ == '+' ? first + second : first - second, scale - common);
  }

  char operation_;
  int leftScale_;
  int rightScale_;
  Type result_;
};

}  // namespace

ScalarBinding bindDecimalArithmetic(char operation, const Type& left, const Type& right) {
  const ResultRule rule = resultRule(operation, left, right);
  const bool capped = rule.precision > kMax;
  const Type result =
      capped ? Type::decimal(kMax, rule.cappedScale) : Type::decimal(rule.precision, rule.scale);
  return {.parameters = {left, right},
          .result = result,
          .traits = {.canFail = capped},
          .kernel = DecimalKernel(operation, left.scale(), right.scale(), result)};
}

Type decimalAverageType(const Type& type) {
  return Type::decimal(kMax, std::max(type.scale(), kDivisionPlaces));
}

}  // namespace tarn
