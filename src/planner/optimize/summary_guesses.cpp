#include "planner/optimize/summary_guesses.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "catalog/statistics/column_summary.h"
#include "expr/evaluator.h"
#include "expr/traversal.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

/// With more distinct values than this part of its rows, a column gains values as it gains rows.
constexpr double kKeyLikeShare = 0.1;
/// At least so many of a changed table's rows are taken to be new.
constexpr double kLeastUnseenShare = 0.01;
/// A table's own estimate of distinct values is seldom off by more.
constexpr double kMostDistinctError = 10;
/// So many rows of a sample put any quantile within this share, all but surely.
constexpr size_t kCheckedRows = 256;
constexpr double kMostQuantileError = 0.2;
/// Where a column has this part of the integers in its range, a narrow bucket is one of few values.
constexpr double kDenseShare = 0.5;
/// The widths of narrower ones are mostly rounding.
constexpr double kNarrowestUsualBucket = 4;
constexpr double kNotableSkew = 1.5;

double presentRows(const ColumnSummary& summary) {
  return std::max(summary.rows - summary.nulls, 1.0);
}

/// Of all rows, with NULL as the least value.
double shareUpTo(const ColumnSummary& summary, const Value& value) {
  double rows = summary.nulls;
  if (!value.isNull()) {
    rows += summary.otherRows() * summary.otherShareBelow(value, /*orEqual=*/true);
    for (const WeightedValue& frequent : summary.frequent) {
      rows += frequent.value <= value ? frequent.rows : 0;
    }
  }
  return rows / std::max(summary.rows, 1.0);
}

/// The test of Kolmogorov and Smirnov, at the sample's values and at the frequent ones.
bool contradicts(const Column& sample, const ColumnSummary& summary) {
  std::vector<Value> values;
  for (size_t row = 0; row < sample.size(); row += 1 + (sample.size() / kCheckedRows)) {
    values.push_back(sample.valueAt(row));
  }
  std::ranges::sort(values);
  const auto differsAt = [&](const Value& value) {
    const auto upTo = static_cast<double>(std::ranges::upper_bound(values, value) - values.begin());
    return std::abs((upTo / static_cast<double>(values.size())) - shareUpTo(summary, value)) >
           kMostQuantileError;
  };
  return std::ranges::any_of(values, differsAt) ||
         std::ranges::any_of(summary.frequent, differsAt, &WeightedValue::value);
}

/// The positions of the values that pass conjuncts over one column of this type.
std::vector<uint32_t> passing(std::span<const ExprPtr> conjuncts, const Type& type,
                              std::span<const Value> values) {
  const ExprPtr predicate = onColumn(makeAnd({conjuncts.begin(), conjuncts.end()}), 0);
  const Buffer selected = Buffer::allocate<uint32_t>(values.size());
  const size_t hits =
      Evaluator({&predicate, 1})
          .select({.columns = {Column::fromValues(type, values)}, .rows = values.size()},
                  selected.as<uint32_t>());
  return {selected.as<uint32_t>(), selected.as<uint32_t>() + hits};
}

/// The share of the histogram's rows that pass conjuncts of which one requires a listed value.
double listedShare(std::span<const ExprPtr> conjuncts, std::span<const Value> listed,
                   const ColumnSummary& summary) {
  const Type& type = summary.min.type();
  std::set<Value> unique(std::from_range, listed);
  unique.erase(Value());
  for (const WeightedValue& frequent : summary.frequent) {
    unique.erase(frequent.value);
  }
  std::vector<Value> values(std::from_range, unique);
  // The extremes of a sample are not the table's, and those of text may have been cut.
  if (!summary.isSampled() && !type.isBytes()) {
    std::erase_if(values,
                  [&](const Value& value) { return value < summary.min || value > summary.max; });
  }
  const size_t count = values.empty() ? 0 : passing(conjuncts, type, values).size();
  return std::min(1.0, static_cast<double>(count) / summary.otherDistinct());
}

/// The share of the histogram's rows that pass any conjuncts; nothing if it cannot judge them.
std::optional<double> histogramShare(std::span<const ExprPtr> conjuncts,
                                     const ColumnSummary& summary) {
  const ColumnId column = columnsOf(*conjuncts.front()).front();
  for (const ExprPtr& conjunct : conjuncts) {
    if (const std::optional<std::vector<Value>> listed = requiredValues(*conjunct, column)) {
      return listedShare(conjuncts, *listed, summary);
    }
  }
  double low = 0;
  double high = 1;
  for (const ExprPtr& conjunct : conjuncts) {
    if (conjunct->isCall(op::kIsNotNull) && conjunct->children[0]->is(ExprKind::Column)) {
      continue;
    }
    const std::optional<ColumnComparison> test = asColumnComparison(*conjunct);
    if (!test || test->value.isNull()) {
      return std::nullopt;
    }
    const bool orEqual = test->comparison.ends_with('=');
    if (test->comparison.starts_with('<')) {
      high = std::min(high, summary.otherShareBelow(test->value, orEqual));
    } else if (test->comparison.starts_with('>')) {
      low = std::max(low, summary.otherShareBelow(test->value, !orEqual));
    }
  }
  return std::max(0.0, high - low);
}

