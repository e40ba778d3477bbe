// A line at the bottom of the terminal that says how far a long statement has come.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>

namespace tarn {

class Session;

/// For the life of one statement. It draws nothing unless a person is watching.
class ProgressBar {
 public:
  /// `session` must outlive it.
  explicit ProgressBar(const Session& session);
  ~ProgressBar();

  /// Writes whole lines to standard output, and keeps them clear of the bar.
  void print(std::string_view text);

 private:
  void run(const std::stop_token& stop);
  /// Requires the mutex, or that the thread has ended.
  void erase();

  const Session& session_;
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  bool isDrawn_ = false;
  std::jthread thread_;
};

}  // namespace tarn
