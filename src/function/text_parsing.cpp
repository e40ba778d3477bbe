#include "function/text_parsing.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <fast_float/fast_float.h>

#include "base/names.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

/// A cursor over text without its surrounding white space.
class Text {
 public:
  explicit Text(std::string_view text) {
    constexpr std::string_view kSpace = " \t\n\r\f\v";
    text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
    rest_ = text.substr(0, text.find_last_not_of(kSpace) + 1);
  }

  std::string_view rest() const { return rest_; }
  bool atEnd() const { return rest_.empty(); }

  bool takeAny(std::string_view characters) {
    const bool found = !atEnd() && characters.contains(rest_.front());
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// Takes a sign, if there is one, and tells whether it was a minus.
  bool takeSign() { return !takeAny("+") && takeAny("-"); }

  std::string_view takeDigits() {
    const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
    const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, isDigit));
    rest_.remove_prefix(digits.size());
    return digits;
  }

 private:
  std::string_view rest_;
};

struct Numeral {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;

  static std::optional<Numeral> take(Text& text) {
    Numeral numeral{.negative = text.takeSign(), .whole = text.takeDigits()};
    numeral.fraction = text.takeAny(".") ? text.takeDigits() : "";
    return numeral.whole.empty() && numeral.fraction.empty() ? std::nullopt
                                                             : std::optional(numeral);
  }

  /// Digits are counted from the first written; beyond those written they are zero.
  int digit(int64_t position) const {
    if (position < 0 || position >= std::ssize(whole) + std::ssize(fraction)) {
      return 0;
    }
    return (position < std::ssize(whole) ? whole[position] : fraction[position - whole.size()]) -
           '0';
  }

  /// The integer that the first `count` digits make.
  std::optional<Int128> leading(int64_t count, bool rounded) const {
    const int sign = negative ? -1 : 1;
    // Zeros beyond these either overflow or change nothing.
    const int64_t needed = std::ssize(whole) + std::ssize(fraction) + std::ssize(kPowersOfTen);
    Int128 value = 0;
    for (int64_t position = 0; position < std::min(count, needed); ++position) {
      if (__builtin_mul_overflow(value, 10, &value) ||
          __builtin_add_overflow(value, sign * digit(position), &value)) {
        return std::nullopt;
      }
    }
    if (rounded && digit(count) >= 5 && __builtin_add_overflow(value, sign, &value)) {
      return std::nullopt;
    }
    return value;
  }
};

std::optional<int> toInt(std::string_view digits) {
  int value = 0;
  const bool read = std::from_chars(digits.begin(), digits.end(), value).ec == std::errc();
  return read ? std::optional(value) : std::nullopt;
}

/// Year, month, day, hour, minute and second, as written.
using DateFields = std::array<std::string_view, 6>;

std::optional<DateFields> takeDateFields(Text& text) {
  constexpr std::string_view kPunctuation = "-/.:_\\";
  DateFields fields = {"", "", "", "0", "0", "0"};
  size_t next = 0;
  const auto splitPairs = [&](std::string_view digits) {
    for (; !digits.empty() && next < fields.size(); ++next) {
      fields[next] = digits.substr(0, 2);
      digits.remove_prefix(fields[next].size());
    }
    return digits.empty();
  };

  const std::string_view first = text.takeDigits();
  if (first.size() == 6 || first.size() == 8 || first.size() == 12 || first.size() == 14) {
    fields[next++] = first.substr(0, first.size() == 8 || first.size() == 14 ? 4 : 2);
    splitPairs(first.substr(fields[0].size()));
  } else if (first.size() == 2 || first.size() == 4) {
    for (fields[next++] = first; next < 3 && text.takeAny(kPunctuation); ++next) {
      fields[next] = text.takeDigits();
    }
  }
  if (next == 3 && text.takeAny(" T")) {
    const std::string_view digits = text.takeDigits();
    if (digits.empty() || !splitPairs(digits)) {
      return std::nullopt;
    }
    for (; next < fields.size() && text.takeAny(":"); ++next) {
      fields[next] = text.takeDigits();
    }
  }
  return next < 3 ? std::nullopt : std::optional(fields);
}

}  // namespace

