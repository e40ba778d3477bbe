#include "connector/internal/cluster_watch.h"

#include <utility>

#include "base/log.h"
#include "base/sleep.h"
#include "meta/coordination.h"
#include "meta/node_store.h"

namespace tarn {
namespace {

using namespace std::chrono_literals;

constexpr auto kLeaseLookInterval = 250ms;
constexpr auto kLeaseTerm = 5s;
/// After this, a node's running writes are aborted.
constexpr std::chrono::microseconds kLongestSilence = 30s;
/// While the store was away, no node could be heard. They have this long to speak up again.
constexpr auto kReturnTime = 5s;

}  // namespace

ClusterWatch::ClusterWatch(WarehousePtr warehouse, MetadataStore& store)
    : warehouse_(std::move(warehouse)),
      store_(store),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void ClusterWatch::run(const std::stop_token& stop) {
  while (sleepUnlessStopped(stop, kLeaseLookInterval)) {
    try {
      look();
      inTouchSince_ = inTouchSince_.value_or(Clock::now());
    } catch (...) {
      if (std::exchange(inTouchSince_, std::nullopt)) {
        logError(fmt::format("Compaction and clean-up must wait: {}", Error::current().what()));
      }
    }
  }
}

void ClusterWatch::look() {
  if (store_.nodes()->takeLease(kMaintenanceJob, kLeaseTerm)) {
    if (!maintenance_) {
      logInfo("This node now compacts tables and cleans up");
      maintenance_.emplace(warehouse_);
      // The last holder may have left any table half done.
      seenChange_ = 0;
    }
    informMaintenance();
  } else {
    maintenance_.reset();
  }
  store_.coordination()->catchUp();
}

void ClusterWatch::informMaintenance() {
  Coordination& cluster = *store_.coordination();
  if (const int64_t change = store_.changeCount(); change != seenChange_) {
    for (const int64_t table : cluster.tablesWrittenAfter(seenChange_)) {
      maintenance_->noteCommit(table);
    }
    seenChange_ = change;
  }
  const bool allCouldSpeak = inTouchSince_ && Clock::now() - *inTouchSince_ > kReturnTime;
  for (const int64_t table : cluster.abortAbandonedWrites(
           allCouldSpeak ? kLongestSilence : std::chrono::microseconds::max())) {
    maintenance_->noteAbort(table);
  }
}

}  // namespace tarn
