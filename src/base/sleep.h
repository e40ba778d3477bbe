// The pause between the rounds of a background thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace tarn {

/// Returns false, and at once, when a stop is requested.
inline bool sleepUnlessStopped(const std::stop_token& stop, std::chrono::microseconds time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace tarn
