#include "session/json_rows.h"

#include <iterator>
#include <span>

#include <fmt/ranges.h>
#include <simdutf.h>

#include "base/error.h"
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

void JsonRows::append(const Column& values, size_t row, JsonValues form, std::string& out) {
  if (values.isNull(row) || values.type().isOpaque()) {
    out += "null";
  } else if (form == JsonValues::Typed && values.type().isNested()) {
    appendNested(values, row, out);
  } else {
    appendScalar(values, row, form, out);
  }
}

void JsonRows::appendNested(const Column& values, size_t row, std::string& out) {
  if (!values.isFlat()) {
    return appendNested(*values.base(), values.isConstant() ? 0 : values.indices()[row], out);
  }
  const Type& type = values.type();
  const std::span<const ColumnPtr> children = values.children();
  const bool isStruct = type.is(TypeKind::Struct);
  const size_t first = isStruct ? 0 : values.offsets()[row];
  const size_t end = isStruct ? children.size() : values.offsets()[row + 1];
  out += type.is(TypeKind::Array) ? '[' : '{';
  for (size_t part = first; part < end; ++part) {
    out += part == first ? "" : ",";
    if (isStruct) {
      appendJsonString(type.children()[part].name, out);
      out += ':';
    } else if (type.is(TypeKind::Map)) {
      children[0]->isNull(part) ? appendJsonString("null", out)
                                : appendScalar(*children[0], part, JsonValues::Text, out);
      out += ':';
    }
    append(*(isStruct ? children[part] : children.back()), isStruct ? row : part, JsonValues::Typed,
           out);
  }
  out += type.is(TypeKind::Array) ? ']' : '}';
}

void JsonRows::appendScalar(const Column& values, size_t row, JsonValues form, std::string& out) {
  text_.clear();
  appendText(values, row, text_);
  const Type& type = values.type();
  const bool isTyped = form == JsonValues::Typed;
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
