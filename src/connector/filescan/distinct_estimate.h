// Guessing how many distinct values a column has, from a sample that was taken in stretches.
#pragma once

#include <cstdint>
#include <span>

namespace tarn {

/// One sampled value that is not NULL.
struct SampledValue {
  uint64_t hash = 0;
  /// Which stretch of neighbouring rows it was drawn from.
  uint32_t stretch = 0;
};

/// All counts leave out NULLs.
struct SampleShape {
  double tableRows = 0;
  /// The mean number of rows that a stretch covers.
  double stretchRows = 0;
  double stretches = 0;
  /// No more distinct values than this can there be, as the range of an integer shows.
  double most = 0;
};

/// The sample is not empty. It is sorted in place.
double estimateDistinct(std::span<SampledValue> sample, const SampleShape& shape);

}  // namespace tarn
