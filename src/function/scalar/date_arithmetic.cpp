// Adding, counting and rounding to units of time. A result outside the years 0 to 9999 is an error.
#include <algorithm>

#include "base/names.h"
#include "function/decimal.h"
#include "function/families.h"
#include "function/temporal.h"

namespace tarn::functions {
namespace {

namespace chrono = std::chrono;

/// Periods count from here unless a call gives an origin. It is a Monday.
constexpr int64_t kOrigin = toDays(chrono::year(1) / 1 / 1) * kMicrosPerDay;

int64_t monthIndex(const Civil& date) {
  return (date.year * 12) + date.month - 1;
}

/// So many months, or else so many microseconds.
struct Step {
  int64_t months = 0;
  int64_t micros = 0;

  bool isWholeDays() const { return micros % kMicrosPerDay == 0; }

  /// A day that the new month lacks becomes its last. Nothing outside the calendar.
  std::optional<DateTime> add(int64_t start, Int128 count) const {
    if (months == 0) {
      return dateTimeIfValid(start + (count * micros));
    }
    constexpr int kCalendarMonths = 10'000 * 12;
    const Civil date(dayOf(start));
    const Int128 index = monthIndex(date) + (count * months);
    if (index < 0 || index >= kCalendarMonths) {
      return std::nullopt;
    }
    const auto month = (chrono::year(0) / 1) + chrono::months(static_cast<int>(index));
    const auto day = std::min(chrono::day(date.day), (month / chrono::last).day());
    return DateTime{(toDays(month / day) * kMicrosPerDay) + timeOfDay(start)};
  }

  /// The whole steps from `start` to `end`, rounded toward zero.
  int64_t between(int64_t start, int64_t end) const {
    if (months == 0) {
      return (end - start) / micros;
    }
    if (end < start) {
      return -between(end, start);
    }
    const Civil first(dayOf(start));
    const Civil last(dayOf(end));
    const bool partial =
        std::pair(last.day, timeOfDay(end)) < std::pair(first.day, timeOfDay(start));
    return (monthIndex(last) - monthIndex(first) - (partial ? 1 : 0)) / months;
  }

