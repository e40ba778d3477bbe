#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/event.h"

namespace tarn {

/// Stops one statement, and keeps the first reason given. Thread-safe.
class Cancellation {
 public:
  void cancel(const Error& reason);
  /// Cancels with the error that KILL QUERY and Ctrl-C give.
  void interrupt();

  bool cancelled() const { return cancelled_.load(std::memory_order_acquire); }
  void throwIfCancelled() const;
  /// Requires cancelled().
  const Error& reason() const;
  /// Happens on the first cancel(), so that waiters can wake.
  Event& event() { return event_; }

 private:
  std::once_flag first_;
  std::optional<Error> reason_;
  std::atomic<bool> cancelled_ = false;
  Event event_;
};

}  // namespace tarn
