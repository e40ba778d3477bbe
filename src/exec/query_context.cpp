#include "exec/query_context.h"

#include <algorithm>
#include <utility>

#include "exec/scan/scan_progress.h"

namespace tarn {

namespace {

/// A buffer takes at most this part of a worker's share of the memory, and this many bytes.
constexpr size_t kBufferPart = 32;
constexpr size_t kLargestBuffer = size_t{128} << 20;

size_t parallelismOf(const Settings& settings, size_t workers) {
  const size_t asked = settings.parallelPipelineTaskNum;
  return asked == 0 ? workers : std::min(workers, asked);
}

}  // namespace

QueryContext::QueryContext(Settings settings, const PhysicalNode& plan, NodeResources& node,
                           Cancellation& waiting, Seat seat)
    : settings_(std::move(settings)),
      node_(node),
      seat_(seat),
      usesWorkers_(hasOperator<physical::Scan>(plan) || hasOperator<physical::Exchange>(plan)),
      parallelism_(usesWorkers_ ? parallelismOf(settings_, node.workers) : 1),
      memory_("exec_mem_limit",
              settings_.execMemLimit == 0 ? MemoryBudget::kUnlimited : settings_.execMemLimit,
              &node.memory),
      promise_(node.admission, Demand::of(plan, parallelism_, seat_), memory_.limit(), waiting),
      progress_(std::make_shared<ScanProgress>()) {
  // Sources size their splits by it.
  settings_.parallelPipelineTaskNum = parallelism_;
}

void QueryContext::cancelFromOutside(const Error& reason) {
  std::call_once(fate_, [&] { cancellation_.cancel(reason); });
}

void QueryContext::passPointOfNoReturn() {
  std::call_once(fate_, [] {});
  cancellation_.throwIfCancelled();
}

bool QueryContext::hasRoom(size_t kept, size_t more) {
  const size_t wanted = kept + more;
  // Half as much again stays free: for the copies that the operator makes as it rearranges its
  // rows, and for the operators after it.
  return !settings_.enableForceSpill &&
         (wanted <= bufferBytes() / 2 || promise_.covers(memory_.reserved() + more + (wanted / 2)));
}

size_t QueryContext::bufferBytes() const {
  return std::min(kLargestBuffer, promise_.limit() / parallelism_ / kBufferPart);
}

void QueryContext::record(uint32_t node, const NodeProfile& share) {
  const std::scoped_lock lock(mutex_);
  profile_.nodes[node].add(share);
}

QueryProfile QueryContext::profile() const {
  const std::scoped_lock lock(mutex_);
  QueryProfile profile = profile_;
  profile.peakReservedBytes = memory_.peak();
  return profile;
}

}  // namespace tarn