std::optional<Int128> parseInteger(std::string_view text) {
  Text cursor(text);
  const auto numeral = Numeral::take(cursor);
  return numeral && cursor.atEnd() ? numeral->leading(std::ssize(numeral->whole), false)
                                   : std::nullopt;
}

std::optional<Int128> parseDecimal(std::string_view text, int scale) {
  Text cursor(text);
  const auto numeral = Numeral::take(cursor);
  std::optional<int> exponent = 0;
  int sign = 1;
  if (cursor.takeAny("eE")) {
    sign = cursor.takeSign() ? -1 : 1;
    exponent = toInt(cursor.takeDigits());
  }
  if (!numeral || !exponent || !cursor.atEnd()) {
    return std::nullopt;
  }
  return numeral->leading(std::ssize(numeral->whole) + (int64_t{sign} * *exponent) + scale, true);
}

std::optional<double> parseDouble(std::string_view text) {
  text = Text(text).rest();
  double value = 0;
  const auto [end, error] = fast_float::from_chars(
      text.data(), text.data() + text.size(), value,
      fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus);
  const bool read = error != std::errc::invalid_argument && end == text.data() + text.size();
  return read ? std::optional(value) : std::nullopt;
}

std::optional<bool> parseBoolean(std::string_view text) {
  constexpr std::array kWords = {"0", "1", "f", "t", "false", "true", "no", "yes", "off", "on"};
  text = Text(text).rest();
  for (size_t i = 0; i < kWords.size(); ++i) {
    if (equalsIgnoreCase(text, kWords[i])) {
      return i % 2 == 1;
    }
  }
  return std::nullopt;
}

std::optional<int64_t> parseDateTime(std::string_view text) {
  Text cursor(text);
  const auto fields = takeDateFields(cursor);
  const Numeral fraction{.fraction = cursor.takeAny(".") ? cursor.takeDigits() : ""};
  if (!fields || !cursor.atEnd()) {
    return std::nullopt;
  }
  constexpr std::array kLargest = {9999, 12, 31, 23, 59, 59};
  std::array<int, kLargest.size()> numbers{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = toInt((*fields)[i]).value_or(INT32_MAX);
    if (numbers[i] > kLargest[i]) {
      return std::nullopt;
    }
  }
  auto [year, month, day, hour, minute, second] = numbers;
  if ((*fields)[0].size() == 2) {
    year += year < 70 ? 2000 : 1900;
  }
  const auto date = std::chrono::year(year) / month / day;
  const int64_t micros = (toDays(date) * kMicrosPerDay) + (hour * kMicrosPerHour) +
                         (minute * kMicrosPerMinute) + (second * kMicrosPerSecond) +
                         static_cast<int64_t>(fraction.leading(6, true).value_or(0));
  return date.ok() && micros <= kMaxDateTime ? std::optional(micros) : std::nullopt;
}

std::optional<int64_t> parseTime(std::string_view text) {
  Text cursor(text);
  const bool negative = cursor.takeSign();
  const std::optional<int> first = toInt(cursor.takeDigits());
  std::array<std::optional<int>, 3> fields = {first, 0, 0};
  if (cursor.takeAny(":")) {
    fields[1] = toInt(cursor.takeDigits());
    fields[2] = cursor.takeAny(":") ? toInt(cursor.takeDigits()) : 0;
  } else if (first) {
    fields = {*first / 10'000, *first / 100 % 100, *first % 100};
  }
  const Numeral fraction{.fraction = cursor.takeAny(".") ? cursor.takeDigits() : ""};
  const auto [hours, minutes, seconds] = fields;
  if (!cursor.atEnd() || !hours || !minutes || !seconds) {
    return parseDateTime(text).transform(timeOfDay);
  }
  if (*hours > kMaxTime / kMicrosPerHour || *minutes > 59 || *seconds > 59) {
    return std::nullopt;
  }
  const int64_t micros = (*hours * kMicrosPerHour) + (*minutes * kMicrosPerMinute) +
                         (*seconds * kMicrosPerSecond) +
                         static_cast<int64_t>(fraction.leading(6, true).value_or(0));
  return micros > kMaxTime ? std::nullopt : std::optional(negative ? -micros : micros);
}

}  // namespace tarn
