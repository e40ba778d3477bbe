// The current time, Unix time and time zones. The session passes its zone and the statement's start
// as literals, so a plan gives the same answer on any node.
#include <algorithm>

#include "base/names.h"
#include "function/cast.h"
#include "function/families.h"
#include "function/temporal.h"
#include "function/text_parsing.h"
#include "function/time_zone.h"

namespace tarn::functions {
namespace {

constexpr auto kZone = std::to_array<Text>({"$time_zone"});
constexpr auto kZoneAndInstant = std::to_array<Text>({"$time_zone", "$instant"});

constexpr int kMicroPlaces = Type::kMaxDateTimeScale;

LocalClock sessionClock(Call call) {
  return LocalClock(literalText(call[0]).value_or("UTC"));
}

/// now() and its kin, which give a part of the statement's start, to a number of decimal places.
Binder current(TypeKind kind, bool inUtc) {
  return [=](Call call) -> MaybeBinding {
    const std::optional<int64_t> instant = literalInteger(call[1]);
    const std::optional<int64_t> places = call.size() > 2 ? literalInteger(call[2]) : 0;
    if (!instant || !places || *places < 0 || *places > kMicroPlaces) {
      return std::nullopt;
    }
    const Type exact = Type::dateTime(static_cast<int>(*places));
    const int64_t local = inUtc ? *instant : sessionClock(call).toLocal(*instant);
    const Type type = kind == TypeKind::Time ? Type::time(exact.scale())
                                             : (kind == TypeKind::Date ? kind : exact);
    const Value value =
        castValue(Value::integer(exact, local - (local % microsPerUnit(exact.scale()))), type);
    ScalarBinding binding =
        bindAllAs(TypeKind::BigInt, call, type,
                  [value](Arguments, size_t rows) { return Column::constant(value, rows); });
    binding.parameters.front() = TypeKind::String;
    return binding;
  };
}

MaybeBinding bindUnixTimestamp(Call call) {
  // Times before 1970 give 0.
  auto toMicros = [clock = sessionClock(call)](DateTime time) mutable {
    return std::max<int64_t>(clock.toInstant(time.value), 0);
  };
  constexpr int kSecondsDigits = 12;
  if (call.size() == 2) {
    return rowwise([](Text /*zone*/, int64_t now) { return now / kMicrosPerSecond; }).bind();
  }
  if (call.size() == 4) {
    const auto parse = [=](Text /*zone*/, int64_t /*now*/, Text text, Text format) mutable {
      return parseFormatted(text, format).transform(std::ref(toMicros));
    };
    return rowwise(parse)
        .returning(Type::decimal(kSecondsDigits + kMicroPlaces, kMicroPlaces))
        .bind();
  }
  const int scale = temporalType(call[2]).scale();
  const auto convert = [=, unit = microsPerUnit(scale)](Text /*zone*/, int64_t /*now*/,
                                                        DateTime time) mutable {
    return toMicros(time) / unit;
  };
  return rowwise(convert)
      .taking(2, Type::dateTime(scale))
      .returning(scale == 0 ? TypeKind::BigInt : Type::decimal(kSecondsDigits + scale, scale))
      .bind();
}

/// Nothing before 1970 or after 9999.
std::optional<DateTime> fromUnix(LocalClock& clock, Int128 count, int64_t unit) {
  if (count < 0 || count > (kMaxDateTime + kMicrosPerDay) / unit) {
    return std::nullopt;
  }
  return dateTimeIfValid(clock.toLocal(static_cast<int64_t>(count) * unit));
}

MaybeBinding bindFromUnixTime(Call call) {
  const Type& given = call[1].type;
  const bool fractional = given.isFloating() || given.scale() > 0;
  const int scale = fractional ? kMicroPlaces : 0;
  const auto format = [clock = sessionClock(call), unit = microsPerUnit(scale)](
                          std::string& out, Text /*zone*/, int64_t count, Text own) mutable {
    const std::optional<DateTime> time = fromUnix(clock, count, unit);
    if (time) {
      appendFormatted(out, time->value, own);
    }
    return time.has_value();
  };
  return rowwise(format)
      .taking(1, fractional ? Type::decimal(Type::kMaxShortPrecision, scale) : TypeKind::BigInt)
      .defaulting({Value::string(fractional ? "%Y-%m-%d %T.%f" : "%Y-%m-%d %T")})
      .bind(call.size());
}

Binder fromUnits(int scale) {
  return [scale](Call call) {
    const auto convert = [clock = sessionClock(call), unit = microsPerUnit(scale)](
                             Text /*zone*/, int64_t count) mutable {
      return fromUnix(clock, count, unit);
    };
    return rowwise(convert).returning(Type::dateTime(scale)).bind();
  };
}

Binder toUnits(int scale) {
  return [scale](Call call) {
    return rowwise([clock = sessionClock(call), unit = microsPerUnit(scale)](
                       Text /*zone*/, DateTime time) mutable {
             return floorDivide(clock.toInstant(time.value), unit);
           })
        .bind();
  };
}

/// A zone as a time in text may end, such as "Z", "+08" or "-0330", as LocalClock takes it.
std::string standardSpelling(Text zone) {
  const std::string upper = toUpperAscii(zone);
  if (upper == "Z" || upper == "ZULU" || upper == "UTC" || upper == "GMT" || upper == "CST") {
    return upper == "CST" ? upper : "UTC";
  }
  std::string spelling(zone);
  if (zone.find_first_of("+-") == 0 && !zone.contains(':')) {
    const bool hasMinutes = zone.size() > Text("+08").size();
    hasMinutes ? spelling.insert(zone.size() - 2, ":") : spelling.append(":00");
  }
  return spelling;
}

/// The clock of the zone that was named last.
class NamedClock {
 public:
  std::optional<LocalClock>& assign(Text zone) {
    if (zone != zone_) {
      zone_ = zone;
      clock_ = LocalClock::find(standardSpelling(zone));
    }
    return clock_;
  }

