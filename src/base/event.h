// The thing that a parked task waits for.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace tarn {

/// Happens once. Thread-safe.
class Event {
 public:
  /// Runs the callbacks on this thread. Later calls do nothing.
  void signal();
  bool happened() const;
  /// Runs `callback` on signal(), or now if that has happened. It must be quick and not throw.
  void subscribe(std::function<void()> callback);
  /// Blocks the thread, so it is not for workers.
  void wait();

 private:
  mutable std::mutex mutex_;
  bool happened_ = false;
  std::vector<std::function<void()>> callbacks_;
};

using EventPtr = std::shared_ptr<Event>;

}  // namespace tarn
