// A physical plan in the words of EXPLAIN. Unlike the plan, it holds no credentials.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tarn {

struct PhysicalNode;

struct OperatorOutline {
  /// The key of its profile.
  uint32_t id = 0;
  /// Zero for the root.
  uint32_t depth = 0;
  std::string title;
  std::vector<std::string> details;
  double estimatedRows = 0;
};

/// Each operator comes before its inputs.
using PlanOutline = std::vector<OperatorOutline>;

PlanOutline outlineOf(const PhysicalNode& plan);

}  // namespace tarn