  /// The nearest whole number of periods from `origin`, at or before `time`, or at or after it.
  std::optional<DateTime> round(int64_t time, int64_t period, int64_t origin, bool up) const {
    const int64_t steps =
        months == 0 ? floorDivide(time - origin, micros)
                    : floorDivide(monthIndex(Civil(dayOf(time))) - monthIndex(Civil(dayOf(origin))),
                                  months);
    Int128 count = Int128{floorDivide(steps, period)} * period;
    std::optional<DateTime> result = add(origin, count);
    if (result && result->value > time) {
      result = add(origin, count -= period);
    }
    return up && (!result || result->value < time) ? add(origin, count + period) : result;
  }
};

DateTime require(std::optional<DateTime> result, Text function) {
  if (!result) {
    throwOutOfRange(TypeKind::DateTime, function);
  }
  return *result;
}

/// What the examples do to 2024-02-29 12:34:56.
struct Unit {
  Text name;
  Step step;
  Text plusTwo;
  Text minusTwo;
  /// From 2023-01-01.
  Text difference;
  /// Both empty if the unit is too small to round to.
  Text floor;
  Text ceiling;
};

constexpr auto kUnits = std::to_array<Unit>({
    {"year",
     {.months = 12},
     "2026-02-28 12:34:56",
     "2022-02-28 12:34:56",
     "1",
     "2024-01-01 00:00:00",
     "2025-01-01 00:00:00"},
    {"quarter",
     {.months = 3},
     "2024-08-29 12:34:56",
     "2023-08-29 12:34:56",
     "4",
     "2024-01-01 00:00:00",
     "2024-04-01 00:00:00"},
    {"month",
     {.months = 1},
     "2024-04-29 12:34:56",
     "2023-12-29 12:34:56",
     "13",
     "2024-02-01 00:00:00",
     "2024-03-01 00:00:00"},
    {"week",
     {.micros = 7 * kMicrosPerDay},
     "2024-03-14 12:34:56",
     "2024-02-15 12:34:56",
     "60",
     "2024-02-26 00:00:00",
     "2024-03-04 00:00:00"},
    {"day",
     {.micros = kMicrosPerDay},
     "2024-03-02 12:34:56",
     "2024-02-27 12:34:56",
     "424",
     "2024-02-29 00:00:00",
     "2024-03-01 00:00:00"},
    {"hour",
     {.micros = kMicrosPerHour},
     "2024-02-29 14:34:56",
     "2024-02-29 10:34:56",
     "10188",
     "2024-02-29 12:00:00",
     "2024-02-29 13:00:00"},
    {"minute",
     {.micros = kMicrosPerMinute},
     "2024-02-29 12:36:56",
     "2024-02-29 12:32:56",
     "611314",
     "2024-02-29 12:34:00",
     "2024-02-29 12:35:00"},
    {"second",
     {.micros = kMicrosPerSecond},
     "2024-02-29 12:34:58",
     "2024-02-29 12:34:54",
     "36678896",
     "2024-02-29 12:34:56",
     "2024-02-29 12:34:56"},
    {"millisecond",
     {.micros = 1000},
     "2024-02-29 12:34:56.002000",
     "2024-02-29 12:34:55.998000",
     "36678896000",
     "",
     ""},
    {"microsecond",
     {.micros = 1},
     "2024-02-29 12:34:56.000002",
     "2024-02-29 12:34:55.999998",
     "36678896000000",
     "",
     ""},
});

/// The type of a date once it is moved by a step.
Type movedType(const Argument& date, Step step) {
  const Type type = temporalType(date);
  if (step.micros % kMicrosPerSecond != 0) {
    return Type::dateTime(Type::kMaxDateTimeScale);
  }
  return step.isWholeDays() ? type : Type::dateTime(type.scale());
}

Binder adder(Text name, Step step, int sign) {
  return [=](Call call) {
    const auto add = [=](DateTime start, int64_t count) {
      return require(step.add(start.value, Int128{count} * sign), name);
    };
    return bindKeepingType(rowwise(add).failing(), movedType(call[0], step), 2);
  };
}

/// Takes a time, then perhaps a period, then perhaps an origin.
Binder periodRounder(Text name, Step step, bool up) {
  return [=](Call call) {
    const auto round = [=](DateTime time, int64_t period, DateTime origin) {
      if (period <= 0) {
        throwUser(ErrorCode::WrongArguments, "The period of '{}' must be positive", name);
      }
      return require(step.round(time.value, period, origin.value, up), name);
    };
    const auto roundFrom = [round](DateTime time, DateTime origin) {
      return round(time, 1, origin);
    };
    const bool hasOrigin = call.size() == 3 || (call.size() == 2 && !call[1].type.isNumeric() &&
                                                !call[1].type.is(TypeKind::Null));
    const Type type = movedType(call[0], step);
    if (!hasOrigin) {
      const Value origin = Value::integer(TypeKind::DateTime, kOrigin);
      return bindKeepingType(rowwise(round).failing().defaulting({Value::bigInt(1), origin}), type,
                             call.size());
    }
    // The result has the origin's time of day.
    const Type exact = Type::dateTime(std::max(type.scale(), temporalType(call.back()).scale()));
    Overload overload = call.size() == 2 ? rowwise(roundFrom) : rowwise(round);
    return bindKeepingType(overload.taking(call.size() - 1, exact).failing(), exact, call.size());
  };
}

/// The unit is a constant here, which makes dividing by it a multiplication.
template <Step kStep>
Overload truncation() {
  return rowwise([](DateTime time) {
    if constexpr (kStep.months == 0) {
      return dateTimeIfValid((floorDivide(time.value - kOrigin, kStep.micros) * kStep.micros) +
                             kOrigin);
    } else {
      const Civil date(dayOf(time.value));
      const int month = date.month - ((date.month - 1) % kStep.months);
      return DateTime{toDays(chrono::year(date.year) / month / 1) * kMicrosPerDay};
    }
  });
}

/// For each of kUnits.
constexpr auto kTruncations = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{&truncation<kUnits[kIndex].step>...};
}(std::make_index_sequence<kUnits.size()>());

/// Takes the unit first or last.
MaybeBinding bindTruncate(Call call) {
  const auto unitIn = [&](size_t position) {
    const std::string name = toLowerAscii(literalText(call[position]).value_or(""));
    const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
    return unit == kUnits.end() || unit->floor.empty() ? nullptr : unit;
  };
  const bool unitFirst = unitIn(1) == nullptr;
  const Unit* unit = unitIn(unitFirst ? 0 : 1);
  if (unit == nullptr) {
    throwUser(ErrorCode::WrongArguments,
              "date_trunc() takes one of the literals 'year', 'quarter', 'month', 'week', 'day', "
              "'hour', 'minute' and 'second'");
  }
  ScalarBinding binding = bindKeepingType(kTruncations[unit - kUnits.begin()](),
                                          temporalType(call[unitFirst ? 1 : 0]), 1);
  binding.parameters.insert(binding.parameters.begin() + (unitFirst ? 0 : 1), TypeKind::String);
  binding.kernel = [kernel = binding.kernel, unitFirst](Arguments arguments, size_t rows) {
    return kernel(arguments.subspan(unitFirst ? 1 : 0, 1), rows);
  };
  return binding;
}

void addUnit(Registry& registry, const Unit& unit) {
  // In these patterns {0} is the unit.
  const auto describe = [&](Text name, Text signature, Text summary, Text more, Text result) {
    const Text own = registry.keep(fmt::format(fmt::runtime(name), unit.name));
    const Text example = registry.keep(
        fmt::format("{}('2024-02-29 12:34:56'{})", own.substr(0, own.find(' ')), more));
    return FunctionDescription{own, signature,
                               registry.keep(fmt::format(fmt::runtime(summary), unit.name)),
                               example, result};
  };
  const Text shift = "(date, n) -> DATE or DATETIME";
  const auto plus = describe(unit.name == "month" ? "months_add add_months" : "{0}s_add", shift,
                             "Adds {0}s.", ", 2", unit.plusTwo);
  registry.add(plus, {2, 2}, adder(plus.mainName(), unit.step, 1));
  const auto minus = describe("{0}s_sub", shift, "Subtracts {0}s.", ", 2", unit.minusTwo);
  registry.add(minus, {2, 2}, adder(minus.names, unit.step, -1));
  registry.add(describe("{0}s_diff", "(end, start) -> BIGINT", "The whole {0}s between.",
                        ", '2023-01-01'", unit.difference),
               rowwise([step = unit.step](DateTime end, DateTime start) {
                 return step.between(start.value, end.value);
               }));
  if (!unit.floor.empty()) {
    const Text round = "(date[, n][, origin]) -> DATE or DATETIME";
    const auto floor =
        describe("{0}_floor", round, "Rounds down to a multiple of `n` {0}s.", "", unit.floor);
    registry.add(floor, {1, 3}, periodRounder(floor.names, unit.step, false));
    const auto ceiling =
        describe("{0}_ceil", round, "Rounds up to a multiple of `n` {0}s.", "", unit.ceiling);
    registry.add(ceiling, {1, 3}, periodRounder(ceiling.names, unit.step, true));
  }
}

}  // namespace

