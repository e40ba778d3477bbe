// The fields of dates and times, and dates made of fields.
#include <algorithm>

#include "function/families.h"
#include "function/temporal.h"

namespace tarn::functions {
namespace {

/// to_days() counts from 0000-01-01.
constexpr int32_t kDayZero = kMinDate;

/// hour() and its kin, which also take a TIME. Only that has more than 23 hours.
template <typename Out, int64_t kUnit, int64_t kPeriod>
MaybeBinding bindClockField(Call call) {
  if (temporalOrTimeType(call[0]).is(TypeKind::Time)) {
    return rowwise([](Time time) -> Out { return std::abs(time.value) % kPeriod / kUnit; }).bind();
  }
  // Counted from the calendar's first midnight, a time is never negative.
  constexpr auto kDayPeriod = static_cast<uint64_t>(std::min(kPeriod, kMicrosPerDay));
  return rowwise([](DateTime time) -> Out {
           return static_cast<uint64_t>(time.value - kMinDateTime) % kDayPeriod / kUnit;
         })
      .bind();
}

void addCalendarFields(Registry& registry) {
  registry.add({"year", "(date) -> SMALLINT", "The year.", "year('2024-02-29')", "2024"},
               rowwise([](Date date) -> int16_t { return Civil(date.value).year; }));
  registry.add(
      {"quarter", "(date) -> TINYINT", "The quarter, 1 to 4.", "quarter('2024-04-01')", "2"},
      rowwise([](Date date) -> int8_t { return (Civil(date.value).month + 2) / 3; }));
  registry.add({"month", "(date) -> TINYINT", "The month, 1 to 12.", "month('2024-02-29')", "2"},
               rowwise([](Date date) -> int8_t { return Civil(date.value).month; }));
  registry.add({"monthname", "(date) -> STRING", "The month's English name.",
                "monthname('2024-02-29')", "February"},
               rowwise([](Date date) { return kMonthNames[Civil(date.value).month - 1]; }));
  registry.add(
      {"day dayofmonth", "(date) -> TINYINT", "The day of the month.", "day('2024-02-29')", "29"},
      rowwise([](Date date) -> int8_t { return Civil(date.value).day; }));
  registry.add({"dayofyear", "(date) -> SMALLINT", "The day of the year, from 1.",
                "dayofyear('2024-02-29')", "60"},
               rowwise([](Date date) -> int16_t {
                 return date.value - newYearsDay(Civil(date.value).year) + 1;
               }));
  registry.describe({"extract", "(unit FROM date) -> integer",
                     "The same as the unit's own function.", "extract(MONTH FROM '2024-02-29')",
                     "2"});
}

void addWeekFields(Registry& registry) {
  registry.add({"dayofweek", "(date) -> TINYINT", "1 for Sunday to 7 for Saturday.",
                "dayofweek('2007-02-03')", "7"},
               rowwise([](Date date) -> int8_t { return ((weekdayOf(date.value) + 1) % 7) + 1; }));
  registry.add({"weekday", "(date) -> TINYINT", "0 for Monday to 6 for Sunday.",
                "weekday('2007-11-06')", "1"},
               rowwise([](Date date) -> int8_t { return weekdayOf(date.value); }));
  registry.add({"dayname", "(date) -> STRING", "The weekday's English name.",
                "dayname('2007-02-03')", "Saturday"},
               rowwise([](Date date) { return kWeekdayNames[weekdayOf(date.value)]; }));
  registry.add({"week", "(date[, mode]) -> TINYINT",
                "The week of the year in one of MySQL's modes 0 to 7. In 0, week 1 starts on the "
                "first Sunday.",
                "week('2008-02-20', 1)", "8"},
               rowwise([](Date date, int32_t mode) -> int8_t {
                 return Week::of(date.value, mode).number;
               }).defaulting({Value::bigInt(0)}));
  registry.add(
      {"weekofyear", "(date) -> TINYINT", "The ISO week, which is mode 3.",
       "weekofyear('2008-02-20')", "8"},
      rowwise([](Date date) -> int8_t { return Week::of(date.value, Week::kIso).number; }));
  registry.add({"yearweek", "(date[, mode]) -> INT", "The week's year times 100, plus the week.",
                "yearweek('1987-01-01')", "198652"},
               rowwise([](Date date, int32_t mode) {
                 const Week week = Week::of(date.value, mode | Week::kWholeWeeks);
                 return (week.year * 100) + week.number;
               }).defaulting({Value::bigInt(0)}));
}

void addClockFields(Registry& registry) {
  registry.add(
      {"hour", "(datetime or time) -> SMALLINT", "The hour.", "hour('2024-02-29 10:05:03')", "10"},
      {1, 1}, bindClockField<int16_t, kMicrosPerHour, INT64_MAX>);
  registry.add(
      {"minute", "(datetime or time) -> TINYINT", "The minute.", "minute('10:05:03')", "5"}, {1, 1},
      bindClockField<int8_t, kMicrosPerMinute, kMicrosPerHour>);
  registry.add(
      {"second", "(datetime or time) -> TINYINT", "The second.", "second('10:05:03')", "3"}, {1, 1},
      bindClockField<int8_t, kMicrosPerSecond, kMicrosPerMinute>);
  registry.add({"microsecond", "(datetime or time) -> INT", "The microseconds.",
                "microsecond('2024-02-29 10:05:03.25')", "250000"},
               {1, 1}, bindClockField<int32_t, 1, kMicrosPerSecond>);
}

Date lastDay(Date date) {
  const std::chrono::year_month_day civil = toCivil(date.value);
  return {toDays(civil.year() / civil.month() / std::chrono::last)};
}

std::optional<Date> makeDate(int32_t year, int32_t day) {
  constexpr int kLastYear = 9999;
  const bool valid = year >= 0 && year <= kLastYear && day > 0;
  return valid ? dateIfValid(int64_t{newYearsDay(year)} + day - 1) : std::nullopt;
}

std::optional<Date> toMonday(Date date) {
  const int32_t monday = date.value - weekdayOf(date.value);
  return dateIfValid(date.value >= 0 ? std::max(monday, 0) : monday);
}

MaybeBinding bindTimestamp(Call call) {
  const int timeScale = call.size() == 2 ? temporalOrTimeType(call[1]).scale() : 0;
  const int scale = std::max(temporalType(call[0]).scale(), timeScale);
  const auto add = [](DateTime start, Time time) {
    return dateTimeIfValid(start.value + time.value);
  };
  return bindKeepingType(rowwise(add).taking(1, Type::time(scale)).defaulting({Value::bigInt(0)}),
                         Type::dateTime(scale), call.size());
}

void addDateMakers(Registry& registry) {
  registry.add({"to_date date", "(datetime) -> DATE", "The date.", "to_date('2024-02-29 10:05:03')",
                "2024-02-29"},
               {1, 1}, [](Call call) {
                 return bindAllAs(TypeKind::Date, call, TypeKind::Date, firstArgument);
               });
  registry.add({"timestamp", "(date[, time]) -> DATETIME", "As a DATETIME, plus a time.",
                "timestamp('2024-02-29', '25:00:00')", "2024-03-01 01:00:00"},
               {1, 2}, bindTimestamp);
  registry.add({"last_day", "(date) -> DATE", "The last day of the month.",
                "last_day('2024-02-05')", "2024-02-29"},
               rowwise(lastDay));
  registry.add({"to_monday", "(date) -> DATE",
                "The Monday of its week, except that 1970-01-01 to 04 give the first.",
                "to_monday('2022-09-10')", "2022-09-05"},
               rowwise(toMonday));
  registry.add({"makedate", "(year, day) -> DATE", "A day of a year, from 1.", "makedate(2011, 32)",
                "2011-02-01"},
               rowwise(makeDate));
  registry.add(
      {"to_days", "(date) -> INT", "The days since the year 0.", "to_days('2007-10-07')", "733321"},
      rowwise([](Date date) { return date.value - kDayZero; }));
  registry.add(
      {"from_days", "(days) -> DATE", "The inverse of to_days.", "from_days(730669)", "2000-07-03"},
      rowwise([](int64_t days) { return dateIfValid(Int128{days} + kDayZero); }));
}

}  // namespace

void addDateParts(Registry& registry) {
  addCalendarFields(registry);
  addWeekFields(registry);
  addClockFields(registry);
  addDateMakers(registry);
}

}  // namespace tarn::functions
