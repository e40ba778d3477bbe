#pragma once

#include <functional>
#include <mutex>
#include <unordered_set>

#include "base/event.h"

namespace tarn {

/// Holds work that waits for events, such that a cancellation can wake all of it. Thread-safe.
class Parking {
 public:
  /// Calls `resume` once: when `until` happens, or on wakeAll(). It must keep this object alive.
  void park(const EventPtr& until, std::function<void()> resume);
  /// From now on, nothing stays parked.
  void wakeAll();

 private:
  std::mutex mutex_;
  bool woken_ = false;
  std::unordered_set<EventPtr> alarms_;
};

}  // namespace tarn
