// Waiting, for code that is handed no cancellation, as a function's kernel is not.
#pragma once

#include <chrono>

#include "base/cancellation.h"

namespace tarn {

/// Says whose work this thread does, for as long as it lives.
class WorkScope {
 public:
  explicit WorkScope(Cancellation& cancellation);
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope();

 private:
  Cancellation* outer_;
};

/// Blocks the thread. Throws soon after the work of its scope, if it has one, is cancelled.
void pauseFor(std::chrono::duration<double> span);

}  // namespace tarn
