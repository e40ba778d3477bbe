// Writing and reading dates by MySQL's formats, such as '%Y-%m-%d %H:%i:%s'.
#include <algorithm>
#include <cctype>

#include "base/names.h"
#include "function/families.h"
#include "function/temporal.h"

namespace tarn::functions {
namespace {

/// Doris also takes these three in Java's notation.
Text inMysqlNotation(Text format) {
  if (format == "yyyy-MM-dd HH:mm:ss") {
    return "%Y-%m-%d %H:%i:%s";
  }
  if (format == "yyyy-MM-dd") {
    return "%Y-%m-%d";
  }
  return format == "yyyyMMdd" ? "%Y%m%d" : format;
}

/// The format that %T or %r stands for; empty for any other letter.
Text expansionOf(char letter) {
  if (letter == 'T') {
    return "%H:%i:%s";
  }
  return letter == 'r' ? "%I:%i:%s %p" : "";
}

void appendNumber(std::string& out, int64_t number, size_t width) {
  const fmt::format_int digits(number);
  out.append(width - std::min(width, digits.size()), '0').append(digits.data(), digits.size());
}

/// Returns whether the letter is a field of the time.
bool appendTimeField(std::string& out, char letter, int64_t time) {
  const int64_t hour = time / kMicrosPerHour;
  switch (letter) {
    case 'H':
    case 'k':
      appendNumber(out, hour, letter == 'H' ? 2 : 1);
      return true;
    case 'h':
    case 'I':
    case 'l':
      appendNumber(out, ((hour + 11) % 12) + 1, letter == 'l' ? 1 : 2);
      return true;
    case 'i':
      appendNumber(out, time / kMicrosPerMinute % 60, 2);
      return true;
    case 's':
    case 'S':
      appendNumber(out, time / kMicrosPerSecond % 60, 2);
      return true;
    case 'f':
      appendNumber(out, time % kMicrosPerSecond, 6);
      return true;
    case 'p':
      out += hour % 24 < 12 ? "AM" : "PM";
      return true;
    default:
      return false;
  }
}

Text ordinalSuffix(int day) {
  constexpr auto kSuffixes = std::to_array<Text>({"th", "st", "nd", "rd"});
  return day / 10 == 1 || day % 10 > 3 ? "th" : kSuffixes[day % 10];
}

/// The modes of %U, %u, %V and %v, in their order.
constexpr Text kWeekLetters = "UuVv";
constexpr Text kDateLetters = "YymcMbdeDjWawUuVvXx";

void appendDateField(std::string& out, char letter, int32_t days, const Civil& date) {
  switch (letter) {
    case 'Y':
      return appendNumber(out, date.year, 4);
    case 'y':
      return appendNumber(out, date.year % 100, 2);
    case 'm':
    case 'c':
      return appendNumber(out, date.month, letter == 'm' ? 2 : 1);
    case 'M':
    case 'b':
      out += kMonthNames[date.month - 1].substr(0, letter == 'b' ? 3 : Text::npos);
      return;
    case 'd':
    case 'e':
    case 'D':
      appendNumber(out, date.day, letter == 'd' ? 2 : 1);
      out += letter == 'D' ? ordinalSuffix(date.day) : "";
      return;
    case 'j':
      return appendNumber(out, days - newYearsDay(date.year) + 1, 3);
    case 'W':
    case 'a':
      out += kWeekdayNames[weekdayOf(days)].substr(0, letter == 'a' ? 3 : Text::npos);
      return;
    case 'w':
      return appendNumber(out, (weekdayOf(days) + 1) % 7, 1);
    case 'X':
    case 'x':
      return appendNumber(out, Week::of(days, letter == 'X' ? Week::kWholeWeeks : Week::kIso).year,
                          4);
    default:
      return appendNumber(out, Week::of(days, static_cast<int>(kWeekLetters.find(letter))).number,
                          2);
  }
}

/// Returns false if the format needs a date and there is none.
bool appendFields(std::string& out, std::optional<int32_t> days, int64_t time, Text format) {
  const Civil date(days.value_or(0));
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%' || i + 1 == format.size()) {
      out += format[i];
      continue;
    }
    const char letter = format[++i];
    if (appendTimeField(out, letter, time)) {
      continue;
    }
    if (const Text expansion = expansionOf(letter); !expansion.empty()) {
      appendFields(out, days, time, expansion);
    } else if (!kDateLetters.contains(letter)) {
      out += letter;
    } else if (days) {
      appendDateField(out, letter, *days, date);
    } else {
      return false;
    }
  }
  return true;
}

