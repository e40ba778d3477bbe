// Percentiles, which interpolate linearly between the two nearest values.
//
// The approximate one is Dunning's t-digest: neighbouring values merge into weighted means, with
// less weight toward the ends, so its memory is bounded and its tails are nearly exact.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "function/aggregate/collector.h"
#include "function/families.h"
#include "vector/ordering.h"

namespace tarn::functions {
namespace {

/// Doris's bounds on the compression, which is about the number of means kept.
constexpr double kLeastCompression = 2048;
constexpr double kMostCompression = 10'000;

double requireFraction(double fraction) {
  if (!(fraction >= 0 && fraction <= 1)) {
    throwUser(ErrorCode::WrongArguments, "A percentile lies between 0 and 1, which {} does not",
              fraction);
  }
  return fraction;
}

/// `values` is not empty, and gets reordered.
double percentileOf(std::span<double> values, double fraction) {
  const double rank = requireFraction(fraction) * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<ptrdiff_t>(rank);
  const auto less = [](double left, double right) { return sqlLess(left, right); };
  std::ranges::nth_element(values, below, less);
  const double beyond = rank - std::floor(rank);
  return beyond == 0 ? *below
                     : std::lerp(*below, *std::min_element(below + 1, values.end(), less), beyond);
}

/// These rows are the collector's own copy.
std::span<double> valuesOf(const Collected& collected, size_t group) {
  return {collected.columns[0]->data().as<double>() + *collected[group].begin(),
          collected[group].size()};
}

ColumnPtr exact(const Collected& collected) {
  return generateRows<double>(
      TypeKind::Double, collected.groups, collected.filled(), [&](size_t group) {
        return percentileOf(
            valuesOf(collected, group),
            collected.settings.empty() ? 0.5 : collected.settings[0]->values<double>()[group]);
      });
}

MaybeAggregate bindExact(Types types) {
  const Type real = TypeKind::Double;
  return AggregateBinding{
      std::vector(types.size(), real),
      makeCollector(
          {.columns = {real}, .settings = std::vector(types.size() - 1, real), .finish = exact})};
}

MaybeAggregate bindSeveral(Types /*types*/) {
  const Type list = Type::array(TypeKind::Double);
  const auto finish = [list](const Collected& collected) {
    const Collections wanted(collected.settings[0]);
    const Operand<double> fractions(wanted.elements());
    ResultBuilder<double> results(wanted.elements()->size(), wanted.elements()->validity());
    for (size_t group = 0; group < collected.groups; ++group) {
      for (const uint32_t item : wanted[group]) {
        results.set(item, percentileOf(valuesOf(collected, group), fractions[item]));
      }
    }
    return Column::nested(list, collected.groups, collected.settings[0]->data(),
                          {results.finish(TypeKind::Double)});
  };
  return AggregateBinding{
      {TypeKind::Double, list},
      makeCollector({.columns = {TypeKind::Double}, .settings = {list}, .finish = finish})};
}

struct Centroid {
  double mean;
  double weight;
};

/// Ascending, and with their total weight.
std::pair<std::vector<Centroid>, double> centroidsOf(const Collected& collected, size_t group) {
  std::vector<Centroid> centroids;
  double total = 0;
  for (const uint32_t item : collected[group]) {
    centroids.push_back({collected.columns[0]->values<double>()[item],
                         collected.columns[1]->values<double>()[item]});
    total += centroids.back().weight;
  }
  std::ranges::sort(centroids, sqlLess<double>, &Centroid::mean);
  return {std::move(centroids), total};
}

std::vector<ColumnPtr> mergeCentroids(const Collected& collected) {
  const double given =
      collected.settings.size() > 1 ? collected.settings[1]->values<double>()[0] : 0;
  const double compression =
      given >= kLeastCompression && given <= kMostCompression ? given : kMostCompression;
  const auto [centroids, total] = centroidsOf(collected, 0);
  // A centroid may span one unit of this scale.
  const auto scaled = [&](double weight) {
    return compression / (2 * std::numbers::pi) * std::asin((2 * weight / total) - 1);
  };
  std::vector<Centroid> merged;
  double seen = 0;
  double start = 0;
  for (const Centroid& next : centroids) {
    // The least and the greatest value stay as they are.
    const bool isInner = merged.size() > 1 && seen + next.weight < total &&
                         std::isfinite(next.mean - merged.back().mean);
    if (isInner && scaled(seen + next.weight) - start <= 1) {
      Centroid& last = merged.back();
      last.weight += next.weight;
      last.mean += (next.mean - last.mean) * next.weight / last.weight;
    } else {
      merged.push_back(next);
      start = scaled(seen);
    }
    seen += next.weight;
  }
  const auto column = [&](double Centroid::* member) {
    return generateRows<double>(TypeKind::Double, merged.size(), {},
                                [&](size_t i) { return merged[i].*member; });
  };
  return {column(&Centroid::mean), column(&Centroid::weight)};
}

/// Each mean stands at the middle rank of its values, so with weights of 1 the result is exact.
double estimate(const Collected& collected, size_t group) {
  const auto [centroids, total] = centroidsOf(collected, group);
  const double rank = requireFraction(collected.settings[0]->values<double>()[group]) * (total - 1);
  double place = (centroids.front().weight - 1) / 2;
  for (size_t i = 0; i + 1 < centroids.size(); ++i) {
    const double gap = (centroids[i].weight + centroids[i + 1].weight) / 2;
    if (rank < place + gap) {
      return rank <= place
                 ? centroids[i].mean
                 : std::lerp(centroids[i].mean, centroids[i + 1].mean, (rank - place) / gap);
    }
    place += gap;
  }
  return centroids.back().mean;
}

MaybeAggregate bindApproximate(Types types) {
  const Type real = TypeKind::Double;
  const auto prepare = [real](const Batch& arguments) {
    std::vector<ColumnPtr> kept = arguments.columns;
    kept.insert(kept.begin() + 1, Column::constant(Value::floating(real, 1), arguments.rows));
    return kept;
  };
  const auto finish = [real](const Collected& collected) {
    return generateRows<double>(real, collected.groups, collected.filled(),
                                [&](size_t group) { return estimate(collected, group); });
  };
  return AggregateBinding{std::vector(types.size(), real),
                          makeCollector({.columns = {real, real},
                                         .settings = std::vector(types.size() - 1, real),
                                         .prepare = prepare,
                                         .condense = mergeCentroids,
                                         .finish = finish})};
}

}  // namespace

void addPercentiles(Registry& registry) {
  registry.addAggregate(
      {"median", "(x) -> DOUBLE", "The percentile at 0.5.", "median(n) FROM t", "2.5"}, {1, 1},
      bindExact);
  registry.addAggregate({"percentile percentile_cont", "(x, fraction) -> DOUBLE",
                         "The exact percentile, interpolated. It keeps every value in memory.",
                         "percentile(n, 0.25) FROM t", "1.75"},
                        {2, 2}, bindExact, /*settings=*/{.first = 1});
  registry.addAggregate(
      {"percentile_array", "(x, fractions) -> ARRAY<DOUBLE>", "Several exact percentiles.",
       "percentile_array(n, [0, 0.5]) FROM t", "[1, 2.5]"},
      {2, 2}, bindSeveral, /*settings=*/{.first = 1});
  registry.addAggregate(
      {"percentile_approx", "(x, fraction[, compression]) -> DOUBLE",
       "An estimate in bounded memory. The compression is 2048 to 10000, the default.",
       "percentile_approx(n, 0.5) FROM t", "2.5"},
      {2, 3}, bindApproximate, /*settings=*/{.first = 1});
}

}  // namespace tarn::functions
