#include "vector/value_text.h"

#include <cmath>
#include <concepts>
#include <iterator>

#include <fmt/compile.h>

#include "vector/calendar.h"
#include "vector/dispatch.h"

namespace tarn {
namespace {

void appendDecimal(Int128 stored, int scale, std::string& out) {
  if (stored < 0) {
    out += '-';
  }
  fmt::format_to(std::back_inserter(out), "{:0{}}", magnitude(stored), scale + 1);
  if (scale > 0) {
    out.insert(out.size() - scale, 1, '.');
  }
}

void appendDate(int32_t days, std::string& out) {
  const auto date = toCivil(days);
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:04}-{:02}-{:02}"),
                 static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                 static_cast<unsigned>(date.day()));
}

void appendTime(int64_t micros, int scale, std::string& out) {
  if (micros < 0) {
    out += '-';
  }
  const int64_t time = std::abs(micros);
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:02}:{:02}:{:02}"), time / kMicrosPerHour,
                 time / kMicrosPerMinute % 60, time / kMicrosPerSecond % 60);
  if (scale > 0) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE(".{:06}"), time % kMicrosPerSecond);
    out.resize(out.size() - (Type::kMaxDateTimeScale - scale));
  }
}

template <typename T>
void appendScalar(const Type& type, const T& value, std::string& out) {
  if constexpr (std::same_as<T, StringView>) {
    out += type.isOpaque() ? "NULL" : value.view();
  } else if constexpr (std::floating_point<T>) {
    if (std::isnan(value)) {
      out += "NaN";
    } else if (std::isinf(value)) {
      out += value < 0 ? "-Infinity" : "Infinity";
    } else {
      fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), value);
    }
  } else if (type.is(TypeKind::Decimal)) {
    appendDecimal(value, type.scale(), out);
  } else if (type.is(TypeKind::Date)) {
    appendDate(static_cast<int32_t>(value), out);
  } else if (type.is(TypeKind::DateTime)) {
    appendDate(dayOf(static_cast<int64_t>(value)), out);
    out += ' ';
    appendTime(timeOfDay(static_cast<int64_t>(value)), type.scale(), out);
  } else if (type.is(TypeKind::Time)) {
    appendTime(static_cast<int64_t>(value), type.scale(), out);
  } else {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), +value);
  }
}

/// Inside a nested value, NULL is in lower case, and text and dates are quoted.
void appendItem(const Column& column, size_t row, std::string& out) {
  const Type& type = column.type();
  if (column.isNull(row) || type.isOpaque()) {
    out += "null";
    return;
  }
  const char* quote = type.isString() || type.isTemporal() || type.is(TypeKind::Time) ? "\"" : "";
  out += quote;
  appendText(column, row, out);
  out += quote;
}

void appendStruct(const Column& column, size_t row, std::string& out) {
  out += '{';
  for (size_t i = 0; i < column.children().size(); ++i) {
    out += fmt::format("{}\"{}\":", i == 0 ? "" : ", ", column.type().children()[i].name);
    appendItem(*column.children()[i], row, out);
  }
  out += '}';
}

void appendCollection(const Column& column, size_t row, std::string& out) {
  const bool isMap = column.type().is(TypeKind::Map);
  out += isMap ? '{' : '[';
  for (size_t item = column.offsets()[row]; item < column.offsets()[row + 1]; ++item) {
    out += item == column.offsets()[row] ? "" : ", ";
    appendItem(*column.children()[0], item, out);
    if (isMap) {
      out += ':';
      appendItem(*column.children()[1], item, out);
    }
  }
  out += isMap ? '}' : ']';
}

}  // namespace

void appendText(const Column& column, size_t row, std::string& out) {
  if (column.isNull(row)) {
    out += "NULL";
  } else if (!column.isFlat()) {
    appendText(*column.base(), column.isConstant() ? 0 : column.indices()[row], out);
  } else if (column.type().is(TypeKind::Struct)) {
    appendStruct(column, row, out);
  } else if (column.type().isNested()) {
    appendCollection(column, row, out);
  } else {
    dispatchScalar(column.physical(),
                   [&]<typename T> { appendScalar(column.type(), column.values<T>()[row], out); });
  }
}

}  // namespace tarn