/// The rows that have a value; nothing if the summary knows of none, or cannot tell.
std::optional<double> rowsWith(const Value& value, const ColumnSummary& summary) {
  const auto frequent = std::ranges::find(summary.frequent, value, &WeightedValue::value);
  if (frequent != summary.frequent.end()) {
    return frequent->rows;
  }
  const std::vector<Value>& edges = summary.histogram;
  const auto above = std::ranges::upper_bound(edges, value);
  if (above == edges.begin() || above == edges.end()) {
    return std::nullopt;
  }
  const double mean = summary.otherRows() / summary.otherDistinct();
  if (!value.type().isInteger() && !value.type().is(TypeKind::Date)) {
    return mean;
  }
  const auto between = [](const Value& low, const Value& high) {
    return std::max(1.0,
                    static_cast<double>(high.asInteger()) - static_cast<double>(low.asInteger()));
  };
  const double range = between(edges.front(), edges.back());
  const double usualWidth = range / static_cast<double>(edges.size() - 1);
  return summary.distinct < kDenseShare * range || usualWidth < kNarrowestUsualBucket
             ? mean
             : mean * usualWidth / between(above[-1], *above);
}

double weightOf(const ColumnGuess& picking, const ColumnGuess& picked) {
  const ColumnPtr& witnesses = picking.witnesses;
  if (!witnesses || picked.summary == nullptr || witnesses->type() != picked.summary->min.type()) {
    return 1;
  }
  double rows = 0;
  double found = 0;
  for (size_t row = 0; row < witnesses->size(); ++row) {
    if (const std::optional<double> own = rowsWith(witnesses->valueAt(row), *picked.summary)) {
      rows += *own;
      found += 1;
    }
  }
  if (found == 0) {
    return 1;
  }
  const double usualRows = presentRows(*picked.summary) / std::max(picked.summary->distinct, 1.0);
  // If they are all the keys that are left, they also tell whether those occur more often than
  // assumed. That they occur less is not believed, since a summary may lack the newest keys.
  const auto all = static_cast<double>(witnesses->size());
  const double assumedShare = std::min(1.0, picked.domain / picking.domain);
  const double overlap = all >= picking.distinct ? std::max(1.0, found / all / assumedShare) : 1;
  return overlap * rows / found / usualRows;
}

}  // namespace

void applySummary(const CollectedColumn& collected, const ColumnEstimate& estimate,
                  const Column* sample, ColumnGuess& guess) {
  const ColumnSummary& summary = *collected.summary;
  const bool isKeyLike = summary.distinct > kKeyLikeShare * presentRows(summary);
  const double distinct = std::max(1.0, summary.distinct * (isKeyLike ? collected.growth : 1));
  if (!collected.isCurrent) {
    const double error = std::max(estimate.distinctValues.value_or(distinct), 1.0) / distinct;
    if (std::max(error, 1 / error) > kMostDistinctError ||
        (sample != nullptr && contradicts(*sample, summary))) {
      return;
    }
    guess.unseenShare = std::max(kLeastUnseenShare, 1 - (1 / collected.growth));
  }
  guess.summary = &summary;
  guess.distinct = std::min(distinct, guess.originRows);
  guess.nullFraction = summary.nulls / std::max(summary.rows, 1.0);
}

std::optional<PassingShares> sharesPassing(std::span<const ExprPtr> conjuncts,
                                           const ColumnGuess& guess) {
  if (guess.summary == nullptr) {
    return std::nullopt;
  }
  const ColumnSummary& summary = *guess.summary;
  const std::optional<double> otherShare =
      summary.histogram.empty() ? 0 : histogramShare(conjuncts, summary);
  if (!otherShare) {
    return std::nullopt;
  }
  double rows = *otherShare * summary.otherRows();
  double values = *otherShare * summary.otherDistinct();
  double nullShare = 0;
  std::vector<Value> tried(std::from_range,
                           summary.frequent | std::views::transform(&WeightedValue::value));
  tried.push_back(Value::null(summary.min.type()));
  for (const uint32_t position : passing(conjuncts, summary.min.type(), tried)) {
    if (position == summary.frequent.size()) {
      nullShare = guess.nullFraction;
    } else {
      rows += summary.frequent[position].rows;
      values += 1;
    }
  }
  // What a sample never met may still have up to about one of its rows.
  const double least = summary.isSampled() ? 0.5 / std::max(summary.readRows, summary.distinct) : 0;
  const double share = nullShare + ((1 - guess.nullFraction) * rows / presentRows(summary));
  return PassingShares{.ofRows = std::clamp(share, least, 1.0),
                       .ofValues = std::min(1.0, values / std::max(summary.distinct, 1.0))};
}

double presentShare(const ColumnGuess& key) {
  return key.summary != nullptr ? 1 - key.nullFraction : 1;
}

/// The chance of equal keys is that for even shares, plus the covariance of the two sides' shares.
double keySkew(const ColumnGuess& left, const ColumnGuess& right) {
  if (left.summary == nullptr || right.summary == nullptr) {
    return 1;
  }
  const auto excessOf = [](const WeightedValue& frequent, const ColumnSummary& summary) {
    return (frequent.rows / presentRows(summary)) - (1 / std::max(summary.distinct, 1.0));
  };
  std::map<Value, double> ofLeft;
  for (const WeightedValue& frequent : left.summary->frequent) {
    ofLeft.emplace(frequent.value, excessOf(frequent, *left.summary));
  }
  double covariance = 0;
  for (const WeightedValue& frequent : right.summary->frequent) {
    if (const auto found = ofLeft.find(frequent.value); found != ofLeft.end()) {
      covariance += found->second * excessOf(frequent, *right.summary);
    }
  }
  const double skew = 1 + (covariance * std::max(left.domain, right.domain));
  return skew > kNotableSkew ? skew : 1;
}

double keyWeight(const ColumnGuess& left, const ColumnGuess& right) {
  return left.originRows < right.originRows ? weightOf(left, right) : weightOf(right, left);
}

double topShare(const ColumnGuess& key) {
  if (key.summary == nullptr || key.summary->frequent.empty()) {
    return 0;
  }
  return presentShare(key) * key.summary->frequent.front().rows / presentRows(*key.summary);
}

}  // namespace tarn::planner
