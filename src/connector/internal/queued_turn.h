// A table's turn: among the threads of this process, and then among the nodes of its cluster.
#pragma once

#include <memory>
#include <mutex>

#include "catalog/internal_catalog.h"
#include "meta/coordination.h"

namespace tarn {

/// A shared_ptr must own it. It then lives for as long as it is taken.
class QueuedTurn : public TableTurn, public std::enable_shared_from_this<QueuedTurn> {
 public:
  /// `cluster` must outlive it. A single node has none.
  QueuedTurn(int64_t table, Coordination* cluster) : table_(table), cluster_(cluster) {}

  int64_t table() const override { return table_; }
  std::unique_lock<TableTurn> take(const Cancellation& cancellation) override;
  void unlock() override;

  /// Keeps this process's other threads from it, unless one has it. Other nodes are not asked.
  std::unique_lock<std::recursive_timed_mutex> tryHere() { return {mutex_, std::try_to_lock}; }

 private:
  void awaitOtherNodes(const Cancellation& cancellation);

  int64_t table_;
  Coordination* cluster_;
  std::recursive_timed_mutex mutex_;
  /// How many times over its holder has taken it.
  int depth_ = 0;
  /// Set while it is taken, as a lock may outlive the table that gave it.
  std::shared_ptr<QueuedTurn> self_;
};

}  // namespace tarn
