// Each value seen once stands for the unsampled rows around it, and those hold as many new values
// as their number divided by how often a rare value repeats. Values seen exactly twice tell that.
// Twins within one stretch say how often it repeats nearby, as in a sorted column, and twins in
// different stretches how often it repeats elsewhere. For a shuffled column this comes down to
// Chao's estimator.
//
// Values in long runs, as the dates of a log are, are never seen just once. So the same is done
// with stretches for rows: a repeated value that only one stretch has stands for the unsampled
// stretches.
#include "connector/filescan/distinct_estimate.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tarn {
namespace {

/// With fewer twins than this, the estimate may be off by the factor below by chance alone.
constexpr double kFewTwins = 30;
constexpr double kChanceFactor = 3;

/// Counts of different values.
struct Tally {
  double seen = 0;
  double singles = 0;
  double nearTwins = 0;
  double farTwins = 0;
  /// Of those seen more than once.
  double inOneStretch = 0;
  double inTwoStretches = 0;
};

Tally tallyOf(std::span<SampledValue> sample) {
  std::ranges::sort(sample, {}, [](SampledValue one) { return std::pair(one.hash, one.stretch); });
  const auto sameValue = [](SampledValue left, SampledValue right) {
    return left.hash == right.hash;
  };
  const auto sameStretch = [](SampledValue left, SampledValue right) {
    return left.stretch == right.stretch;
  };
  Tally tally;
  for (const auto equals : sample | std::views::chunk_by(sameValue)) {
    ++tally.seen;
    if (equals.size() == 1) {
      ++tally.singles;
      continue;
    }
    const auto stretches = std::ranges::distance(equals | std::views::chunk_by(sameStretch));
    if (equals.size() == 2) {
      ++(stretches == 1 ? tally.nearTwins : tally.farTwins);
    }
    if (stretches <= 2) {
      ++(stretches == 1 ? tally.inOneStretch : tally.inTwoStretches);
    }
  }
  return tally;
}

/// How many values lie in runs that no stretch touches.
double unseenRuns(const Tally& tally, const SampleShape& shape) {
  // A stretch starts within some run however long runs are, so its first value says nothing.
  const double runs = tally.inOneStretch - shape.stretches;
  const double stretchesBehindEach = (shape.tableRows / shape.stretchRows / shape.stretches) - 1;
  if (runs <= 0 || stretchesBehindEach <= 0) {
    return 0;
  }
  const double repeats = 2 * tally.inTwoStretches / runs * stretchesBehindEach;
  return runs * stretchesBehindEach / (1 + repeats);
}

}  // namespace

double estimateDistinct(std::span<SampledValue> sample, const SampleShape& shape) {
  const Tally tally = tallyOf(sample);
  const double common = tally.seen + unseenRuns(tally, shape);
  // Either end of a stretch may cut a sliver off a long run.
  const double slivers = tally.inOneStretch > tally.seen / 2 ? 2 * shape.stretches : 0;
  if (tally.singles <= slivers) {
    return std::min(common, shape.most);
  }

  const auto sampled = static_cast<double>(sample.size());
  const double perStretch = sampled / shape.stretches;
  const double rowsElsewhere = std::max(0.0, shape.tableRows - shape.stretchRows);
  const double nearRepeats = 2 * tally.nearTwins / tally.singles * shape.stretchRows / perStretch;
  const double farRepeats =
      2 * tally.farTwins / tally.singles * rowsElsewhere / std::max(1.0, sampled - perStretch);
  const double rowsBehindEach = std::max(0.0, (shape.tableRows / sampled) - 1);
  const double estimate =
      common + (tally.singles * rowsBehindEach / (1 + nearRepeats + farRepeats));

  // A range that the sample cannot tell from full is most likely a dense key.
  const bool looksFull = rowsBehindEach > 1 && tally.nearTwins + tally.farTwins < kFewTwins &&
                         estimate * kChanceFactor > shape.most;
  return looksFull ? shape.most : std::min(estimate, shape.most);
}

}  // namespace tarn
