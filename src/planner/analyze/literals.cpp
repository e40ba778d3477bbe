#include "planner/analyze/literals.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/error.h"
#include "base/names.h"

namespace tarn::planner {
namespace {

/// NULL if the text is not such a value.
Value parse(const std::string& text, const Type& type) {
  return makeCast(makeLiteral(Value::string(text)), type)->value;
}

Value parseOrThrow(const std::string& text, const Type& type) {
  Value value = parse(text, type);
  if (value.isNull()) {
    throwUser(ErrorCode::WrongValue, "Incorrect {} value: '{}'", toUpperAscii(type.toString()),
              text);
  }
  return value;
}

template <typename T>
bool fits(Int128 number) {
  return number >= std::numeric_limits<T>::min() && number <= std::numeric_limits<T>::max();
}

Value integerValue(const std::string& text) {
  Value wide = parse(text, TypeKind::LargeInt);
  if (wide.isNull()) {
    return parseOrThrow(text, TypeKind::Double);
  }
  const Int128 number = wide.asInteger();
  if (fits<int16_t>(number)) {
    return Value::integer(fits<int8_t>(number) ? TypeKind::TinyInt : TypeKind::SmallInt, number);
  }
  if (fits<int64_t>(number)) {
    return Value::integer(fits<int32_t>(number) ? TypeKind::Int : TypeKind::BigInt, number);
  }
  return wide;
}

Value decimalValue(const std::string& text) {
  const size_t point = text.find('.');
  const size_t scale = text.size() - point - 1;
  const size_t precision = std::max<size_t>(point - text.find_first_not_of("-0") + scale, 1);
  if (precision > Type::kMaxPrecision) {
    return parseOrThrow(text, TypeKind::Double);
  }
  return parseOrThrow(text, Type::decimal(static_cast<int>(precision), static_cast<int>(scale)));
}

Value timestampValue(const std::string& text) {
  const size_t point = text.find('.');
  const size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
  const size_t digits = point == std::string::npos ? 0 : end - point - 1;
  return parseOrThrow(
      text, Type::dateTime(static_cast<int>(std::min<size_t>(digits, Type::kMaxDateTimeScale))));
}

Value binaryValue(std::string_view digits) {
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    const std::string_view pair = digits.substr(i, 2);
    uint8_t byte = 0;
    if (std::from_chars(pair.begin(), pair.end(), byte, 16).ptr - pair.begin() != 2) {
      throwUser(ErrorCode::WrongValue, "X'{}' is not made of pairs of hexadecimal digits", digits);
    }
    bytes += static_cast<char>(byte);
  }
  return Value::bytes(TypeKind::Binary, std::move(bytes));
}

Value valueOf(const ast::Literal& literal) {
  switch (literal.kind) {
    case ast::LiteralKind::Null:
      return {};
    case ast::LiteralKind::Boolean:
      return Value::boolean(literal.text == "true");
    case ast::LiteralKind::Integer:
      return integerValue(literal.text);
    case ast::LiteralKind::Decimal:
      return decimalValue(literal.text);
    case ast::LiteralKind::Double:
      return parseOrThrow(literal.text, TypeKind::Double);
    case ast::LiteralKind::String:
      return Value::string(literal.text);
    case ast::LiteralKind::Binary:
      return binaryValue(literal.text);
    case ast::LiteralKind::Date:
      return parseOrThrow(literal.text, TypeKind::Date);
    case ast::LiteralKind::Timestamp:
      return timestampValue(literal.text);
  }
  throwInternal("a literal has an unknown kind");
}

}  // namespace

ExprPtr bindLiteral(const ast::Literal& literal) {
  return makeLiteral(valueOf(literal));
}

}  // namespace tarn::planner
