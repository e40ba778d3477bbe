// Values seen often are counted as they are. Each value seen once stands for the unsampled rows
// around it, and those hold as many new values as their number divided by how often a rare value
// repeats. Values seen exactly twice tell that. Twins within one stretch say how often it repeats
// nearby, as in a sorted column, and twins in different stretches how often it repeats elsewhere.
// For a shuffled column this comes down to Chao's estimator.
#include "connector/filescan/distinct_estimate.h"

#include <algorithm>
#include <ranges>

namespace tarn {
namespace {

/// With fewer twins than this, the estimate may be off by the factor below by chance alone.
constexpr double kFewTwins = 30;
constexpr double kChanceFactor = 3;

}  // namespace

double estimateDistinct(std::span<SampledValue> sample, const SampleShape& shape) {
  std::ranges::sort(sample, {}, &SampledValue::hash);
  double seen = 0;
  double singles = 0;
  double nearTwins = 0;
  double farTwins = 0;
  const auto sameValue = [](SampledValue left, SampledValue right) {
    return left.hash == right.hash;
  };
  for (const auto equals : sample | std::views::chunk_by(sameValue)) {
    ++seen;
    if (equals.size() == 1) {
      ++singles;
    } else if (equals.size() == 2) {
      ++(equals[0].stretch == equals[1].stretch ? nearTwins : farTwins);
    }
  }
  if (singles == 0) {
    return seen;
  }

  const auto sampled = static_cast<double>(sample.size());
  const double perStretch = sampled / shape.stretches;
  const double rowsElsewhere = std::max(0.0, shape.tableRows - shape.stretchRows);
  const double nearRepeats = 2 * nearTwins / singles * shape.stretchRows / perStretch;
  const double farRepeats =
      2 * farTwins / singles * rowsElsewhere / std::max(1.0, sampled - perStretch);
  const double rowsBehindEach = std::max(0.0, (shape.tableRows / sampled) - 1);
  const double estimate = seen + (singles * rowsBehindEach / (1 + nearRepeats + farRepeats));

  // A range that the sample cannot tell from full is most likely a dense key.
  const bool looksFull = rowsBehindEach > 1 && nearTwins + farTwins < kFewTwins &&
                         estimate * kChanceFactor > shape.most;
  return looksFull ? shape.most : std::min(estimate, shape.most);
}

}  // namespace tarn
