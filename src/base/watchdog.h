#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "base/cancellation.h"

namespace tarn {

/// Cancels statements that run past their `query_timeout`. Thread-safe.
class Watchdog {
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::shared_ptr<Cancellation> cancellation;
    std::chrono::seconds timeout;
  };
  /// Statements with one deadline differ by their cancellation.
  using Key = std::pair<Clock::time_point, const Cancellation*>;

 public:
  /// Watches one statement for as long as it lives, which is not past the watchdog.
  class Watch {
   public:
    Watch(Watchdog& watchdog, std::shared_ptr<Cancellation> cancellation,
          std::chrono::seconds timeout);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    Watchdog& watchdog_;
    Key key_;
  };

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, Entry> entries_;
  /// A later deadline than this need not wake the thread, so most statements do not.
  Clock::time_point nextLook_ = Clock::time_point::max();
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace tarn
