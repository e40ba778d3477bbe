#include "planner/optimize/estimator.h"

#include <algorithm>
#include <cmath>

#include "base/overloaded.h"
#include "expr/evaluator.h"
#include "expr/traversal.h"
#include "planner/optimize/costs.h"
#include "planner/predicates.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

/// An anti join is there because some rows are expected to have no match.
constexpr double kMinUnmatchedShare = 0.1;
constexpr double kElementsPerCollection = 5;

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

double MatchGuess::rowsPerLeftRow(JoinKind kind) const {
  switch (kind) {
    case JoinKind::Inner:
      return matchesPerRow;
    case JoinKind::Left:
      return matchesPerRow + 1 - matchedShare;
    case JoinKind::LeftSemi:
      return matchedShare;
    case JoinKind::LeftAnti:
      return std::max(1 - matchedShare, kMinUnmatchedShare);
    default:
      return 1;
  }
}

ColumnGuesses Estimator::columnsOf(const LogicalPlan& plan) {
  return [this, plan](ColumnId id) { return column(plan, id); };
}

double Estimator::rows(const LogicalPlan& plan) {
  if (const auto found = rows_.find(plan); found != rows_.end()) {
    return found->second;
  }
  const double rows = std::clamp(computeRows(plan), 1.0, kMaxRows);
  rows_.emplace(plan, rows);
  return rows;
}

double Estimator::computeRows(const LogicalPlan& plan) {
  double inputRows = 0;
  for (const LogicalPlan& input : plan->inputs) {
    inputRows += rows(input);
  }
  const auto atMost = [&](std::optional<uint64_t> limit) {
    return limit ? std::min(inputRows, static_cast<double>(*limit)) : inputRows;
  };
  return std::visit(
      Overloaded{
          [&](const logical::Scan& scan) { return workspace_.table(scan.table).estimatedRows(); },
          [&](const logical::SharedScan& scan) { return rows(workspace_.shared(scan.sharedId)); },
          [](const logical::Values& values) { return static_cast<double>(values.rows.size()); },
          [&](const logical::Filter& filter) {
            return inputRows * filterSelectivity(filter.conjuncts, plan->input());
          },
          [&](const logical::Expand& expand) {
            return inputRows * static_cast<double>(expand.projections.size());
          },
          [&](const logical::Join& join) { return joinRows(join, plan); },
          [&](const logical::Aggregate& aggregate) {
            return groups(plan->input(), aggregate.keys);
          },
          [&](const logical::Unnest&) { return inputRows * kElementsPerCollection; },
          [&](const logical::Sort& sort) { return atMost(sort.limit); },
          [&](const logical::Limit& limit) { return atMost(limit.count); },
          [&](const auto&) { return inputRows; },
      },
      plan->operation);
}

double Estimator::joinRows(const logical::Join& join, const LogicalPlan& plan) {
  const bool keepsRight = join.kind == JoinKind::Right || join.kind == JoinKind::RightSemi ||
                          join.kind == JoinKind::RightAnti;
  const LogicalPlan& kept = keepsRight ? plan->right() : plan->left();
  const LogicalPlan& other = keepsRight ? plan->left() : plan->right();
  const MatchGuess guess = matches(join, columnsOf(kept), other);
  if (join.kind == JoinKind::Full) {
    return std::max(rows(kept) * guess.rowsPerLeftRow(JoinKind::Left), rows(other));
  }
  return rows(kept) *
         guess.rowsPerLeftRow(keepsRight ? mirrored(join.kind).value_or(join.kind) : join.kind);
}

MatchGuess Estimator::matches(const logical::Join& join, const ColumnGuesses& left,
                              const LogicalPlan& right) {
  const ColumnGuesses either = [&](ColumnId id) {
    return right->output.contains(id) ? column(right, id) : left(id);
  };
  const double rightRows = rows(right);
  std::vector<std::pair<ColumnGuess, ColumnGuess>> key;
  for (const physical::JoinKey& columns : join.keys) {
    const bool inOrder = right->output.contains(columns.right);
    key.emplace_back(either(inOrder ? columns.right : columns.left),
                     either(inOrder ? columns.left : columns.right));
  }
  double residual = 1;
  for (const ExprPtr& condition : join.conditions) {
    if (const auto equality = asEqualityAcross(condition, right->output)) {
      key.emplace_back(guessValues(equality->left, either, rightRows),
                       guessValues(equality->right, either, rightRows));
    } else {
      residual *= selectivity(condition, either);
    }
  }
  const double candidatesPerRow = rightRows / keyDomain(key);
  double shareWithKey = std::min(1.0, candidatesPerRow);
  for (const auto& [inRight, inLeft] : key) {
    shareWithKey =
        std::min(shareWithKey, inRight.distinct / std::max(inRight.domain, inLeft.domain));
  }
  const double noneLeft = std::pow(1 - residual, candidatesPerRow / shareWithKey);
  return {.matchesPerRow = candidatesPerRow * residual,
          .matchedShare = shareWithKey * (1 - noneLeft)};
}

double Estimator::groups(const LogicalPlan& plan, const ColumnSet& keys) {
  // The keys from one table have no more combinations than it has rows.
  std::vector<std::pair<const LogicalNode*, double>> byOrigin;
  for (const ColumnId key : keys) {
    const ColumnGuess guess = column(plan, key);
    const auto found = std::ranges::find_if(
        byOrigin, [&](const auto& entry) { return entry.first == guess.origin; });
    if (found == byOrigin.end()) {
      byOrigin.emplace_back(guess.origin, guess.distinct);
    } else {
      found->second = std::min(found->second * guess.distinct, guess.originRows);
    }
  }
  double product = 1;
  for (const auto& [origin, combinations] : byOrigin) {
    product = std::min(product * combinations, rows(plan));
  }
  return product;
}

