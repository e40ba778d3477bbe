// What happened when a plan ran. Plain, serializable values.
#pragma once

#include <cstdint>
#include <map>

#include "base/counters.h"

namespace tarn {

struct NodeProfile {
  /// The rows that the node gave.
  uint64_t rows = 0;
  /// Spent in this node alone, summed over threads.
  uint64_t nanoseconds = 0;
  /// What is particular to the node, such as the row groups that a scan pruned.
  Counters counters;
};

struct QueryProfile {
  /// By PhysicalNode::id. A node that never ran may be absent.
  std::map<uint32_t, NodeProfile> nodes;
  uint64_t wallNanoseconds = 0;
  uint64_t peakReservedBytes = 0;
};

}  // namespace tarn
