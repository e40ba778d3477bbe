#include "format/hive/scalar_cells.h"

#include <charconv>
#include <utility>

#include <simdutf.h>

#include "format/text/notation.h"
#include "format/text/text_block.h"
#include "function/decimal.h"
#include "function/text_parsing.h"
#include "vector/calendar.h"
#include "vector/dispatch.h"

namespace tarn::hive {
namespace {

using text::Cell;

constexpr std::string_view kDigits = "0123456789";
constexpr size_t kYearDigits = 4;

/// `read(cell)` gives an optional.
template <typename T>
ColumnPtr fill(std::span<const Cell> cells, const Type& type, auto read,
               const StringArena& arena = {}) {
  const Buffer values = Buffer::zeroed<T>(cells.size());
  Buffer validity = bits::generate(cells.size(), [&](size_t row) {
    const auto value = text::isNull(cells[row]) ? std::nullopt : read(cells[row]);
    if (value) {
      values.as<T>()[row] = static_cast<T>(*value);
    }
    return value.has_value();
  });
  return Column::flat(type, cells.size(), values, std::move(validity),
                      type.isBytes() ? arena.owners() : nullptr);
}

/// Even a blank spoils one.
bool isWrittenAsNumber(Cell cell) {
  return cell.find_first_not_of("+-.0123456789eE") == Cell::npos;
}

/// A fraction is dropped.
std::optional<Int128> readInteger(Cell cell) {
  int64_t number = 0;
  const auto [end, fault] = std::from_chars(cell.begin(), cell.end(), number);
  if (fault == std::errc() && end == cell.end()) [[likely]] {
    return number;
  }
  return isWrittenAsNumber(cell) ? parseInteger(cell) : std::nullopt;
}

std::optional<Int128> readDecimal(Cell cell, int scale) {
  return isWrittenAsNumber(cell) ? parseDecimal(cell, scale) : std::nullopt;
}

/// As Java reads one, which may end in the letter of its type.
template <typename T>
std::optional<T> readFloating(Cell cell) {
  cell = text::trimBlanks(cell);
  const Cell magnitude = cell.substr(cell.starts_with('+') || cell.starts_with('-') ? 1 : 0);
  if (magnitude != "NaN" && magnitude != "Infinity") {
    cell.remove_suffix(!cell.empty() && Cell("dDfF").contains(cell.back()) ? 1 : 0);
    if (!isWrittenAsNumber(cell)) {
      return std::nullopt;
    }
  }
  // Rounding to a DOUBLE first could end on another FLOAT.
  T number = 0;
  const auto [end, fault] = std::from_chars(cell.begin(), cell.end(), number);
  return fault == std::errc() && end == cell.end() ? number : std::optional<T>(parseDouble(cell));
}

/// Year-month-day, and any time. Digits past the microsecond are dropped.
std::optional<WrittenTime> readTime(Cell cell) {
  cell = text::trimBlanks(cell);
  if (const size_t point = cell.find('.');
      point != Cell::npos && cell.find_first_not_of(kDigits, point + 1) == Cell::npos) {
    cell = cell.substr(0, point + 1 + Type::kMaxDateTimeScale);
  }
  const bool beginsWithYear =
      cell.find_first_not_of(kDigits) == kYearDigits && cell[kYearDigits] == '-';
  const std::optional<WrittenTime> time = beginsWithYear ? parseWrittenTime(cell) : std::nullopt;
  return time && time->zone.empty() ? time : std::nullopt;
}

/// Bytes are written in Base64. What is not in it is taken as it is.
StringView storeBinary(Cell cell, StringArena& arena) {
  std::string bytes(simdutf::maximal_binary_length_from_base64(cell.data(), cell.size()), '\0');
  const simdutf::result decoded = simdutf::base64_to_binary(cell.data(), cell.size(), bytes.data(),
                                                            simdutf::base64_default_or_url);
  return arena.store(decoded.error == simdutf::SUCCESS ? Cell(bytes.data(), decoded.count) : cell);
}

ColumnPtr readBytes(std::span<const Cell> cells, const Type& type) {
  StringArena arena;
  const auto read = [&](Cell cell) {
    if (type.is(TypeKind::Binary)) {
      return std::optional(storeBinary(cell, arena));
    }
    if (!text::isUtf8(cell)) {
      throwData("it holds text that is not UTF-8. Set its table's 'serialization.encoding'");
    }
    return std::optional(arena.store(cell));
  };
  return fill<StringView>(cells, type, read, arena);
}

ColumnPtr readExact(std::span<const Cell> cells, const Type& type) {
  const ExactRange range(type);
  const auto read = [&](Cell cell) {
    const auto number = type.isInteger() ? readInteger(cell) : readDecimal(cell, type.scale());
    return number && range.holds(*number) ? number : std::nullopt;
  };
  return dispatchInteger(type.physical(), [&]<typename T> { return fill<T>(cells, type, read); });
}

}  // namespace

ColumnPtr readScalars(std::span<const Cell> cells, const Type& type) {
  switch (type.kind()) {
    case TypeKind::Null:
      return fill<int8_t>(cells, type, [](Cell /*cell*/) { return std::optional<bool>(); });
    case TypeKind::Boolean:
      return fill<int8_t>(cells, type, text::readTruth);
    case TypeKind::Float:
      return fill<float>(cells, type, readFloating<float>);
    case TypeKind::Double:
      return fill<double>(cells, type, readFloating<double>);
    case TypeKind::Date:
      return fill<int32_t>(cells, type, [](Cell cell) {
        return readTime(cell).transform([](const WrittenTime& time) { return time.days; });
      });
    case TypeKind::DateTime:
      return fill<int64_t>(cells, type, [](Cell cell) {
        return readTime(cell).transform([](const WrittenTime& time) { return time.micros; });
      });
    case TypeKind::String:
    case TypeKind::Binary:
      return readBytes(cells, type);
    default:
      return readExact(cells, type);
  }
}

ColumnPtr withoutPadding(const Column& texts) {
  const Buffer views = Buffer::allocate<StringView>(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    const std::string_view text = texts.values<StringView>()[row].view();
    views.as<StringView>()[row] = StringView(text.substr(0, text.find_last_not_of(' ') + 1));
  }
  return Column::flat(texts.type(), texts.size(), views, texts.validity(), texts.strings());
}

}  // namespace tarn::hive