double Estimator::work(const LogicalPlan& plan) {
  const auto width = static_cast<double>(plan->output.size());
  if (plan->inputs.empty()) {
    return rows(plan) * width * cost::kScanValue;
  }
  double total = 0;
  for (const LogicalPlan& input : plan->inputs) {
    total += work(input);
  }
  if (plan->as<logical::Aggregate>() != nullptr) {
    total += (rows(plan->input()) * cost::lookUp(rows(plan))) + (rows(plan) * cost::kNewGroup);
  } else if (plan->as<logical::Join>() != nullptr) {
    total += (rows(plan->right()) * cost::kBuildRow) + (rows(plan) * width * cost::kCopyValue);
  }
  return total;
}

double Estimator::filterSelectivity(std::span<const ExprPtr> conjuncts, const LogicalPlan& input) {
  const auto* scan = input->as<logical::Scan>();
  if (scan == nullptr || !useSamples_) {
    return selectivity(conjuncts, columnsOf(input));
  }
  std::vector<ExprPtr> safe;
  std::vector<ExprPtr> others;
  for (const ExprPtr& conjunct : conjuncts) {
    (isMovable(conjunct) ? safe : others).push_back(conjunct);
  }
  const double formula = selectivity(safe, columnsOf(input));
  return sampledSelectivity(safe, *scan, formula).value_or(formula) *
         selectivity(others, columnsOf(input));
}

std::optional<double> Estimator::sampledSelectivity(std::span<const ExprPtr> conjuncts,
                                                    const logical::Scan& scan, double formula) {
  const ExprPtr predicate =
      renumberColumns(makeAnd({conjuncts.begin(), conjuncts.end()}),
                      [&](ColumnId id) { return sourceOf(scan.columns, id); });
  ExprMap<double>& known = sampled_[scan.table];
  if (const auto found = known.find(predicate); found != known.end()) {
    return found->second;
  }
  const Table& table = workspace_.table(scan.table);
  Batch sample{.columns = std::vector<ColumnPtr>(table.reference().schema.size())};
  for (const ColumnId position : ColumnSet::of(predicate)) {
    sample.columns[position] = table.sample(position);
    if (!sample.columns[position]) {
      return std::nullopt;
    }
    sample.rows = sample.columns[position]->size();
  }
  if (sample.rows == 0) {
    return std::nullopt;
  }
  const Buffer selected = Buffer::allocate<uint32_t>(sample.rows);
  const size_t hits = Evaluator({&predicate, 1}).select(sample, selected.as<uint32_t>());
  // With no hit the sample only says that the share is below one of its rows.
  const double oneRow = 1 / static_cast<double>(sample.rows);
  const double share = hits == 0 ? std::min(formula, oneRow) : static_cast<double>(hits) * oneRow;
  known.emplace(predicate, share);
  return share;
}

ColumnGuess Estimator::column(const LogicalPlan& plan, ColumnId column) {
  if (const auto found = columns_.find({plan, column}); found != columns_.end()) {
    return found->second;
  }
  const LogicalPlan* input = inputWith(*plan, column);
  ColumnGuess guess = input == nullptr ? definedColumn(plan, column) : this->column(*input, column);
  if (input != nullptr && plan->as<logical::Aggregate>() == nullptr) {
    guess.distinct = distinctAmong(guess.distinct, rows(*input), rows(plan));
  }
  if (const auto* filter = plan->as<logical::Filter>()) {
    narrowByFilter(*filter, plan->input(), column, guess);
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
  const auto& [bounds, estimate] =
      workspace_.statistics(scan.table, sourceOf(scan.columns, column));
  const double count = rows(plan);
  ColumnGuess guess{.distinct = std::min(estimate.distinctValues.value_or(count), count),
                    .nullFraction = estimate.nullFraction,
                    .origin = plan.get(),
                    .originRows = count,
                    .reachesScan = true,
                    .ascends = estimate.ascends};
  const std::optional<double> low = bounds.min.and_then(asNumber);
  const std::optional<double> high = bounds.max.and_then(asNumber);
  if (low && high) {
    guess.range = {*low, *high};
    if (!workspace_.column(column).type.isFloating()) {
      guess.distinct = std::min(guess.distinct, *high - *low + 1);
    }
  }
  guess.domain = guess.distinct;
  return guess;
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
    const double share = filterSelectivity(own, input);
    guess.domain *= share;
    guess.distinct = std::min(guess.distinct, this->column(input, column).distinct * share);
    guess.nullFraction = 0;
  }
}

void Estimator::narrowByJoin(const logical::Join& join, const LogicalPlan& plan, ColumnId column,
                             ColumnGuess& guess) {
  if (join.kind != JoinKind::Inner && join.kind != JoinKind::LeftSemi &&
      join.kind != JoinKind::RightSemi) {
    return;
  }
  for (const auto& [left, right] : equatedColumns(join, plan->left())) {
    if (left == column || right == column) {
      const ColumnGuess other =
          left == column ? this->column(plan->right(), right) : this->column(plan->left(), left);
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
