#include "exec/query_context.h"

#include <algorithm>
#include <utility>

namespace tarn {

QueryContext::QueryContext(Settings settings, size_t workers, MemoryBudget& nodeMemory)
    : settings_(std::move(settings)),
      parallelism_(settings_.parallelPipelineTaskNum == 0
                       ? workers
                       : std::min<size_t>(workers, settings_.parallelPipelineTaskNum)),
      memory_("exec_mem_limit",
              settings_.execMemLimit == 0 ? MemoryBudget::kUnlimited : settings_.execMemLimit,
              &nodeMemory) {}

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
