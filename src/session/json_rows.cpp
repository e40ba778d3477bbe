#include "session/json_rows.h"

#include <iterator>
#include <span>

#include <fmt/ranges.h>
#include <simdutf.h>

#include "base/error.h"
#include "function/cast.h"
#include "vector/value_text.h"

namespace tarn {

void appendJsonString(std::string_view text, std::string& out) {
  if (!simdutf::validate_utf8(text.data(), text.size())) {
    throwData("JSON cannot hold text that is not UTF-8. Select hex() of it");
  }
  out += '"';
  for (const char byte : text) {
    if (static_cast<uint8_t>(byte) < ' ') {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(byte));
      continue;
    }
    if (byte == '"' || byte == '\\') {
      out += '\\';
    }
    out += byte;
  }
  out += '"';
}

JsonRows::JsonRows(const Batch& batch, JsonValues values)
    : columns_(batch.columns), values_(values) {
  for (ColumnPtr& column : columns_) {
    if (values == JsonValues::Typed && column->type().isNested() &&
        canCast(column->type(), TypeKind::Json)) {
      column = castColumn(column, TypeKind::Json);
    }
  }
}

void JsonRows::appendValue(size_t row, size_t column, std::string& out) {
  const Column& values = *columns_[column];
  if (values.isNull(row)) {
    out += "null";
    return;
  }
  text_.clear();
  appendText(values, row, text_);
  const Type& type = values.type();
  const bool isTyped = values_ == JsonValues::Typed;
  // Only NaN and the infinities do not end in a digit.
  const bool isNumber = type.isNumeric() && text_.back() >= '0' && text_.back() <= '9';
  if (type.is(TypeKind::Binary)) {
    fmt::format_to(std::back_inserter(out), R"("{:02x}")",
                   fmt::join(std::as_bytes(std::span(text_)), ""));
  } else if (isTyped && (isNumber || type.is(TypeKind::Json))) {
    out += text_;
  } else if (isTyped && type.is(TypeKind::Boolean)) {
    out += text_ == "1" ? "true" : "false";
  } else {
    appendJsonString(text_, out);
  }
}

}  // namespace tarn