class FormatReader {
 public:
  explicit FormatReader(Text text) : rest_(text) {}

  /// Fields that the text ends before stay unset.
  bool read(Text format) {
    for (size_t i = 0; i < format.size(); ++i) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpaces), rest_.size()));
      if (rest_.empty()) {
        break;
      }
      const bool isField = format[i] == '%' && i + 1 < format.size();
      if (isField ? !readField(format[++i])
                  : !kSpaces.contains(format[i]) && !accept(format.substr(i, 1))) {
        return false;
      }
    }
    return true;
  }

  std::optional<DateTime> result() const {
    const std::optional<int32_t> days = date();
    const bool hourFits = twelveHours_ ? hour_ >= 1 && hour_ <= 12 : hour_ < 24 && afternoon_ < 0;
    if (!days || !hourFits || minute_ > 59 || second_ > 59) {
      return std::nullopt;
    }
    const int hour = twelveHours_ ? (hour_ % 12) + (afternoon_ > 0 ? 12 : 0) : hour_;
    return dateTimeIfValid((*days * kMicrosPerDay) + (hour * kMicrosPerHour) +
                           (minute_ * kMicrosPerMinute) + (second_ * kMicrosPerSecond) + micros_);
  }

 private:
  static constexpr Text kSpaces = " \t\n\r";

  bool readField(char letter) {
    switch (letter) {
      case 'Y':
      case 'y': {
        const size_t digits = readNumber(letter == 'Y' ? 4 : 2, year_);
        year_ += digits > 2 ? 0 : (year_ < 70 ? 2000 : 1900);
        return digits > 0;
      }
      case 'm':
      case 'c':
        return readNumber(2, month_) > 0;
      case 'M':
      case 'b':
        return readName(kMonthNames, letter == 'b', month_);
      case 'd':
      case 'e':
        return readNumber(2, day_) > 0;
      case 'D':
        return readNumber(2, day_) > 0 && (rest_.size() < 2 || accept(rest_.substr(0, 2)));
      case 'j':
        return readNumber(3, dayOfYear_) > 0;
      case 'W':
      case 'a':
        return readName(kWeekdayNames, letter == 'a', weekday_);
      case 'w':
        return readNumber(1, weekday_) > 0 && weekday_ < 7;
      case 'X':
      case 'x':
        return readNumber(4, weekYear_) > 0;
      case 'U':
      case 'u':
      case 'V':
      case 'v':
        weekMode_ = static_cast<int>(kWeekLetters.find(letter));
        return readNumber(2, week_) > 0 && week_ <= 53;
      default:
        return readTimeField(letter);
    }
  }

  bool readTimeField(char letter) {
    hasTime_ |= letter != '%';
    switch (letter) {
      case 'h':
      case 'I':
      case 'l':
        twelveHours_ = true;
        [[fallthrough]];
      case 'H':
      case 'k':
        return readNumber(2, hour_) > 0;
      case 'i':
        return readNumber(2, minute_) > 0;
      case 's':
      case 'S':
        return readNumber(2, second_) > 0;
      case 'f': {
        const size_t digits = readNumber(6, micros_);
        micros_ *= static_cast<int>(kPowersOfTen[6 - digits]);
        return digits > 0;
      }
      case 'p':
        afternoon_ = static_cast<int>(accept("PM"));
        return afternoon_ > 0 || accept("AM");
      case 'T':
      case 'r':
        return read(expansionOf(letter));
      default:
        return letter == '%' && accept("%");
    }
  }

  /// Returns how many digits there were.
  size_t readNumber(size_t mostDigits, int& value) {
    size_t digits = 0;
    for (value = 0; digits < std::min(mostDigits, rest_.size()) && rest_[digits] >= '0' &&
                    rest_[digits] <= '9';
         ++digits) {
      value = (value * 10) + (rest_[digits] - '0');
    }
    rest_.remove_prefix(digits);
    return digits;
  }

  /// `position` counts from 1.
  bool readName(std::span<const Text> names, bool abbreviated, int& position) {
    const auto found = std::ranges::find_if(
        names, [&](Text name) { return accept(name.substr(0, abbreviated ? 3 : Text::npos)); });
    position = static_cast<int>(found - names.begin()) + 1;
    return found != names.end();
  }

  bool accept(Text word) {
    const bool found = equalsIgnoreCase(rest_.substr(0, word.size()), word);
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

  std::optional<int32_t> date() const {
    if (week_ >= 0 && weekday_ >= 0) {
      const int year = (weekMode_ & Week::kWholeWeeks) != 0 ? weekYear_ : year_;
      // Sunday is 0 or 7, and Monday 1.
      const int offset = (weekday_ + 7 - (weekMode_ & 1)) % 7;
      return onlyIf(year >= 0, Week::startOfFirst(year, weekMode_) + ((week_ - 1) * 7) + offset);
    }
    if (dayOfYear_ > 0) {
      return onlyIf(year_ >= 0, newYearsDay(year_) + dayOfYear_ - 1);
    }
    // As in Doris, a year or a month alone stands for its first day.
    const bool endsEarly = day_ < 0 && week_ < 0 && !hasTime_;
    const auto civil = std::chrono::year(year_) /
                       (endsEarly && month_ < 0 ? 1 : std::max(month_, 0)) /
                       (endsEarly ? 1 : std::max(day_, 0));
    return onlyIf(year_ >= 0 && civil.ok(), toDays(civil));
  }

  Text rest_;
  /// -1 stands for a field that was not read.
  int year_ = -1;
  int weekYear_ = -1;
  int week_ = -1;
  int weekday_ = -1;
  int afternoon_ = -1;
  int month_ = -1;
  int day_ = -1;
  int weekMode_ = 0;
  int dayOfYear_ = 0;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int micros_ = 0;
  bool twelveHours_ = false;
  bool hasTime_ = false;
};

