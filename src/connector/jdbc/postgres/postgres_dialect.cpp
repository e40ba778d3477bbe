#include "connector/jdbc/postgres/postgres_dialect.h"

#include <algorithm>
#include <ranges>

#include "connector/jdbc/literal_text.h"
#include "format/value_bytes.h"
#include "vector/reshape.h"
#include "vector/value_text.h"

namespace tarn::jdbc::postgres {
namespace {

/// What the input function of the value's type takes.
std::string inputText(const Value& value) {
  switch (value.type().kind()) {
    case TypeKind::Binary:
      return "\\x" + hexOf(value.asBytes());
    case TypeKind::Array: {
      std::string text = "{";
      for (const Value& element : value.asNested()) {
        const bool isBare = element.isNull() || element.type().isNested();
        const std::string item = element.isNull() ? "NULL" : inputText(element);
        text += text.size() > 1 ? "," : "";
        text += isBare ? item : '"' + withBackslashes(item, '"') + '"';
      }
      return text + '}';
    }
    default:
      return value.toString();
  }
}

/// It means the same whatever `standard_conforming_strings` is.
std::string textLiteral(std::string_view text) {
  return text.contains('\\') ? "E" + enclose(withBackslashes(text, '\\'), '\'')
                             : enclose(text, '\'');
}

/// As PostgreSQL prints one. It reads other spellings too, which Tarn's text would not equal.
bool isUuid(std::string_view text) {
  const auto suits = [&](size_t position) {
    const bool isHyphen = position == 8 || position == 13 || position == 18 || position == 23;
    return std::string_view(isHyphen ? "-" : "0123456789abcdef").contains(text[position]);
  };
  return text.size() == kUuidTextSize &&
         std::ranges::all_of(std::views::iota(0UZ, text.size()), suits);
}

}  // namespace

std::optional<std::string> PostgresDialect::literal(const Value& value,
                                                    const RemoteColumn& column) const {
  const Type& type = value.type();
  if (type.is(TypeKind::Boolean)) {
    return value.asInteger() != 0 ? "TRUE" : "FALSE";
  }
  if (type.isNumeric() && !type.isFloating()) {
    return value.toString();
  }
  if (isInYearZero(value) || (type.is(TypeKind::String) && !canHold(column, value.asBytes())) ||
      (column.remoteType == "uuid" && !isUuid(value.asBytes()))) {
    return std::nullopt;
  }
  return textLiteral(inputText(value));
}

std::optional<std::string> PostgresDialect::limited(std::string_view select, uint64_t rows) const {
  return fmt::format("{} LIMIT {}", select, rows);
}

std::string withBackslashes(std::string_view text, char quote) {
  std::string result;
  for (const char byte : text) {
    result.append(byte == '\\' || byte == quote ? 1 : 0, '\\') += byte;
  }
  return result;
}

void appendLiteral(const Column& values, size_t row, std::string& sql) {
  std::string text;
  if (values.type().isNested() || values.type().is(TypeKind::Binary)) {
    text = inputText(values.valueAt(row));
  } else {
    appendText(values, row, text);
  }
  if (text.contains('\0')) {
    throwUser(ErrorCode::IncorrectValue, "PostgreSQL's text cannot hold a zero byte");
  }
  sql += textLiteral(text);
}

}  // namespace tarn::jdbc::postgres
