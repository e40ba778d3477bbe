#include "base/watchdog.h"

#include <algorithm>
#include <utility>

namespace tarn {

Watchdog::Watch::Watch(Watchdog& watchdog, std::shared_ptr<Cancellation> cancellation,
                       std::chrono::seconds timeout)
    : watchdog_(watchdog), key_(Clock::now() + timeout, cancellation.get()) {
  const std::scoped_lock lock(watchdog_.mutex_);
  watchdog_.entries_.emplace(key_, Entry{std::move(cancellation), timeout});
  if (key_.first < watchdog_.nextLook_) {
    watchdog_.nextLook_ = key_.first;
    watchdog_.changed_.notify_one();
  }
}

Watchdog::Watch::~Watch() {
  const std::scoped_lock lock(watchdog_.mutex_);
  watchdog_.entries_.erase(key_);
}

void Watchdog::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Clock::time_point planned = nextLook_;
    // The standard library overflows on the farthest time, and would then never sleep.
    const auto wake = std::min<Clock::time_point>(planned, Clock::now() + std::chrono::days(1));
    if (changed_.wait_until(lock, stop, wake, [&] { return nextLook_ != planned; })) {
      continue;
    }
    while (!entries_.empty() && entries_.begin()->first.first <= Clock::now()) {
      const Entry late = std::move(entries_.extract(entries_.begin()).mapped());
      late.cancellation->cancel(
          {ErrorKind::Resource, ErrorCode::Timeout,
           fmt::format("The statement ran past its query_timeout of {} s", late.timeout.count())});
    }
    nextLook_ = entries_.empty() ? Clock::time_point::max() : entries_.begin()->first.first;
  }
}

}  // namespace tarn
