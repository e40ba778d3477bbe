// Java's writer counts days in the Julian calendar up to 1582-10-04, unless it is told otherwise.
#pragma once

#include <cstdint>

#include "vector/calendar.h"

namespace tarn::orc {

inline constexpr int32_t kFirstGregorianDay = toDays(std::chrono::year(1582) / 10 / 15);

/// The day that has the same year, month and day in the proleptic Gregorian calendar. A leap day
/// that it lacks becomes the first of March. `day` is at most some days before DATE's first.
constexpr int32_t fromHybridDay(int32_t day) {
  if (day >= kFirstGregorianDay) {
    return day;
  }
  // From the first of March of the year 200, the two agree for a century. In each other, counted
  // from March, the Julian one has gained a day, unless that century began with a Gregorian leap
  // year.
  constexpr int32_t kJulianCentury = 36'525;
  constexpr int32_t kAgreeing = toDays(std::chrono::year(200) / 3 / 1);
  const int64_t century = floorDivide(day - kAgreeing, kJulianCentury) + 2;
  return static_cast<int32_t>(day - (century - floorDivide(century, 4) - 2));
}

}  // namespace tarn::orc
