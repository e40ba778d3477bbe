#include "exec/query_context.h"

#include <algorithm>
#include <utility>

namespace tarn {

namespace {

/// A buffer takes at most this part of a worker's share of the memory, and this many bytes.
constexpr size_t kBufferPart = 32;
constexpr size_t kLargestBuffer = size_t{64} << 20;

}  // namespace

QueryContext::QueryContext(Settings settings, const PhysicalNode& plan, NodeResources& node,
                           Cancellation& waiting)
    : settings_(std::move(settings)),
      node_(node),
      parallelism_(settings_.parallelPipelineTaskNum == 0
                       ? node.workers
                       : std::min<size_t>(node.workers, settings_.parallelPipelineTaskNum)),
      memory_("exec_mem_limit",
              settings_.execMemLimit == 0 ? MemoryBudget::kUnlimited : settings_.execMemLimit,
              &node.memory),
      promise_(node.admission, Demand::of(plan, parallelism_), memory_.limit(), waiting) {}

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
  NodeProfile& total = profile_.nodes[node];
  total.rows += share.rows;
  total.nanoseconds += share.nanoseconds;
  total.counters.merge(share.counters);
}

QueryProfile QueryContext::profile() const {
  const std::scoped_lock lock(mutex_);
  QueryProfile profile = profile_;
  profile.peakReservedBytes = memory_.peak();
  return profile;
}

}  // namespace tarn