bool hasField(Text format, Text letters) {
  for (size_t i = 0; i + 1 < format.size(); ++i) {
    if (format[i] == '%' && letters.contains(format[++i])) {
      return true;
    }
  }
  return false;
}

/// A literal format decides the result's type.
MaybeBinding bindStrToDate(Call call) {
  const std::string given = literalText(call[1]).value_or("%f");
  const Text format = inMysqlNotation(given);
  if (!hasField(format, "HkhIlisSfpTr")) {
    return rowwise([](Text text, Text own) {
             return parseFormatted(text, own).transform(
                 [](DateTime time) { return Date{dayOf(time.value)}; });
           })
        .bind();
  }
  const int scale = hasField(format, "f") ? Type::kMaxDateTimeScale : 0;
  return rowwise(parseFormatted).returning(Type::dateTime(scale)).bind();
}

}  // namespace

void appendFormatted(std::string& out, int64_t micros, Text format) {
  appendFields(out, dayOf(micros), timeOfDay(micros), inMysqlNotation(format));
}

std::optional<DateTime> parseFormatted(Text text, Text format) {
  FormatReader reader(text);
  return reader.read(inMysqlNotation(format)) ? reader.result() : std::nullopt;
}

void addDateFormats(Registry& registry) {
  registry.add(
      {"date_format", "(date, format) -> STRING", "Writes a date by MySQL's `%` codes.",
       "date_format('2009-10-04 22:23:00', '%W %M %Y, %H:%i')", "Sunday October 2009, 22:23"},
      rowwise([](std::string& out, DateTime time, Text format) {
        appendFormatted(out, time.value, format);
      }));
  registry.add({"time_format", "(time, format) -> STRING",
                "Writes a time by those codes. NULL if one of them is for a date.",
                "time_format('100:00:00', '%H %h')", "100 04"},
               rowwise([](std::string& out, Time time, Text format) {
                 out.append(time.value < 0 ? 1 : 0, '-');
                 return appendFields(out, std::nullopt, std::abs(time.value), format);
               }));
  registry.add({"str_to_date", "(text, format) -> DATE or DATETIME",
                "Reads a date by those codes, or gives NULL. A year or a month is its first day.",
                "str_to_date('200442 Monday', '%X%V %W')", "2004-10-18"},
               {2, 2}, bindStrToDate);
}

}  // namespace tarn::functions
