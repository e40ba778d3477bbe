// One scan's shared state: its splits, its queue of batches, and its cancellation.
//
// A scan is read in lanes, each of which takes one split after another. For a source that blocks,
// the lanes run on the I/O threads and fill the queue. For any other, each worker is a lane, so
// that a batch is used on the core that decoded it, and the I/O threads only fetch bytes.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "catalog/scan_source.h"
#include "exec/batch_queue.h"
#include "exec/parking.h"
#include "exec/query_context.h"
#include "exec/scan/scan_node.h"
#include "exec/scan/scanner_scheduler.h"
#include "io/traffic.h"

namespace tarn {

/// Asks other nodes for splits of the same scan, without blocking. Unless the query fails, it then
/// calls its argument, with none if they have none to spare.
using SplitBorrower = std::function<void(std::function<void(std::vector<Split>)>)>;

struct ScanDescription {
  /// The plan node whose profile the scanners' counters join.
  uint32_t node = 0;
  /// It lives as long as the query's context.
  const TableHandle* handle = nullptr;
  std::vector<RuntimeFilterProbe> runtimeFilters;
  /// May be empty.
  SplitBorrower borrow;
};

/// Thread-safe. Its jobs keep it alive, and it keeps the query's context alive.
class ScannerContext final : public IoQueue, public std::enable_shared_from_this<ScannerContext> {
 public:
  /// How far the scanners of a source that blocks run ahead of the workers.
  static constexpr size_t kQueueBytes = size_t{16} << 20;

  ScannerContext(std::shared_ptr<QueryContext> query, ScannerScheduler& scheduler,
                 std::unique_ptr<TableScan> scan, ScanDescription description);

  /// One worker's share of the scan's batches. The first call starts the scan.
  std::unique_ptr<ScanReader> openReader();
  /// Stops every scanner, for when no more rows are wanted.
  void stop();

  /// Some of the splits that no lane has begun, which another node must then scan.
  std::vector<Split> lend();

  EventPtr submit(std::function<void()> job) override;

 private:
  class Lane;
  class QueueReader;

  struct WeighedSplit {
    Split split;
    /// For progress. One that was listed weighs 1, and its parts share that.
    double weight = 1;
  };

  /// A lane that is given a split must settle() it once it knows whether that subdivides.
  std::variant<WeighedSplit, EventPtr, EndOfRows> claimSplit();
  /// `weight` is that of all the parts together.
  void settle(std::vector<Split> parts, double weight);
  void noteRead(double weight);
  /// Requires the mutex. False at the end.
  bool listSplit();
  void borrow();

  void start();
  /// Has a lane's next step run on an I/O thread.
  void schedule(std::shared_ptr<Lane> lane);
  void advance(std::shared_ptr<Lane> lane);
  void fail(const Error& error);

  std::shared_ptr<QueryContext> query_;
  ScannerScheduler& scheduler_;
  std::unique_ptr<TableScan> scan_;
  ScanDescription description_;
  Cancellation cancellation_;
  /// Each lane, as it ends, takes what has been counted so far into its profile.
  Traffic traffic_;
  std::once_flag started_;

  std::mutex mutex_;
  std::unique_ptr<SplitSource> listing_;
  bool listed_ = false;
  bool mayBorrow_ = static_cast<bool>(description_.borrow);
  std::deque<WeighedSplit> parts_;
  size_t listedSplits_ = 0;
  double readWeight_ = 0;
  size_t unsettled_ = 0;
  EventPtr settled_;

  BatchQueue queue_;
  Parking parking_;
  std::atomic<size_t> fillingLanes_ = 0;
};

}  // namespace tarn
