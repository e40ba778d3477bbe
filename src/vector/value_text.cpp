#include "vector/value_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <ranges>

#include <fmt/compile.h>

#include "vector/calendar.h"
#include "vector/dispatch.h"

namespace tarn {
namespace {

void appendNumber(auto number, std::string& out) {
  // The longest is a LARGEINT with its sign.
  std::array<char, Type::kMaxPrecision + 2> buffer{};
  out += std::string_view(buffer.data(), fmt::format_to(buffer.data(), FMT_COMPILE("{}"), number));
}

void appendDecimal(Int128 stored, int scale, std::string& out) {
  if (stored < 0) {
    out += '-';
  }
  std::array<char, Type::kMaxPrecision + 1> buffer{};
  const auto size = magnitude(stored);
  // Dividing in 128 bits is several times slower.
  const char* end = size <= UINT64_MAX ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"),
                                                        static_cast<uint64_t>(size))
                                       : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), size);
  const std::string_view digits(buffer.data(), end);
  const size_t fraction = std::min<size_t>(scale, digits.size());
  out += fraction == digits.size() ? "0" : digits.substr(0, digits.size() - fraction);
  if (scale > 0) {
    out += '.';
    out.append(scale - fraction, '0').append(digits.substr(digits.size() - fraction));
  }
}

/// Writes a number's last digits, with leading zeros.
void writeDigits(uint64_t number, std::span<char> digits) {
  for (char& digit : std::views::reverse(digits)) {
    digit = static_cast<char>('0' + (number % 10));
    number /= 10;
  }
}

void appendDate(int32_t days, std::string& out) {
  const auto date = toCivil(days);
  auto text = std::to_array("YYYY-MM-DD");
  writeDigits(static_cast<int>(date.year()), {&text[0], 4});
  writeDigits(static_cast<unsigned>(date.month()), {&text[5], 2});
  writeDigits(static_cast<unsigned>(date.day()), {&text[8], 2});
  out.append(text.data(), text.size() - 1);
}

void appendTime(int64_t micros, int scale, std::string& out) {
  const int64_t time = std::abs(micros);
  auto text = std::to_array("hhh:mm:ss.ffffff");
  writeDigits(time / kMicrosPerHour, {&text[0], 3});
  writeDigits(time / kMicrosPerMinute % 60, {&text[4], 2});
  writeDigits(time / kMicrosPerSecond % 60, {&text[7], 2});
  writeDigits(time % kMicrosPerSecond, {&text[10], 6});
  if (micros < 0) {
    out += '-';
  }
  out += std::string_view(&text[text[0] == '0' ? 1 : 0], &text[scale > 0 ? 10 + scale : 9]);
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
      appendNumber(value, out);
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
    appendNumber(+value, out);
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