 private:
  std::string zone_;
  std::optional<LocalClock> clock_;
};

MaybeBinding bindConvertZone(Call call) {
  const auto convert = [source = NamedClock(), target = NamedClock()](DateTime time, Text from,
                                                                      Text to) mutable {
    std::optional<LocalClock>& before = source.assign(from);
    std::optional<LocalClock>& after = target.assign(to);
    return before && after ? dateTimeIfValid(after->toLocal(before->toInstant(time.value)))
                           : std::nullopt;
  };
  return bindKeepingType(rowwise(convert), Type::dateTime(temporalType(call[0]).scale()), 3);
}

/// Reads text as a DATETIME in the session's zone, from its own if it names one.
MaybeBinding bindLocalTime(Call call) {
  auto read = [session = sessionClock(call), own = NamedClock()](
                  Text /*zone*/, Text text) mutable -> std::optional<DateTime> {
    const std::optional<WrittenTime> time = parseWrittenTime(text);
    if (!time || time->zone.empty()) {
      return time ? dateTimeIfValid(time->micros) : std::nullopt;
    }
    std::optional<LocalClock>& clock = own.assign(time->zone);
    return clock ? dateTimeIfValid(session.toLocal(clock->toInstant(time->micros))) : std::nullopt;
  };
  return rowwise(read).bind();
}

void addCurrentTime(Registry& registry) {
  registry.add({"now current_timestamp localtime localtimestamp", "([places]) -> DATETIME",
                "When the statement started, in the session's zone.", "now() > '2025-01-01'", "1"},
               {2, 3}, current(TypeKind::DateTime, false), kZoneAndInstant);
  registry.add({"curdate current_date", "() -> DATE", "The date of now().",
                "curdate() = to_date(now())", "1"},
               {2, 2}, current(TypeKind::Date, false), kZoneAndInstant);
  registry.add({"curtime current_time", "([places]) -> TIME", "The time of now().",
                "curtime() = time(now())", "1"},
               {2, 3}, current(TypeKind::Time, false), kZoneAndInstant);
  registry.add({"utc_timestamp", "([places]) -> DATETIME", "When the statement started, in UTC.",
                "utc_timestamp() = convert_tz(now(), @@time_zone, 'UTC')", "1"},
               {2, 3}, current(TypeKind::DateTime, true), kZoneAndInstant);
}

}  // namespace

void addClockFunctions(Registry& registry) {
  registry.addOperator("$local_time", {2, 2}, bindLocalTime);
  addCurrentTime(registry);
  registry.add({"convert_tz", "(datetime, from, to) -> DATETIME",
                "The same instant in another zone, named or an offset. NULL for an unknown zone.",
                "convert_tz('2019-08-01 13:21:03', 'Asia/Shanghai', 'America/Los_Angeles')",
                "2019-07-31 22:21:03"},
               {3, 3}, bindConvertZone);
  registry.add({"unix_timestamp", "([datetime[, format]]) -> BIGINT or DECIMAL",
                "The seconds since 1970 of a time in the session's zone, by default now. 0 for an "
                "earlier one.",
                "unix_timestamp('2007-11-30 10:30:19')", "1196418619"},
               {2, 4}, bindUnixTimestamp, kZoneAndInstant);
  registry.add({"from_unixtime", "(seconds[, format]) -> STRING",
                "Writes a Unix time in the session's zone, as date_format does. NULL if negative.",
                "from_unixtime(1196440219)", "2007-11-30 16:30:19"},
               {2, 3}, bindFromUnixTime, kZone);
  registry.add(
      {"from_second", "(n) -> DATETIME", "The time `n` seconds after 1970, in the session's zone.",
       "from_second(86400)", "1970-01-02 00:00:00"},
      {2, 2}, fromUnits(0), kZone);
  registry.add({"from_millisecond", "(n) -> DATETIME(3)", "The same for milliseconds.",
                "from_millisecond(1500)", "1970-01-01 00:00:01.500"},
               {2, 2}, fromUnits(3), kZone);
  registry.add({"from_microsecond", "(n) -> DATETIME(6)", "The same for microseconds.",
                "from_microsecond(1500)", "1970-01-01 00:00:00.001500"},
               {2, 2}, fromUnits(6), kZone);
  registry.add({"second_timestamp", "(datetime) -> BIGINT", "The inverse of from_second.",
                "second_timestamp('1970-01-02')", "86400"},
               {2, 2}, toUnits(0), kZone);
  registry.add({"millisecond_timestamp", "(datetime) -> BIGINT", "The inverse of from_millisecond.",
                "millisecond_timestamp('1970-01-01 00:00:01.5')", "1500"},
               {2, 2}, toUnits(3), kZone);
  registry.add({"microsecond_timestamp", "(datetime) -> BIGINT", "The inverse of from_microsecond.",
                "microsecond_timestamp('1970-01-01 00:00:01.5')", "1500000"},
               {2, 2}, toUnits(6), kZone);
}

}  // namespace tarn::functions
