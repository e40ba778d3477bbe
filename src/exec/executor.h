// Runs physical plans on one node's workers.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "base/cancellation.h"
#include "base/memory_budget.h"
#include "base/settings.h"
#include "catalog/extensions.h"
#include "exec/seat.h"
#include "plan/physical_plan.h"
#include "plan/profile.h"

namespace tarn {

class Fragments;
struct NodeResources;
class QueryContext;
class OtherNodes;
class ScannerScheduler;
class ScanProgress;
class ThreadPool;

/// A query on its way, used by one thread that is not a worker. Workers run only a bounded way
/// ahead of next(). Destroying it stops the query, and waits until its memory is free.
class RunningQuery {
 public:
  virtual ~RunningQuery() = default;

  virtual const PhysicalPlan& plan() const = 0;

  /// Blocks for the next batch, which has rows; nothing at the end. Throws the query's first error,
  /// or the reason for which it was cancelled.
  virtual std::optional<Batch> next() = 0;

  /// Call it after next() has given the end.
  virtual QueryProfile profile() = 0;

  /// Null if its scans run on other nodes. It may outlive the query.
  virtual std::shared_ptr<ScanProgress> progress() const { return nullptr; }
};

/// One node's part in a query. Destroying it stops that part, and waits until its memory is free,
/// so it is not for a worker. Thread-safe.
class NodeQuery {
 public:
  NodeQuery(PhysicalPlan plan, std::shared_ptr<QueryContext> context,
            std::shared_ptr<Fragments> fragments, EventPtr released)
      : plan_(std::move(plan)),
        context_(std::move(context)),
        fragments_(std::move(fragments)),
        released_(std::move(released)) {}
  NodeQuery(const NodeQuery&) = delete;
  NodeQuery& operator=(const NodeQuery&) = delete;
  ~NodeQuery();

  const PhysicalPlan& plan() const { return plan_; }
  const std::shared_ptr<QueryContext>& context() const { return context_; }
  /// Null unless the plan has exchanges.
  const std::shared_ptr<Fragments>& fragments() const { return fragments_; }

 private:
  PhysicalPlan plan_;
  std::shared_ptr<QueryContext> context_;
  std::shared_ptr<Fragments> fragments_;
  /// Happens when the last task or scanner has let go of the context.
  EventPtr released_;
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

  /// The two halves of start(), for a plan with exchanges. The first runs nothing: a fragment
  /// starts when its rows are asked for.
  std::shared_ptr<NodeQuery> admit(PhysicalPlan plan, const Settings& settings, Seat seat,
                                   std::shared_ptr<OtherNodes> remote, Cancellation& cancellation);
  std::unique_ptr<RunningQuery> startRoot(const std::shared_ptr<NodeQuery>& query);

  const Extensions& extensions() const { return extensions_; }

 private:
  std::unique_ptr<NodeResources> resources_;
  const Extensions& extensions_;
  std::unique_ptr<ScannerScheduler> scanners_;
  std::unique_ptr<ThreadPool> workers_;
};

}  // namespace tarn