void addDateArithmetic(Registry& registry) {
  registry.describe(
      {"date_add adddate", "(date, INTERVAL n unit or days) -> DATE or DATETIME",
       "The same as `date + INTERVAL n unit`. A day that the new month lacks becomes its last.",
       "date_add('2024-01-31', INTERVAL 1 MONTH)", "2024-02-29"});
  registry.describe({"date_sub subdate", "(date, INTERVAL n unit or days) -> DATE or DATETIME",
                     "The same as `date - INTERVAL n unit`.", "date_sub('2024-03-01', 1)",
                     "2024-02-29"});
  registry.describe({"timestampadd", "(unit, n, date) -> DATE or DATETIME", "Adds units.",
                     "timestampadd(MINUTE, 1, '2003-01-02')", "2003-01-02 00:01:00"});
  registry.describe({"timestampdiff", "(unit, start, end) -> BIGINT", "The whole units between.",
                     "timestampdiff(MONTH, '2003-02-01', '2003-05-01')", "3"});
  registry.describe({"date_floor date_ceil", "(date, INTERVAL n unit) -> DATE or DATETIME",
                     "The same as the unit's own `_floor` or `_ceil`.",
                     "date_floor('2023-07-13 22:28:18', INTERVAL 5 DAY)", "2023-07-10 00:00:00"});
  registry.add(
      {"datediff", "(end, start) -> INT", "The days between two dates, ignoring their times.",
       "datediff('2007-12-31 00:00:01', '2007-12-30 23:59:59')", "1"},
      rowwise([](Date end, Date start) { return end.value - start.value; }));
  registry.add({"date_trunc", "(date, unit) -> DATE or DATETIME",
                "The start of its 'year', 'quarter', 'month', 'week', 'day', 'hour', 'minute' or "
                "'second'. The unit may come first.",
                "date_trunc('2010-12-02 19:28:30', 'week')", "2010-11-29 00:00:00"},
               {2, 2}, bindTruncate);
  for (const Unit& unit : kUnits) {
    addUnit(registry, unit);
  }
}

}  // namespace tarn::functions
