// What the families of date functions share.
#pragma once

#include <chrono>
#include <optional>

#include "function/rowwise.h"
#include "vector/calendar.h"

namespace tarn::functions {

/// A date's fields as plain numbers.
struct Civil {
  explicit Civil(int32_t days) {
    const std::chrono::year_month_day date = toCivil(days);
    year = static_cast<int>(date.year());
    month = static_cast<int>(static_cast<unsigned>(date.month()));
    day = static_cast<int>(static_cast<unsigned>(date.day()));
  }

  int year;
  int month;
  int day;
};

inline int32_t newYearsDay(int year) {
  return toDays(std::chrono::year(year) / 1 / 1);
}

/// From 0 for Monday.
inline int weekdayOf(int32_t days) {
  return static_cast<int>(
             std::chrono::weekday(std::chrono::sys_days(std::chrono::days(days))).iso_encoding()) -
         1;
}

inline constexpr auto kWeekdayNames = std::to_array<Text>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});
inline constexpr auto kMonthNames =
    std::to_array<Text>({"January", "February", "March", "April", "May", "June", "July", "August",
                         "September", "October", "November", "December"});

/// MySQL's ways to number weeks. In odd modes a week starts on Monday, and in even ones on Sunday.
/// In modes 1, 3, 4 and 6, week 1 is the first with four days in the year, and in the others the
/// first whole one. In modes 2, 3, 6 and 7 a week belongs wholly to one year, so none is week 0.
struct Week {
  static constexpr int kWholeWeeks = 2;
  static constexpr int kIso = 3;

  static Week of(int32_t days, int mode);
  static int32_t startOfFirst(int year, int mode);

  int year;
  int number;
};

inline std::optional<Date> dateIfValid(Int128 days) {
  return onlyIf(days >= kMinDate && days <= kMaxDate, Date{static_cast<int32_t>(days)});
}

inline std::optional<DateTime> dateTimeIfValid(Int128 micros) {
  return onlyIf(micros >= kMinDateTime && micros <= kMaxDateTime,
                DateTime{static_cast<int64_t>(micros)});
}

/// The type in which a function takes a date. A literal such as '2024-02-29' counts as a DATE, and
/// one with a time has the decimal places that it is written with.
Type temporalType(const Argument& argument);

/// The same for a function that also takes a TIME, or a literal such as '10:30:00'.
Type temporalOrTimeType(const Argument& argument);

/// Binds a function of a DateTime whose result has the type of its first argument, a DATE or not.
ScalarBinding bindKeepingType(Overload overload, const Type& type, size_t argumentCount);

/// Appends by the format of date_format(). `micros` is a DATETIME.
void appendFormatted(std::string& out, int64_t micros, Text format);
/// By the same format. Text after the format's end is ignored.
std::optional<DateTime> parseFormatted(Text text, Text format);

}  // namespace tarn::functions
