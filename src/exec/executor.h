// Runs physical plans on one node's workers.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "base/cancellation.h"
#include "base/memory_budget.h"
#include "base/settings.h"
#include "catalog/extensions.h"
#include "plan/physical_plan.h"
#include "plan/profile.h"

namespace tarn {

struct NodeResources;
class ScannerScheduler;
class ThreadPool;

/// A query on its way, used by one thread that is not a worker. Workers run only a bounded way
/// ahead of next(). Destroying it stops the query, and waits until its memory is free.
class RunningQuery {
 public:
  virtual ~RunningQuery() = default;

  /// Blocks for the next batch, which has rows; nothing at the end. Throws the query's first error,
  /// or the reason for which it was cancelled.
  virtual std::optional<Batch> next() = 0;

  /// Call it after next() has given the end.
  virtual QueryProfile profile() = 0;
};

/// Owns the workers and the I/O threads. Thread-safe. It must outlive its queries.
class Executor {
 public:
  /// `memory` and `extensions` must outlive it.
  Executor(size_t workers, MemoryBudget& memory, std::filesystem::path spillDirectory,
           const Extensions& extensions);
  ~Executor();

  /// Blocks until there is memory for the query.
  /// Cancelling `cancellation`, from any thread, stops the query. A query that fails or is
  /// abandoned leaves it untouched.
  std::unique_ptr<RunningQuery> start(PhysicalPlan plan, const Settings& settings,
                                      const std::shared_ptr<Cancellation>& cancellation);

 private:
  std::unique_ptr<NodeResources> resources_;
  const Extensions& extensions_;
  std::unique_ptr<ScannerScheduler> scanners_;
  std::unique_ptr<ThreadPool> workers_;
};

}  // namespace tarn
