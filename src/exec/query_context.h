#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>

#include "base/cancellation.h"
#include "base/memory_budget.h"
#include "base/settings.h"
#include "base/value_cache.h"
#include "exec/admission/admission.h"
#include "exec/seat.h"
#include "plan/profile.h"

namespace tarn {

class ScanProgress;

/// What a node has for its queries. It outlives them.
struct NodeResources {
  /// The partition cache does not give way to queries, so it takes at most this much, and at most
  /// this part of the memory.
  static constexpr size_t kLargestPartitionCache = size_t{1} << 30;
  static constexpr size_t kPartitionCachePart = 32;

  size_t workers;
  MemoryBudget& memory;
  std::filesystem::path spillDirectory;
  Admission admission{memory.limit()};
  ValueCache partitionCache{std::min(kLargestPartitionCache, memory.limit() / kPartitionCachePart),
                            memory};
};

/// What all parts of one running query share on one node. Thread-safe.
class QueryContext {
 public:
  /// Blocks until the query is admitted, and throws if `waiting` is cancelled first.
  QueryContext(Settings settings, const PhysicalNode& plan, NodeResources& node,
               Cancellation& waiting, Seat seat = {});

  const Settings& settings() const { return settings_; }
  const Seat& seat() const { return seat_; }
  /// If not, it runs on its caller's thread.
  bool usesWorkers() const { return usesWorkers_; }
  /// How many tasks a parallel stage should have.
  size_t parallelism() const { return parallelism_; }
  /// Holds the query's first error. Cancelling it stops every task and scanner.
  Cancellation& cancellation() { return cancellation_; }
  /// Cancels it on behalf of its statement, unless it has passed the point of no return.
  void cancelFromOutside(const Error& reason);
  /// For a query that is about to change the world: it throws if the query was cancelled. From then
  /// on the query can still fail, but no cancellation can hide that it succeeded.
  void passPointOfNoReturn();

  MemoryBudget& memory() { return memory_; }
  /// Whether an operator that keeps `kept` bytes may reserve `more`. If not, it should spill.
  bool hasRoom(size_t kept, size_t more);
  /// What one worker's buffer or table may take without asking.
  size_t bufferBytes() const;
  /// Tells the queue that the query waits for its client, and needs only what it has.
  void idle() { promise_.lowerTo(memory_.reserved()); }
  const std::filesystem::path& spillDirectory() const { return node_.spillDirectory; }
  ValueCache& partitionCache() { return node_.partitionCache; }

  /// Adds one thread's share to a plan node's profile.
  void record(uint32_t node, const NodeProfile& share);
  QueryProfile profile() const;
  const std::shared_ptr<ScanProgress>& progress() const { return progress_; }

 private:
  Settings settings_;
  NodeResources& node_;
  Seat seat_;
  bool usesWorkers_;
  size_t parallelism_;
  MemoryBudget memory_;
  Admission::Promise promise_;
  const std::shared_ptr<ScanProgress> progress_;
  Cancellation cancellation_;
  /// Taken by the first of cancelFromOutside() and passPointOfNoReturn().
  std::once_flag fate_;
  mutable std::mutex mutex_;
  QueryProfile profile_;
};

}  // namespace tarn
