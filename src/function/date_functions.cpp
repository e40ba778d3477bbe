// Functions on DATE and DATETIME: taking out parts, and adding intervals.
#include <algorithm>
#include <chrono>

#include "function/cast.h"
#include "function/decimal.h"
#include "function/registry.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

namespace chrono = std::chrono;

/// The type in which a function takes a date. A literal such as '2024-02-29' counts as a DATE.
Type temporalType(const Argument& argument) {
  if (argument.type.isTemporal()) {
    return argument.type;
  }
  Type exact = Type::dateTime(Type::kMaxDateTimeScale);
  if (!argument.constant || !canCast(argument.type, exact)) {
    return exact;
  }
  const Value value = castValue(*argument.constant, exact);
  if (value.isNull() || value.asInteger() % kMicrosPerSecond != 0) {
    return exact;
  }
  const bool hasTime = argument.constant->toString().size() > std::string_view("2024-02-29").size();
  return hasTime ? TypeKind::DateTime : TypeKind::Date;
}

template <typename Out, typename Part>
void addDatePart(FunctionRegistry& registry, std::initializer_list<std::string_view> names,
                 const Type& result, Part part) {
  registry.addRowwise<Out, int32_t>(names, {TypeKind::Date}, result,
                                    [part](int32_t days) { return part(toCivil(days)); });
}

template <typename Out>
void addTimePart(FunctionRegistry& registry, std::string_view name, const Type& result,
                 int64_t unit, int64_t period) {
  registry.addRowwise<Out, int64_t>(
      {name}, {Type::dateTime(Type::kMaxDateTimeScale)}, result,
      [=](int64_t micros) { return timeOfDay(micros) % period / unit; });
}

void registerParts(FunctionRegistry& registry) {
  using Date = chrono::year_month_day;
  const Type tiny = TypeKind::TinyInt;
  addDatePart<int16_t>(registry, {"year"}, TypeKind::SmallInt,
                       [](Date date) { return static_cast<int>(date.year()); });
  addDatePart<int8_t>(registry, {"quarter"}, tiny,
                      [](Date date) { return (static_cast<unsigned>(date.month()) + 2) / 3; });
  addDatePart<int8_t>(registry, {"month"}, tiny,
                      [](Date date) { return static_cast<unsigned>(date.month()); });
  addDatePart<int8_t>(registry, {"day", "dayofmonth"}, tiny,
                      [](Date date) { return static_cast<unsigned>(date.day()); });
  addDatePart<int8_t>(registry, {"dayofweek"}, tiny,
                      [](Date date) { return chrono::weekday(date).c_encoding() + 1; });
  addDatePart<int16_t>(registry, {"dayofyear"}, TypeKind::SmallInt,
                       [](Date date) { return toDays(date) - toDays(date.year() / 1 / 1) + 1; });
  addDatePart<int32_t>(registry, {"to_date", "date"}, TypeKind::Date, toDays);
  addTimePart<int8_t>(registry, "hour", tiny, kMicrosPerHour, kMicrosPerDay);
  addTimePart<int8_t>(registry, "minute", tiny, kMicrosPerMinute, kMicrosPerHour);
  addTimePart<int8_t>(registry, "second", tiny, kMicrosPerSecond, kMicrosPerMinute);
  addTimePart<int32_t>(registry, "microsecond", TypeKind::Int, 1, kMicrosPerSecond);
}

/// One unit of an interval: so many months, or else so many microseconds.
struct Step {
  int64_t months = 0;
  int64_t micros = 0;

  /// A day that the new month lacks becomes its last. Nothing outside the calendar.
  std::optional<int64_t> apply(int64_t start, int64_t count) const {
    if (months == 0) {
      const Int128 end = start + (Int128{count} * micros);
      return end >= kMinDateTime && end <= kMaxDateTime ? std::optional<int64_t>(end)
                                                        : std::nullopt;
    }
    constexpr int kCalendarMonths = 10'000 * 12;
    const auto date = toCivil(dayOf(start));
    const Int128 index = (static_cast<int>(date.year()) * 12) +
                         static_cast<int>(static_cast<unsigned>(date.month())) - 1 +
                         (Int128{count} * months);
    if (index < 0 || index >= kCalendarMonths) {
      return std::nullopt;
    }
    const auto month = (chrono::year(0) / 1) + chrono::months(static_cast<int>(index));
    const auto day = std::min(date.day(), (month / chrono::last).day());
    return (toDays(month / day) * kMicrosPerDay) + timeOfDay(start);
  }
};

void addInterval(FunctionRegistry& registry, const std::string& name, Step step) {
  registry.add({name}, 2, 2, [name, step](std::span<const Argument> arguments) {
    Type type = temporalType(arguments[0]);
    if (type.is(TypeKind::Date) && step.micros % kMicrosPerDay != 0) {
      type = TypeKind::DateTime;
    }
    const auto add = [=](int64_t start, int64_t count) {
      const std::optional<int64_t> end = step.apply(start, count);
      if (!end) {
        throwOutOfRange(type, name);
      }
      return *end;
    };
    const auto addToDate = [add](int32_t days, int64_t count) {
      return dayOf(add(days * kMicrosPerDay, count));
    };
    return ScalarBinding{
        .parameters = {type, TypeKind::BigInt},
        .result = type,
        .traits = {.canFail = true},
        .kernel = type.is(TypeKind::Date)
                      ? FunctionRegistry::rowwise<int32_t, int32_t, int64_t>(type, addToDate)
                      : FunctionRegistry::rowwise<int64_t, int64_t, int64_t>(type, add)};
  });
}

}  // namespace

void registerDateFunctions(FunctionRegistry& registry) {
  registerParts(registry);
  registry.addRowwise<int32_t, int32_t, int32_t>({"datediff"}, {TypeKind::Date, TypeKind::Date},
                                                 TypeKind::Int, std::minus<>());
  const std::initializer_list<std::pair<std::string, Step>> units = {
      {"years", {.months = 12}},
      {"quarters", {.months = 3}},
      {"months", {.months = 1}},
      {"weeks", {.micros = 7 * kMicrosPerDay}},
      {"days", {.micros = kMicrosPerDay}},
      {"hours", {.micros = kMicrosPerHour}},
      {"minutes", {.micros = kMicrosPerMinute}},
      {"seconds", {.micros = kMicrosPerSecond}}};
  for (const auto& [unit, step] : units) {
    addInterval(registry, unit + "_add", step);
    addInterval(registry, unit + "_sub", {.months = -step.months, .micros = -step.micros});
  }
}

}  // namespace tarn
