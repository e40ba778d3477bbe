#include "function/coercion.h"

#include <algorithm>
#include <limits>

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
  return !type.isNested() && !type.isOpaque() && !type.is(TypeKind::Unsupported);
}

/// Two nested types of one shape, whose parts meet by the given rule.
std::optional<Type> meetParts(const Type& left, const Type& right,
                              std::optional<Type> (*meet)(const Type&, const Type&)) {
  if (!left.isNested() || left.kind() != right.kind() ||
      left.children().size() != right.children().size()) {
    return std::nullopt;
  }
  std::vector<Field> parts(left.children().begin(), left.children().end());
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<Type> part = meet(parts[i].type, right.children()[i].type);
    if (!part) {
      return std::nullopt;
    }
    parts[i].type = *part;
  }
  if (left.is(TypeKind::Struct)) {
    return Type::structOf(std::move(parts));
  }
  return left.is(TypeKind::Map) ? Type::map(parts[0].type, parts[1].type)
                                : Type::array(parts[0].type);
}

bool isOnClock(const Type& type) {
  return type.isTemporal() || type.is(TypeKind::Time);
}

/// The type as which text or JSON is compared with a number, a date or a time.
Type typeToReadText(const Type& other) {
  constexpr int kTextPlaces = 6;
  if (isOnClock(other)) {
    return other.isTemporal() ? Type::dateTime(Type::kMaxDateTimeScale)
                              : Type::time(Type::kMaxDateTimeScale);
  }
  // A DOUBLE would take neighbouring long ids for equal.
  if (!isExact(other) || other.is(TypeKind::LargeInt) ||
      asDecimal(other).precision() <= std::numeric_limits<double>::digits10) {
    return TypeKind::Double;
  }
  const int room = Type::kMaxPrecision - integerDigits(other);
  return Type::decimal(Type::kMaxPrecision, std::min(std::max(other.scale(), kTextPlaces), room));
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
    return meetParts(left, right, commonType);
  }
  if (left.isBytes() || right.isBytes()) {
    const bool binary = left.is(TypeKind::Binary) || right.is(TypeKind::Binary);
    return binary ? TypeKind::Binary : TypeKind::String;
  }
  if (left.isTemporal() && right.isTemporal()) {
    return Type::dateTime(std::max(left.scale(), right.scale()));
  }
  if (left.is(TypeKind::Time) && right.is(TypeKind::Time)) {
    return Type::time(std::max(left.scale(), right.scale()));
  }
  if (isOnClock(left) || isOnClock(right)) {
    return TypeKind::String;
  }
  return commonNumber(left, right);
}

std::optional<Type> comparisonType(const Type& left, const Type& right) {
  const auto either = [&](TypeKind kind) { return left.is(kind) || right.is(kind); };
  const Type& stronger = left.isBytes() ? right : left;
  if (left.isBytes() != right.isBytes() && isScalar(left) && isScalar(right) &&
      !either(TypeKind::Null)) {
    return typeToReadText(stronger);
  }
  if (either(TypeKind::Json) && either(TypeKind::String)) {
    return TypeKind::String;
  }
  if (!left.isComparable() || !right.isComparable()) {
    return std::nullopt;
  }
  if (either(TypeKind::Null)) {
    return commonType(left, right);
  }
  if (left.isNested() || right.isNested()) {
    return meetParts(left, right, comparisonType);
  }
  if (either(TypeKind::Time) && left.kind() != right.kind()) {
    const bool withDate = left.isTemporal() || right.isTemporal();
    return withDate ? std::nullopt : std::optional(Type::time(Type::kMaxDateTimeScale));
  }
  if (left.isTemporal() != right.isTemporal()) {
    return Type::dateTime(Type::kMaxDateTimeScale);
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
  return isOnClock(type) ? TypeKind::BigInt : TypeKind::TinyInt;
}

Type sumType(const Type& type) {
  if (type.is(TypeKind::Decimal)) {
    return Type::decimal(Type::kMaxPrecision, type.scale());
  }
  return type.isFloating() ? TypeKind::Double : std::max(type.kind(), TypeKind::BigInt);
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
