#pragma once

#include <cstdint>
#include <mutex>

#include "base/cancellation.h"
#include "base/memory_budget.h"
#include "base/settings.h"
#include "plan/profile.h"

namespace tarn {

/// What all parts of one running query share. Thread-safe.
class QueryContext {
 public:
  QueryContext(Settings settings, size_t workers, MemoryBudget& nodeMemory);

  const Settings& settings() const { return settings_; }
  /// How many tasks a parallel stage should have.
  size_t parallelism() const { return parallelism_; }
  MemoryBudget& memory() { return memory_; }
  /// Holds the query's first error. Cancelling it stops every task and scanner.
  Cancellation& cancellation() { return cancellation_; }

  /// Adds one thread's share to a plan node's profile.
  void record(uint32_t node, const NodeProfile& share);
  QueryProfile profile() const;

 private:
  Settings settings_;
  size_t parallelism_;
  MemoryBudget memory_;
  Cancellation cancellation_;
  mutable std::mutex mutex_;
  QueryProfile profile_;
};

}  // namespace tarn
