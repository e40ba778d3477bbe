#include "function/time_zone.h"

#include <algorithm>
#include <sstream>
#include <string>

#include "base/error.h"
#include "base/names.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

/// Of a zone such as "+08:00" or "-3:30".
std::optional<int64_t> parseOffset(std::string_view zone) {
  constexpr std::chrono::hours kLargestOffset(14);
  std::istringstream text{std::string(zone.substr(1))};
  std::chrono::minutes offset{};
  if (!(text >> std::chrono::parse("%H:%M", offset)) || text.peek() != EOF ||
      offset > kLargestOffset) {
    return std::nullopt;
  }
  return (zone.starts_with('-') ? -offset.count() : offset.count()) * kMicrosPerMinute;
}

/// Null if no zone has this name, in any case.
const std::chrono::time_zone* findZone(std::string_view name) {
  const std::chrono::tzdb& database = std::chrono::get_tzdb();
  const auto isNamed = [&](const auto& entry) { return equalsIgnoreCase(entry.name(), name); };
  if (const auto zone = std::ranges::find_if(database.zones, isNamed);
      zone != database.zones.end()) {
    return &*zone;
  }
  const auto link = std::ranges::find_if(database.links, isNamed);
  return link == database.links.end() ? nullptr : database.locate_zone(link->name());
}

/// The first and last periods of a zone reach further than 64 bits of microseconds.
int64_t toMicros(std::chrono::sys_seconds time) {
  constexpr int64_t kFarthest = INT64_MAX / kMicrosPerSecond;
  return std::clamp<int64_t>(time.time_since_epoch().count(), -kFarthest, kFarthest) *
         kMicrosPerSecond;
}

}  // namespace

LocalClock::LocalClock(std::string_view zone) {
  std::optional<LocalClock> clock = find(zone);
  if (!clock) {
    throwUser(ErrorCode::UnknownTimeZone, "Unknown time zone '{}'", zone);
  }
  *this = *std::move(clock);
}

std::optional<LocalClock> LocalClock::find(std::string_view zone) {
  LocalClock clock;
  // UTC is the common case, and loading the zone database takes many milliseconds.
  const bool isUtc = equalsIgnoreCase(zone, "UTC");
  if (isUtc || zone.starts_with('+') || zone.starts_with('-')) {
    const std::optional<int64_t> offset = isUtc ? 0 : parseOffset(zone);
    if (!offset) {
      return std::nullopt;
    }
    clock.periods_ = {{.begin = INT64_MIN, .end = INT64_MAX, .offset = *offset}};
    return clock;
  }
  // In Doris, CST is China Standard Time.
  clock.zone_ = findZone(equalsIgnoreCase(zone, "CST") ? "Asia/Shanghai" : zone);
  return clock.zone_ == nullptr ? std::nullopt : std::optional(std::move(clock));
}

int64_t LocalClock::toInstant(int64_t local) {
  // No zone was ever a whole day from UTC, so the answer is in this period or a later one.
  Period period = periodOf(local - kMicrosPerDay);
  while (local - period.offset >= period.end) {
    const Period next = periodOf(period.end);
    if (local - next.offset < next.begin) {
      break;
    }
    period = next;
  }
  return local - period.offset;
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
