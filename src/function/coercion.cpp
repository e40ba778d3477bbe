#include "function/coercion.h"

#include <algorithm>

namespace tarn {
namespace {

bool isExact(const Type& type) {
  return type.isInteger() || type.is(TypeKind::Decimal) || type.is(TypeKind::Boolean);
}

int integerDigits(const Type& type) {
  const Type decimal = asDecimal(type);
  return decimal.precision() - decimal.scale();
}

Type commonNumber(const Type& left, const Type& right) {
  if (left.isFloating() || right.isFloating()) {
    return TypeKind::Double;
  }
  if (!left.is(TypeKind::Decimal) && !right.is(TypeKind::Decimal)) {
    return std::max(left.kind(), right.kind());
  }
  if (left.is(TypeKind::LargeInt) || right.is(TypeKind::LargeInt)) {
    return TypeKind::Double;
  }
  // Past 38 digits, decimal places go: rounding a value is better than losing it.
  const int digits = std::max(integerDigits(left), integerDigits(right));
  const int scale = std::min(std::max(left.scale(), right.scale()), Type::kMaxPrecision - digits);
  return Type::decimal(digits + scale, scale);
}

bool isScalar(const Type& type) {
  return !type.isNested() && !type.is(TypeKind::Unsupported);
}

}  // namespace

std::optional<Type> commonType(const Type& left, const Type& right) {
  if (left == right || right.is(TypeKind::Null)) {
    return left;
  }
  if (left.is(TypeKind::Null)) {
    return right;
  }
  if (!isScalar(left) || !isScalar(right)) {
    return std::nullopt;
  }
  if (left.isBytes() || right.isBytes()) {
    const bool binary = left.is(TypeKind::Binary) || right.is(TypeKind::Binary);
    return binary ? TypeKind::Binary : TypeKind::String;
  }
  if (left.isTemporal() && right.isTemporal()) {
    return Type::dateTime(std::max(left.scale(), right.scale()));
  }
  if (left.isTemporal() || right.isTemporal()) {
    return TypeKind::String;
  }
  return commonNumber(left, right);
}

std::optional<Type> comparisonType(const Type& left, const Type& right) {
  if (!isScalar(left) || !isScalar(right)) {
    return std::nullopt;
  }
  if (!left.is(TypeKind::Null) && !right.is(TypeKind::Null)) {
    if (left.isTemporal() != right.isTemporal()) {
      return Type::dateTime(Type::kMaxDateTimeScale);
    }
    if (left.isBytes() != right.isBytes()) {
      return TypeKind::Double;
    }
  }
  return commonType(left, right);
}

std::optional<Type> numericType(const Type& type) {
  if (!isScalar(type)) {
    return std::nullopt;
  }
  if (type.isNumeric()) {
    return type;
  }
  if (type.isBytes()) {
    return TypeKind::Double;
  }
  return type.isTemporal() ? TypeKind::BigInt : TypeKind::TinyInt;
}

bool meetExactly(const Type& left, const Type& right) {
  return !isExact(left) || !isExact(right) || left.is(TypeKind::LargeInt) ||
         right.is(TypeKind::LargeInt) ||
         std::max(integerDigits(left), integerDigits(right)) +
                 std::max(left.scale(), right.scale()) <=
             Type::kMaxPrecision;
}

Type asDecimal(const Type& type) {
  switch (type.kind()) {
    case TypeKind::Decimal:
      return type;
    case TypeKind::TinyInt:
      return Type::decimal(3, 0);
    case TypeKind::SmallInt:
      return Type::decimal(5, 0);
    case TypeKind::Int:
      return Type::decimal(10, 0);
    case TypeKind::BigInt:
      return Type::decimal(20, 0);
    case TypeKind::LargeInt:
      return Type::decimal(Type::kMaxPrecision, 0);
    default:
      return Type::decimal(1, 0);
  }
}

}  // namespace tarn
