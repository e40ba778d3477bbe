// The comparison operators.
#include "function/comparison.h"

#include <algorithm>

#include "function/cast.h"
#include "function/coercion.h"
#include "function/decimal.h"
#include "function/families.h"
#include "vector/dispatch.h"
#include "vector/ordered_bytes.h"
#include "vector/ordering.h"

namespace tarn {
namespace {

using functions::Binder;
using functions::Call;
using functions::MaybeBinding;

bool isExactNumber(const Type& type) {
  return type.isNumeric() && !type.isFloating();
}

/// A literal as the kind of thing that it is compared with, if it reads as one.
Value reinterpret(const Value& literal, const Type& other) {
  Value read;
  if (other.isTemporal() && !literal.type().isTemporal()) {
    read = castValue(literal, Type::dateTime(Type::kMaxDateTimeScale));
  } else if (isExactNumber(other) && literal.type().isBytes() &&
             literal.asBytes().find_first_of("eE") == std::string::npos) {
    const std::string& text = literal.asBytes();
    const size_t places = text.size() - std::min(text.find('.'), text.size() - 1) - 1;
    if (places <= Type::kMaxPrecision) {
      read = castValue(literal, Type::decimal(Type::kMaxPrecision, static_cast<int>(places)));
    }
  }
  return read.isNull() ? literal : read;
}

Type operandType(const Argument& operand, const Argument& other) {
  if (!operand.constant || operand.constant->isNull() || operand.type == other.type ||
      (other.constant && !operand.type.isBytes())) {
    return operand.type;
  }
  const Value value = reinterpret(*operand.constant, other.type);
  const bool alike = (isExactNumber(value.type()) && isExactNumber(other.type)) ||
                     (value.type().isTemporal() && other.type.isTemporal());
  const bool lossless = alike && castValue(castValue(value, other.type), value.type()) == value;
  return lossless ? other.type : value.type();
}

/// Every comparison is one of two tests, perhaps on swapped operands and perhaps negated.
/// Nested values compare part by part, and there a NULL is the least value and equal to itself.
struct Comparison {
  bool less = false;
  bool swapped = false;
  bool negated = false;

  Buffer test(Arguments arguments, size_t rows) const {
    const std::array ordered = {asScalar(arguments[swapped ? 1 : 0]),
                                asScalar(arguments[swapped ? 0 : 1])};
    Buffer truths = Buffer::allocate<bool>(rows);
    bool* __restrict out = truths.as<bool>();
    const bool flip = negated;
    dispatchScalar(std::max(ordered[0]->physical(), ordered[1]->physical()), [&]<typename T> {
      if (less) {
        forEachPair<T>(ordered, rows, [=](size_t row, const T& left, const T& right) {
          out[row] = sqlLess(left, right) != flip;
        });
      } else {
        forEachPair<T>(ordered, rows, [=](size_t row, const T& left, const T& right) {
          out[row] = sqlEqual(left, right) != flip;
        });
      }
    });
    return truths;
  }

  ColumnPtr operator()(Arguments arguments, size_t rows) const {
    return Column::flat(TypeKind::Boolean, rows, test(arguments, rows),
                        jointValidity(arguments, rows));
  }
};

ColumnPtr nullSafeEqual(Arguments arguments, size_t rows) {
  const Buffer truths = Comparison{}.test(arguments, rows);
  for (size_t row = 0; row < rows; ++row) {
    if (arguments[0]->isNull(row) || arguments[1]->isNull(row)) {
      truths.as<bool>()[row] = arguments[0]->isNull(row) && arguments[1]->isNull(row);
    }
  }
  return Column::flat(TypeKind::Boolean, rows, truths);
}

Binder comparison(const ScalarKernel& kernel, FunctionTraits traits = {}) {
  return [=](Call arguments) -> MaybeBinding {
    const auto [left, right] = comparisonOperands(arguments[0], arguments[1]);
    if (left != right) {
      return std::nullopt;
    }
    return ScalarBinding{.parameters = {left, right},
                         .result = TypeKind::Boolean,
                         .traits = traits,
                         .kernel = kernel};
  };
}

/// -1, 0 or 1, for two decimals of any scales.
MaybeBinding bindCompare(Call arguments) {
  const Type left = asDecimal(arguments[0].type);
  const Type right = asDecimal(arguments[1].type);
  const int shift = right.scale() - left.scale();
  const auto compare = [shift](Int128 first, Int128 second) {
    const Int256 difference =
        shiftDecimal(first, std::max(shift, 0)) - shiftDecimal(second, std::max(-shift, 0));
    return static_cast<int8_t>(difference < 0 ? -1 : difference > 0);
  };
  return functions::rowwise(compare).taking(0, left).taking(1, right).bind();
}

/// What stands for a nested value as the key of a join.
MaybeBinding bindOrderedBytes(Call arguments) {
  return ScalarBinding{.parameters = {arguments[0].type},
                       .result = TypeKind::Binary,
                       .kernel = [](Arguments values, size_t /*rows*/) {
                         return toOrderedBytes(values[0])->withValidity(values[0]->validity());
                       }};
}

}  // namespace

std::array<Type, 2> comparisonOperands(const Argument& left, const Argument& right) {
  const Type leftType = operandType(left, right);
  const Type rightType = operandType(right, left);
  const std::optional<Type> common = comparisonType(leftType, rightType);
  if (!common) {
    throwUser(ErrorCode::WrongArguments, "Cannot compare {} with {}", left.type.toString(),
              right.type.toString());
  }
  if (!meetExactly(leftType, rightType)) {
    return {asDecimal(leftType), asDecimal(rightType)};
  }
  return {*common, *common};
}

void functions::addComparisons(Registry& registry) {
  registry.addOperator("=", {2, 2}, comparison(Comparison{}));
  registry.addOperator("!=", {2, 2}, comparison(Comparison{.negated = true}));
  registry.addOperator("<", {2, 2}, comparison(Comparison{.less = true}));
  registry.addOperator(">", {2, 2}, comparison(Comparison{.less = true, .swapped = true}));
  registry.addOperator(">=", {2, 2}, comparison(Comparison{.less = true, .negated = true}));
  registry.addOperator("<=", {2, 2},
                       comparison(Comparison{.less = true, .swapped = true, .negated = true}));
  registry.addOperator("<=>", {2, 2}, comparison(nullSafeEqual, {.propagatesNull = false}));
  registry.addOperator("$compare", {2, 2}, bindCompare);
  registry.addOperator("$ordered_bytes", {1, 1}, bindOrderedBytes);
}

}  // namespace tarn
