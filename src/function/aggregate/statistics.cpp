// Variance, covariance and correlation, from Welford's running means and sums of deviations. Those
// stay accurate when the mean is large.
#include <algorithm>
#include <cmath>

#include "function/aggregate/state_function.h"
#include "function/families.h"

namespace tarn::functions {
namespace {

struct VarianceState {
  double count;
  double mean;
  double squares;

  void add(double value, StringArena& /*arena*/) {
    const double distance = value - mean;
    count += 1;
    mean += distance / count;
    squares += distance * (value - mean);
  }

  void merge(const VarianceState& other, StringArena& /*arena*/) {
    if (other.count > 0) {
      const double distance = other.mean - mean;
      const double share = other.count / (count + other.count);
      squares += other.squares + (count * share * distance * distance);
      mean += distance * share;
      count += other.count;
    }
  }
};

struct CovarianceState {
  VarianceState x;
  VarianceState y;
  double products;

  void add(double first, double second, StringArena& arena) {
    const double distance = first - x.mean;
    x.add(first, arena);
    y.add(second, arena);
    products += distance * (second - y.mean);
  }

  void merge(const CovarianceState& other, StringArena& arena) {
    if (other.x.count > 0) {
      const double weight = x.count * other.x.count / (x.count + other.x.count);
      products += other.products + (weight * (other.x.mean - x.mean) * (other.y.mean - y.mean));
      x.merge(other.x, arena);
      y.merge(other.y, arena);
    }
  }
};

/// A sample loses one degree of freedom to its mean, and a population none.
constexpr double kPopulation = 0;
constexpr double kSample = 1;

AggregateBinder spread(double lostDegrees, bool root) {
  const auto result = [=](const VarianceState& state) {
    const double variance = state.squares / (state.count - lostDegrees);
    return onlyIf(state.count > lostDegrees, root ? std::sqrt(variance) : variance);
  };
  return [result](Types /*types*/) {
    return AggregateBinding{
        {TypeKind::Double},
        makeAggregateOf<VarianceState>(addValues<VarianceState, double>,
                                       finishing<VarianceState, double>(TypeKind::Double, result))};
  };
}

void addPairs(States states, const uint32_t* groups, const Batch& arguments, StringArena& arena) {
  const Operand<double> first(arguments.columns[0]);
  const Operand<double> second(arguments.columns[1]);
  forEachRow<CovarianceState>(
      states, groups, jointValidity(arguments.columns, arguments.rows), arguments.rows,
      [&](CovarianceState& state, size_t row) { state.add(first[row], second[row], arena); });
}

AggregateBinder ofPairs(std::optional<double> (*result)(const CovarianceState&)) {
  return [result](Types /*types*/) {
    return AggregateBinding{
        {TypeKind::Double, TypeKind::Double},
        makeAggregateOf<CovarianceState>(
            addPairs, finishing<CovarianceState, double>(TypeKind::Double, result))};
  };
}

template <double kLostDegrees>
std::optional<double> covariance(const CovarianceState& state) {
  return onlyIf(state.x.count > kLostDegrees, state.products / (state.x.count - kLostDegrees));
}

std::optional<double> correlation(const CovarianceState& state) {
  const double scale = std::sqrt(state.x.squares * state.y.squares);
  return onlyIf(state.x.count > 0, scale == 0 ? 0 : std::clamp(state.products / scale, -1.0, 1.0));
}

}  // namespace

void addStatistics(Registry& registry) {
  const Text one = "(x) -> DOUBLE";
  const Text two = "(x, y) -> DOUBLE";
  registry.addAggregate({"variance var_pop variance_pop", one, "The variance of a population.",
                         "variance(n) FROM t", "1.25"},
                        {1, 1}, spread(kPopulation, false));
  registry.addAggregate(
      {"var_samp variance_samp", one, "The variance of a sample. NULL for one row.",
       "var_samp(n) FROM t WHERE n < 4", "1"},
      {1, 1}, spread(kSample, false));
  registry.addAggregate({"stddev stddev_pop std", one, "The standard deviation of a population.",
                         "stddev(n) FROM t WHERE n < 3", "0.5"},
                        {1, 1}, spread(kPopulation, true));
  registry.addAggregate(
      {"stddev_samp", one, "The standard deviation of a sample. NULL for one row.",
       "stddev_samp(n) FROM t WHERE n < 4", "1"},
      {1, 1}, spread(kSample, true));
  registry.addAggregate(
      {"covar covar_pop", two, "The covariance of a population.", "covar(n, 2 * n) FROM t", "2.5"},
      {2, 2}, ofPairs(covariance<kPopulation>));
  registry.addAggregate({"covar_samp", two, "The covariance of a sample.",
                         "covar_samp(n, 2 * n) FROM t WHERE n < 4", "2"},
                        {2, 2}, ofPairs(covariance<kSample>));
  registry.addAggregate({"corr", two, "Pearson's correlation. 0 if either does not vary.",
                         "corr(n, -n) FROM t", "-1"},
                        {2, 2}, ofPairs(correlation));
}

}  // namespace tarn::functions
