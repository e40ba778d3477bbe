// Roughly what the executor spends, in nanoseconds. Only the ratios matter.
#pragma once

#include <algorithm>
#include <cmath>

namespace tarn::planner::cost {

inline constexpr double kScanValue = 2.0;
inline constexpr double kBuildRow = 18.0;
/// Copying one column of a row into a join's table or its output.
inline constexpr double kCopyValue = 1.0;
inline constexpr double kTestPair = 3.0;
inline constexpr double kNewGroup = 30.0;
inline constexpr double kFixedKey = 3.0;
inline constexpr double kStringKey = 12.0;

/// One look-up in a hash table, which slows as the table outgrows the caches.
inline double lookUp(double tableRows) {
  constexpr double kInCache = 2.0;
  constexpr double kInMemory = 10.0;
  constexpr double kCachedRows = 32'768;
  return std::clamp(kInCache + std::log2(std::max(tableRows, 1.0) / kCachedRows), kInCache,
                    kInMemory);
}

}  // namespace tarn::planner::cost
