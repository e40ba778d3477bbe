// The proleptic Gregorian calendar, over the years 0000 to 9999 that DATE and DATETIME hold.
#pragma once

#include <chrono>
#include <cstdint>

#include "base/int128.h"

namespace tarn {

inline constexpr int64_t kNanosPerMicro = 1000;
inline constexpr int64_t kMicrosPerMilli = 1000;
inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;

/// The microseconds in the last place of a time with `scale` decimal places.
constexpr int64_t microsPerUnit(int scale) {
  return kMicrosPerSecond / static_cast<int64_t>(kPowersOfTen[scale]);
}

constexpr std::chrono::year_month_day toCivil(int32_t days) {
  return std::chrono::sys_days(std::chrono::days(days));
}

constexpr int32_t toDays(std::chrono::year_month_day date) {
  return static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

inline constexpr int32_t kMinDate = toDays(std::chrono::year(0) / 1 / 1);
inline constexpr int32_t kMaxDate = toDays(std::chrono::year(9999) / 12 / 31);
inline constexpr int64_t kMinDateTime = kMinDate * kMicrosPerDay;
inline constexpr int64_t kMaxDateTime = ((kMaxDate + 1) * kMicrosPerDay) - 1;
/// A TIME lies within this much of zero: 838:59:59.
inline constexpr int64_t kMaxTime = (839 * kMicrosPerHour) - kMicrosPerSecond;

/// Division that rounds down, as splitting a time before 1970 needs. `divisor` is positive.
constexpr int64_t floorDivide(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

constexpr int32_t dayOf(int64_t micros) {
  return static_cast<int32_t>(floorDivide(micros, kMicrosPerDay));
}

constexpr int64_t timeOfDay(int64_t micros) {
  const int64_t rest = micros % kMicrosPerDay;
  return rest < 0 ? rest + kMicrosPerDay : rest;
}

}  // namespace tarn
