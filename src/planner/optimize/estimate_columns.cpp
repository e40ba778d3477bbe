// The Estimator's guesses at a column: what its scan knows, and what each operator leaves of that.
#include <algorithm>

#include "planner/optimize/estimator.h"
#include "planner/optimize/summary_guesses.h"
#include "planner/predicates.h"
#include "planner/properties.h"
#include "vector/reshape.h"

namespace tarn::planner {
namespace {

/// A filter that leaves more of a column's values, as IS NOT NULL does, leaves their spread too.
constexpr double kNearlyAll = 0.9;

/// The join's keys, and its conditions that equate two columns, as left and right columns.
std::vector<std::pair<ColumnId, ColumnId>> equatedColumns(const logical::Join& join,
                                                          const LogicalPlan& left) {
  std::vector<std::pair<ColumnId, ColumnId>> pairs;
  pairs.reserve(join.keys.size());
  for (const physical::JoinKey& key : join.keys) {
    pairs.emplace_back(key.left, key.right);
  }
  for (const ExprPtr& condition : join.conditions) {
    const auto equality = asEqualityAcross(condition, left->output);
    if (equality && equality->isBetweenColumns()) {
      pairs.emplace_back(equality->left->column, equality->right->column);
    }
  }
  return pairs;
}

/// The length of one column's range over that of another's, or 0 if it is not known.
double spanShare(const ColumnGuess& part, const ColumnGuess& whole) {
  if (!part.range || !whole.range || whole.range->first >= whole.range->second) {
    return 0;
  }
  return (part.range->second - part.range->first) / (whole.range->second - whole.range->first);
}

}  // namespace

ColumnGuess Estimator::column(const LogicalPlan& plan, ColumnId column) {
  if (const auto found = columns_.find({plan, column}); found != columns_.end()) {
    return found->second;
  }
  const LogicalPlan* input = inputWith(*plan, column);
  ColumnGuess guess = input == nullptr ? definedColumn(plan, column) : this->column(*input, column);
  if (input != nullptr && plan->as<logical::Aggregate>() == nullptr) {
    guess.distinct = distinctAmong(guess.distinct, rows(*input), rows(plan));
  } else if (input != nullptr) {
    guess.summary = nullptr;
  }
  if (const auto* filter = plan->as<logical::Filter>()) {
    narrowByFilter(*filter, plan->input(), column, guess);
    guess.witnesses = witnessesOf(*filter, plan->input(), column);
  } else if (const auto* join = plan->as<logical::Join>()) {
    narrowByJoin(*join, plan, column, guess);
  } else if (plan->as<logical::Limit>() != nullptr || plan->as<logical::Sort>() != nullptr) {
    guess.reachesScan = false;
  } else if (const auto* window = plan->as<logical::Window>()) {
    guess.reachesScan &= std::ranges::contains(window->definition.partitionBy, column);
  }
  guess.domain = std::max(guess.domain, 1.0);
  guess.distinct = std::clamp(guess.distinct, 1.0, std::min(guess.domain, rows(plan)));
  columns_.emplace(std::pair(plan, column), guess);
  return guess;
}

ColumnGuess Estimator::definedColumn(const LogicalPlan& plan, ColumnId column) {
  if (const auto* scan = plan->as<logical::Scan>()) {
    return scanColumn(*scan, plan, column);
  }
  const double count = rows(plan);
  ColumnGuess guess{.distinct = count, .domain = count, .origin = plan.get(), .originRows = count};
  if (const auto* scan = plan->as<logical::SharedScan>()) {
    guess = this->column(workspace_.shared(scan->sharedId), sourceOf(scan->columns, column));
    guess.origin = plan.get();
    guess.reachesScan = false;
  } else if (const auto* project = plan->as<logical::Project>()) {
    const auto assignment =
        std::ranges::find(project->assignments, column, &logical::Assignment::column);
    guess = guessValues(assignment->expr, columnsOf(plan->input()), count);
  } else if (const auto* all = plan->as<logical::UnionAll>()) {
    const size_t index = std::ranges::find(all->columns, column) - all->columns.begin();
    guess.distinct = 0;
    guess.domain = 0;
    for (size_t arm = 0; arm < plan->inputs.size(); ++arm) {
      const ColumnGuess inArm = this->column(plan->inputs[arm], all->sources[arm][index]);
      guess.distinct += inArm.distinct;
      guess.domain = std::max({guess.domain, inArm.domain, guess.distinct});
      guess.reachesScan = guess.reachesScan || inArm.reachesScan;
    }
  }
  return guess;
}

ColumnGuess Estimator::scanColumn(const logical::Scan& scan, const LogicalPlan& plan,
                                  ColumnId column) {
  const ColumnId position = sourceOf(scan.columns, column);
  const auto& [bounds, estimate] = workspace_.statistics(scan.table, position);
  const double count = rows(plan);
  ColumnGuess guess{.distinct = std::min(estimate.distinctValues.value_or(count), count),
                    .nullFraction = estimate.nullFraction,
                    .origin = plan.get(),
                    .originRows = count,
                    .reachesScan = true,
                    .ascends = estimate.ascends};
  if (CollectedStatistics* collected = collectedOf(scan)) {
    if (useSamples_) {
      collected->noteUse(position);
    }
    if (const CollectedColumn found = collected->column(position); found.summary != nullptr) {
      const ColumnPtr sample =
          found.isCurrent ? nullptr : workspace_.table(scan.table).sample(position);
      applySummary(found, estimate, sample.get(), guess);
      hasFoundCollected_ = true;
    }
  }
  const std::optional<double> low = bounds.min.and_then(asNumber);
  const std::optional<double> high = bounds.max.and_then(asNumber);
  if (low && high) {
    guess.range = {*low, *high};
    if (!workspace_.column(column).type.isFloating()) {
      guess.distinct = std::min(guess.distinct, *high - *low + 1);
    }
  }
  guess.domain = guess.distinct;
  guess.isUncounted = !estimate.distinctValues && estimate.nullFraction < 1 && !guess.range &&
                      guess.summary == nullptr;
  return guess;
}

ColumnPtr Estimator::witnessesOf(const logical::Filter& filter, const LogicalPlan& input,
                                 ColumnId column) {
  const auto* scan = input->as<logical::Scan>();
  if (scan == nullptr || !useSamples_ || collectedOf(*scan) == nullptr ||
      !std::ranges::all_of(filter.conjuncts, isMovable)) {
    return nullptr;
  }
  const std::optional<Trial> trial = tryOnSample(filter.conjuncts, *scan);
  const ColumnPtr sample = workspace_.table(scan->table).sample(sourceOf(scan->columns, column));
  return trial && trial->hits > 0 && sample ? take(sample, trial->witnesses) : nullptr;
}

void Estimator::narrowByFilter(const logical::Filter& filter, const LogicalPlan& input,
                               ColumnId column, ColumnGuess& guess) {
  const auto decides = [&](ColumnId other) {
    return other == column || ascendTogether(guess, this->column(input, other));
  };
  std::vector<ExprPtr> own = filter.conjuncts;
  std::erase_if(own, [&](const ExprPtr& conjunct) {
    const ColumnSet read = ColumnSet::of(conjunct);
    return read.size() != 1 || !decides(*read.begin());
  });
  if (!own.empty()) {
    // A frequent value is many of the rows, but still only one of the values.
    const auto isItsOwn = [&](const ExprPtr& conjunct) { return onlyColumnOf(conjunct) == column; };
    const std::optional<PassingShares> known =
        guess.unseenShare == 0 && std::ranges::all_of(own, isItsOwn) ? sharesPassing(own, guess)
                                                                     : std::nullopt;
    const double share = known ? known->ofValues : filterSelectivity(own, input);
    guess.summary =
        known && known->ofRows > kNearlyAll * (1 - guess.nullFraction) && share > kNearlyAll
            ? guess.summary
            : nullptr;
    guess.domain *= share;
    guess.distinct = std::min(guess.distinct, this->column(input, column).distinct * share);
    guess.nullFraction = 0;
  }
}

void Estimator::narrowByJoin(const logical::Join& join, const LogicalPlan& plan, ColumnId column,
                             ColumnGuess& guess) {
  if (join.kind != JoinKind::Inner && join.kind != JoinKind::LeftSemi &&
      join.kind != JoinKind::RightSemi) {
    const bool mayBePadded = join.kind == JoinKind::Full || plan->left()->output.contains(column) ==
                                                                (join.kind == JoinKind::Right);
    guess.summary = mayBePadded && join.kind != JoinKind::RightAnti ? nullptr : guess.summary;
    return;
  }
  for (const auto& [left, right] : equatedColumns(join, plan->left())) {
    if (left == column || right == column) {
      const ColumnGuess other =
          left == column ? this->column(plan->right(), right) : this->column(plan->left(), left);
      guess.nullFraction = guess.summary != nullptr ? 0 : guess.nullFraction;
      if (other.witnesses || other.domain < kNearlyAll * guess.domain) {
        guess.summary = nullptr;
      }
      guess.distinct = std::min(guess.distinct, other.distinct);
      guess.domain = std::min(guess.domain, other.domain);
      guess.reachesScan = guess.reachesScan || other.reachesScan;
    } else if (const LogicalPlan* input = inputWith(*plan, column)) {
      // Facts that span five years of a calendar leave five years of its weeks, too.
      const bool isLeft = input == &plan->left();
      const ColumnGuess key = this->column(*input, isLeft ? left : right);
      if (ascendTogether(guess, key)) {
        const ColumnGuess other =
            isLeft ? this->column(plan->right(), right) : this->column(plan->left(), left);
        const ColumnGuess before = this->column(*input, column);
        // Keys with gaps between them, as one day of each week, still touch all that they span.
        const double spanned = std::min(spanShare(other, key), other.domain / before.domain);
        const double share = std::min(1.0, std::max(other.domain / key.domain, spanned));
        guess.distinct = std::min(guess.distinct, before.distinct * share);
        guess.domain = std::min(guess.domain, before.domain * share);
      }
    }
  }
}

}  // namespace tarn::planner
