// Functions on TIME, which is a time of day or a span of up to 838 hours. Longer spans are clamped.
#include <algorithm>

#include "function/families.h"
#include "function/temporal.h"

namespace tarn::functions {
namespace {

Time clamped(Int128 micros) {
  return {static_cast<int64_t>(std::clamp<Int128>(micros, -kMaxTime, kMaxTime))};
}

MaybeBinding bindTimeDiff(Call call) {
  const Type end = temporalOrTimeType(call[0]);
  const Type start = temporalOrTimeType(call[1]);
  const int scale = std::max(end.scale(), start.scale());
  const bool ofTimes = end.is(TypeKind::Time) || start.is(TypeKind::Time);
  const Type operand = ofTimes ? Type::time(scale) : Type::dateTime(scale);
  return rowwise([](int64_t last, int64_t first) { return clamped(last - first); })
      .taking(0, operand)
      .taking(1, operand)
      .returning(Type::time(scale))
      .bind();
}

MaybeBinding bindSecondsToTime(Call call) {
  const Type& type = call[0].type;
  const bool whole = type.isInteger() || type.is(TypeKind::Null);
  const int scale = whole || type.is(TypeKind::Decimal)
                        ? std::min(type.scale(), Type::kMaxDateTimeScale)
                        : Type::kMaxDateTimeScale;
  const Int128 unit = microsPerUnit(scale);
  const auto convert = [unit](Int128 stored) {
    return clamped(std::clamp<Int128>(stored, -kMaxTime, kMaxTime) * unit);
  };
  return rowwise(convert)
      .taking(0, Type::decimal(Type::kMaxPrecision, scale))
      .returning(Type::time(scale))
      .bind();
}

std::optional<Time> makeTime(int32_t hours, int32_t minutes, int32_t seconds) {
  const Int128 size = (std::abs(int64_t{hours}) * kMicrosPerHour) + (minutes * kMicrosPerMinute) +
                      (seconds * kMicrosPerSecond);
  return onlyIf(minutes >= 0 && minutes < 60 && seconds >= 0 && seconds < 60,
                clamped(hours < 0 ? -size : size));
}

}  // namespace

void addTimeFunctions(Registry& registry) {
  registry.add(
      {"time", "(datetime) -> TIME", "The time of day.", "time('2003-12-31 01:02:03')", "01:02:03"},
      {1, 1}, [](Call call) {
        const Type type = Type::time(temporalOrTimeType(call[0]).scale());
        return bindAllAs(type, call, type, firstArgument);
      });
  registry.add({"timediff", "(end, start) -> TIME", "The span between two datetimes, or two times.",
                "timediff('2008-12-31 23:59:59', '2008-12-30 01:01:01')", "46:58:58"},
               {2, 2}, bindTimeDiff);
  registry.add(
      {"time_to_sec", "(time) -> INT", "The whole seconds.", "time_to_sec('22:23:00')", "80580"},
      rowwise([](Time time) -> int32_t { return time.value / kMicrosPerSecond; }));
  registry.add({"sec_to_time", "(seconds) -> TIME", "The inverse of time_to_sec.",
                "sec_to_time(2378)", "00:39:38"},
               {1, 1}, bindSecondsToTime);
  registry.add({"maketime", "(hours, minutes, seconds) -> TIME", "A time of its fields.",
                "maketime(12, 15, 30)", "12:15:30"},
               rowwise(makeTime).returning(TypeKind::Time));
}

}  // namespace tarn::functions
