#include "format/time_zone.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <string>

#include "base/error.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

[[noreturn]] void throwUnknownZone(std::string_view zone) {
  throwUser(ErrorCode::UnknownTimeZone, "Unknown time zone '{}'", zone);
}

int64_t parseOffset(std::string_view zone) {
  std::istringstream text{std::string(zone.substr(1))};
  std::chrono::minutes offset{};
  if (!(text >> std::chrono::parse("%H:%M", offset))) {
    throwUnknownZone(zone);
  }
  return (zone.starts_with('-') ? -offset.count() : offset.count()) * kMicrosPerMinute;
}

/// The first and last periods of a zone reach further than 64 bits of microseconds.
int64_t toMicros(std::chrono::sys_seconds time) {
  constexpr int64_t kFarthest = INT64_MAX / kMicrosPerSecond;
  return std::clamp<int64_t>(time.time_since_epoch().count(), -kFarthest, kFarthest) *
         kMicrosPerSecond;
}

}  // namespace

LocalClock::LocalClock(std::string_view zone) {
  // UTC is the common case, and loading the zone database takes many milliseconds.
  if (zone == "UTC" || zone.starts_with('+') || zone.starts_with('-')) {
    periods_ = {
        {.begin = INT64_MIN, .end = INT64_MAX, .offset = zone == "UTC" ? 0 : parseOffset(zone)}};
    return;
  }
  try {
    zone_ = std::chrono::locate_zone(zone);
  } catch (const std::runtime_error&) {
    throwUnknownZone(zone);
  }
}

void LocalClock::toLocal(std::span<const int64_t> instants, int64_t* local) {
  Period period{};
  for (const int64_t instant : instants) {
    if (instant < period.begin || instant >= period.end) {
      period = periodOf(instant);
    }
    *local++ = instant + period.offset;
  }
}

std::pair<int64_t, int64_t> LocalClock::localBounds(int64_t first, int64_t last) {
  const Period period = periodOf(first);
  if (last < period.end) {
    return {first + period.offset, last + period.offset};
  }
  // No zone was ever a whole day from UTC.
  return {first - kMicrosPerDay, last + kMicrosPerDay};
}

LocalClock::Period LocalClock::periodOf(int64_t instant) {
  const auto next = std::ranges::upper_bound(periods_, instant, {}, &Period::end);
  if (next != periods_.end() && next->begin <= instant) {
    return *next;
  }
  const std::chrono::sys_info info = zone_->get_info(
      std::chrono::sys_seconds(std::chrono::seconds(floorDivide(instant, kMicrosPerSecond))));
  return *periods_.insert(next, {.begin = toMicros(info.begin),
                                 .end = toMicros(info.end),
                                 .offset = info.offset.count() * kMicrosPerSecond});
}

}  // namespace tarn
