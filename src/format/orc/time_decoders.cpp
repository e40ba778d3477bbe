// A date is days since 1970. A timestamp is seconds since 2015 began in the writer's zone, and in
// another stream, nanoseconds. It stands for the writer's wall-clock time, unless it is an instant.
#include <algorithm>
#include <array>

#include "format/orc/column_decoder.h"
#include "format/orc/hybrid_calendar.h"
#include "function/time_zone.h"

namespace tarn::orc {
namespace {

using enum IntegerRuns::Sign;

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr int64_t kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;
constexpr int32_t kFirstDay = toDays(std::chrono::year(2015) / 1 / 1);
/// A zone and a calendar move a time by fewer days than this.
constexpr int32_t kSlackDays = 5;

class DateDecoder final : public ValueDecoder {
 public:
  DateDecoder(const ColumnLayout& column, StripeReader& stripe)
      : isHybrid_(stripe.file().isHybridCalendar),
        days_(stripe.openIntegers(column.id, StreamKind::Data, Signed)) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer stored = days_.pick(count, wanted);
    const std::span<int64_t> days(stored.as<int64_t>(), wanted.size());
    if (isHybrid_) {
      requireWithin(stored, kMinDate - kSlackDays, kMaxDate, TypeKind::Date);
      std::ranges::transform(days, days.begin(), fromHybridDay);
    }
    requireWithin(stored, kMinDate, kMaxDate, TypeKind::Date);
    const Buffer values = Buffer::allocate<int32_t>(days.size());
    std::ranges::copy(days, values.as<int32_t>());
    return Column::flat(TypeKind::Date, days.size(), values);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override { days_.seek(own); }

 private:
  bool isHybrid_;
  IntegerRuns days_;
};

LocalClock writersClock(std::string_view zone) {
  // Java names a bare offset GMT+08:00.
  const bool isOffset = zone.contains(':') && zone.starts_with("GMT");
  auto clock = LocalClock::find(zone.empty() ? "UTC" : zone.substr(isOffset ? 3 : 0));
  if (!clock) {
    throwData("it was written in the time zone '{}', which is not known here", zone);
  }
  return *std::move(clock);
}

class TimestampDecoder final : public ValueDecoder {
 public:
  TimestampDecoder(const ColumnLayout& column, StripeReader& stripe)
      : type_(column.field.type),
        isHybrid_(stripe.file().isHybridCalendar),
        clock_(column.kind == Kind::Instant ? LocalClock(stripe.context().settings.timeZone)
                                            : writersClock(stripe.stripe().timeZone)),
        epoch_(column.kind == Kind::Instant ? kFirstDay * kMicrosPerDay
                                            : clock_.toInstant(kFirstDay * kMicrosPerDay)),
        seconds_(stripe.openIntegers(column.id, StreamKind::Data, Signed)),
        nanos_(stripe.openIntegers(column.id, StreamKind::Secondary, Unsigned)) {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer values = seconds_.pick(count, wanted);
    const Buffer nanos = nanos_.pick(count, wanted);
    const std::span<int64_t> times(values.as<int64_t>(), wanted.size());
    requireWithin(values, (kMinDate - kSlackDays - kFirstDay) * kSecondsPerDay,
                  (kMaxDate + kSlackDays - kFirstDay) * kSecondsPerDay, type_);
    for (size_t i = 0; i < times.size(); ++i) {
      times[i] = toInstant(times[i], nanos.as<int64_t>()[i]);
    }
    if (!clock_.isUtc()) {
      clock_.toLocal(times, times.data());
    }
    for (size_t i = 0; isHybrid_ && i < times.size(); ++i) {
      times[i] = (fromHybridDay(dayOf(times[i])) * kMicrosPerDay) + timeOfDay(times[i]);
    }
    requireWithin(values, kMinDateTime, kMaxDateTime, type_);
    return Column::flat(type_, times.size(), values);
  }

  void seek(Positions& own, const IndexPositions& /*others*/) override {
    seconds_.seek(own);
    nanos_.seek(own);
  }

 private:
  int64_t toInstant(int64_t seconds, int64_t storedNanos) const {
    // The lowest three bits count the zeros that were dropped, less one.
    static constexpr std::array<int64_t, 8> kFactors = {
        1, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    const int64_t nanos =
        std::clamp(storedNanos >> 3, -kNanosPerSecond, kNanosPerSecond) * kFactors[storedNanos & 7];
    if (std::abs(nanos) >= kNanosPerSecond) {
      throwOutOfRange(type_);
    }
    const int64_t whole = epoch_ + (seconds * kMicrosPerSecond);
    // Before 1970, writers round the time in milliseconds toward zero to get its seconds.
    const bool wasRoundedUp = whole < 0 && nanos >= kNanosPerMilli;
    return whole - (wasRoundedUp ? kMicrosPerSecond : 0) + floorDivide(nanos, kNanosPerMicro);
  }

  Type type_;
  bool isHybrid_;
  /// The one on which the values are shown.
  LocalClock clock_;
  int64_t epoch_;
  IntegerRuns seconds_;
  IntegerRuns nanos_;
};

}  // namespace

ValueDecoderPtr decodeTimes(const ColumnLayout& column, StripeReader& stripe) {
  if (column.kind == Kind::Date) {
    return std::make_unique<DateDecoder>(column, stripe);
  }
  return std::make_unique<TimestampDecoder>(column, stripe);
}

}  // namespace tarn::orc
