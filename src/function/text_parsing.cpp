#include "function/text_parsing.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>

#include <fast_float/fast_float.h>

#include "base/names.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isSpace(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

/// A cursor over text without its surrounding white space.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {
    while (!atEnd() && isSpace(rest_.back())) {
      rest_.remove_suffix(1);
    }
    takeWhile(isSpace);
  }

  std::string_view rest() const { return rest_; }
  bool atEnd() const { return rest_.empty(); }

  bool take(char letter) {
    const bool found = rest_.starts_with(letter);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// Takes a sign, if there is one, and tells whether it was a minus.
  bool takeSign() { return !take('+') && take('-'); }

  /// Takes a character that is no letter or digit, if a digit follows it.
  bool takeSeparator() {
    return rest_.size() >= 2 && std::isalnum(static_cast<uint8_t>(rest_[0])) == 0 &&
           isDigit(rest_[1]) && take(rest_[0]);
  }

  std::string_view takeDigits() { return takeWhile(isDigit); }

  template <typename Test>
  std::string_view takeWhile(Test test) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, test));
    rest_.remove_prefix(taken.size());
    return taken;
  }

 private:
  std::string_view rest_;
};

struct Numeral {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;

  static std::optional<Numeral> take(TextCursor& text) {
    Numeral numeral{.negative = text.takeSign(), .whole = text.takeDigits()};
    numeral.fraction = text.take('.') ? text.takeDigits() : "";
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
    // The first digits cannot overflow, and need only 64 bits.
    int64_t position = 0;
    int64_t first = 0;
    for (; position < std::min<int64_t>(count, std::numeric_limits<int64_t>::digits10);
         ++position) {
      first = (first * 10) + digit(position);
    }
    Int128 value = sign * first;
    for (; position < std::min(count, needed); ++position) {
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
class DateFields {
 public:
  static constexpr size_t kDateFields = 3;
  static constexpr size_t kAllFields = 6;

  /// Returns whether there was a date, and nothing malformed.
  bool take(TextCursor& text) {
    const std::string_view first = text.takeDigits();
    const bool hasCentury = first.size() == 4 || first.size() == 8 || first.size() == 14;
    if (!hasCentury && first.size() != 2 && first.size() != 6 && first.size() != 12) {
      return false;
    }
    add(first.substr(0, hasCentury ? 4 : 2));
    values_[0] += hasCentury ? 0 : (values_[0] < 70 ? 2000 : 1900);
    addPairs(first.substr(hasCentury ? 4 : 2));
    if (!takeSeparated(text, kDateFields) || count_ < kDateFields) {
      return false;
    }
    if (count_ > kDateFields || !(text.take(' ') || text.take('T'))) {
      return true;
    }
    const std::string_view digits = text.takeDigits();
    return !digits.empty() && addPairs(digits) &&
           (digits.size() > 2 || takeSeparated(text, kAllFields));
  }

  size_t count() const { return count_; }
  const std::array<int, kAllFields>& values() const { return values_; }

 private:
  void add(std::string_view digits) {
    for (const char digit : digits) {
      values_[count_] = (values_[count_] * 10) + (digit - '0');
    }
    ++count_;
  }

  bool addPairs(std::string_view digits) {
    for (; !digits.empty() && count_ < kAllFields;
         digits.remove_prefix(std::min<size_t>(digits.size(), 2))) {
      add(digits.substr(0, 2));
    }
    return digits.empty();
  }

  bool takeSeparated(TextCursor& text, size_t end) {
    // After an hour or a minute, a sign begins an offset.
    const auto atOffset = [&] {
      return count_ > kDateFields && text.rest().find_first_of("+-") == 0;
    };
    while (count_ < end && !atOffset() && text.takeSeparator()) {
      const std::string_view digits = text.takeDigits();
      if (digits.size() > 2) {
        return false;
      }
      add(digits);
    }
    return true;
  }

  std::array<int, kAllFields> values_{};
  size_t count_ = 0;
};

}  // namespace

std::optional<Int128> parseInteger(std::string_view text) {
  TextCursor cursor(text);
  const auto numeral = Numeral::take(cursor);
  return numeral && cursor.atEnd() ? numeral->leading(std::ssize(numeral->whole), false)
                                   : std::nullopt;
}

std::optional<Int128> parseDecimal(std::string_view text, int scale) {
  TextCursor cursor(text);
  const auto numeral = Numeral::take(cursor);
  std::optional<int> exponent = 0;
  int sign = 1;
  if (cursor.take('e') || cursor.take('E')) {
    sign = cursor.takeSign() ? -1 : 1;
    exponent = toInt(cursor.takeDigits());
  }
  if (!numeral || !exponent || !cursor.atEnd()) {
    return std::nullopt;
  }
  return numeral->leading(std::ssize(numeral->whole) + (int64_t{sign} * *exponent) + scale, true);
}

std::optional<double> parseDouble(std::string_view text) {
  text = TextCursor(text).rest();
  double value = 0;
  const auto [end, error] = fast_float::from_chars(
      text.data(), text.data() + text.size(), value,
      fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus);
  const bool read = error != std::errc::invalid_argument && end == text.data() + text.size();
  return read ? std::optional(value) : std::nullopt;
}

std::optional<bool> parseBoolean(std::string_view text) {
  constexpr std::array kWords = {"0", "1", "f", "t", "false", "true", "no", "yes", "off", "on"};
  text = TextCursor(text).rest();
  for (size_t i = 0; i < kWords.size(); ++i) {
    if (equalsIgnoreCase(text, kWords[i])) {
      return i % 2 == 1;
    }
  }
  return std::nullopt;
}

std::optional<WrittenTime> parseWrittenTime(std::string_view text) {
  TextCursor cursor(text);
  DateFields fields;
  if (!fields.take(cursor)) {
    return std::nullopt;
  }
  const bool hasTime = fields.count() > DateFields::kDateFields;
  const Numeral fraction{.fraction = cursor.take('.') ? cursor.takeDigits() : ""};
  cursor.takeWhile(isSpace);
  const auto [year, month, day, hour, minute, second] = fields.values();
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok() || hour > 23 || minute > 59 || second > 59 || (!hasTime && !cursor.atEnd())) {
    return std::nullopt;
  }
  const int32_t days = toDays(date);
  const int64_t seconds = (((hour * 60) + minute) * 60) + second;
  const Int128 rest = fraction.fraction.empty() ? 0 : fraction.leading(6, true).value_or(0);
  return WrittenTime{
      .days = days,
      .micros = (days * kMicrosPerDay) + (seconds * kMicrosPerSecond) + static_cast<int64_t>(rest),
      .places = hasTime ? std::optional(fraction.fraction.size()) : std::nullopt,
      .zone = cursor.rest()};
}

std::optional<int64_t> parseDateTime(std::string_view text) {
  const std::optional<WrittenTime> time = parseWrittenTime(text);
  return time && time->zone.empty() && time->micros <= kMaxDateTime ? std::optional(time->micros)
                                                                    : std::nullopt;
}

std::optional<int64_t> parseTime(std::string_view text) {
  TextCursor cursor(text);
  const bool negative = cursor.takeSign();
  const std::optional<int> first = toInt(cursor.takeDigits());
  std::array<std::optional<int>, 3> fields = {first, 0, 0};
  if (cursor.take(':')) {
    fields[1] = toInt(cursor.takeDigits());
    fields[2] = cursor.take(':') ? toInt(cursor.takeDigits()) : 0;
  } else if (first) {
    fields = {*first / 10'000, *first / 100 % 100, *first % 100};
  }
  const Numeral fraction{.fraction = cursor.take('.') ? cursor.takeDigits() : ""};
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
