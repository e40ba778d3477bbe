// The Estimator's guesses at rows and work. Those at columns are in estimate_columns.cpp.
#include "planner/optimize/estimator.h"

#include <algorithm>
#include <cmath>

#include "base/overloaded.h"
#include "expr/evaluator.h"
#include "expr/traversal.h"
#include "planner/optimize/costs.h"
#include "planner/optimize/summary_guesses.h"
#include "planner/predicates.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

/// An anti join is there because some rows are expected to have no match.
constexpr double kMinUnmatchedShare = 0.1;
constexpr double kElementsPerCollection = 5;
/// A sample's hits show a correlation if they are so many standard deviations from the expected.
constexpr double kSignificance = 2;
constexpr size_t kMostWitnesses = 256;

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

Estimator* Estimator::unaided() {
  if (hasFoundCollected_ && !unaided_) {
    unaided_ = std::make_unique<Estimator>(workspace_, useSamples_);
    unaided_->useCollected_ = false;
  }
  return unaided_.get();
}

CollectedStatistics* Estimator::collectedOf(const logical::Scan& scan) {
  return useCollected_ ? workspace_.collected(scan.table).get() : nullptr;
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
          [&](const logical::Scan& scan) { return scanRows(scan); },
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

double Estimator::scanRows(const logical::Scan& scan) {
  const Table& table = workspace_.table(scan.table);
  CollectedStatistics* collected = collectedOf(scan);
  const std::optional<double> counted =
      collected != nullptr && !table.exactRows() ? collected->rows() : std::nullopt;
  return counted ? *counted : table.estimatedRows();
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
  bool nullsMatch = false;
  for (const physical::JoinKey& columns : join.keys) {
    nullsMatch = nullsMatch || columns.nullsEqual;
    const bool inOrder = right->output.contains(columns.right);
    key.emplace_back(either(inOrder ? columns.right : columns.left),
                     either(inOrder ? columns.left : columns.right));
  }
  double residual = 1;
  for (const ExprPtr& condition : join.conditions) {
    if (const auto equality = asEqualityAcross(condition, right->output)) {
      nullsMatch = nullsMatch || equality->nullsEqual;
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
  MatchGuess guess{.matchesPerRow = candidatesPerRow * residual,
                   .matchedShare = shareWithKey * (1 - noneLeft)};
  for (const auto& [inRight, inLeft] : key) {
    guess.matchesPerRow *= nullsMatch ? 1 : presentShare(inLeft) * presentShare(inRight);
    guess.matchedShare *= nullsMatch ? 1 : presentShare(inLeft);
  }
  if (key.size() == 1) {
    const auto& [inRight, inLeft] = key.front();
    const double skew = keySkew(inLeft, inRight);
    const double weight = skew > 1 ? 1 : keyWeight(inLeft, inRight);
    guess.matchesPerRow *= skew * weight;
    guess.matchedShare =
        std::min(guess.matchedShare * (inLeft.originRows < inRight.originRows ? 1 : weight), 1.0);
  }
  return guess;
}

double Estimator::leftSkew(const logical::Join& join, const LogicalPlan& left) {
  double share = join.keys.empty() ? 0 : 1;
  for (const physical::JoinKey& key : join.keys) {
    const ColumnGuess guess = column(left, key.left);
    const double evenShare = presentShare(guess) / std::max(1.0, guess.distinct);
    // NULLs hash alike too, unless a runtime filter has dropped them.
    const double nullShare = key.runtimeFilter ? 0 : 1 - presentShare(guess);
    share = std::min(share, std::max({topShare(guess), evenShare, nullShare}));
  }
  return share;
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
  return scanSelectivity(safe, *scan, input) * selectivity(others, columnsOf(input));
}

/// A current summary knows its own column better than the sample does, which is small and lies in a
/// few stretches. But only the sample knows how the columns go together.
double Estimator::scanSelectivity(std::span<const ExprPtr> conjuncts, const logical::Scan& scan,
                                  const LogicalPlan& plan) {
  const double formula = selectivity(conjuncts, columnsOf(plan));
  const std::optional<Trial> together = tryOnSample(conjuncts, scan);
  const auto isSummarized = [&](const ExprPtr& conjunct) {
    const std::optional<ColumnId> only = onlyColumnOf(conjunct);
    return only && column(plan, *only).summary != nullptr && column(plan, *only).unseenShare == 0;
  };
  if (!together || together->rows >= rows(plan) || std::ranges::none_of(conjuncts, isSummarized)) {
    return together ? together->share(formula) : formula;
  }
  double independent = 1;
  double least = 1;
  double expectedHits = together->rows;
  for (const std::vector<ExprPtr>& group : groupByColumn(conjuncts)) {
    const Trial alone = tryOnSample(group, scan).value_or(*together);
    const std::optional<PassingShares> known =
        isSummarized(group.front())
            ? sharesPassing(group, column(plan, *onlyColumnOf(group.front())))
            : std::nullopt;
    const double share = known ? known->ofRows : alone.share(selectivity(group, columnsOf(plan)));
    independent *= share;
    least = std::min(least, share);
    expectedHits *= alone.hits / alone.rows;
  }
  const bool areCorrelated =
      std::abs(together->hits - expectedHits) > (kSignificance * std::sqrt(expectedHits)) + 1;
  return areCorrelated ? std::min(least, independent * std::max(together->hits, 1.0) / expectedHits)
                       : independent;
}

std::optional<Estimator::Trial> Estimator::tryOnSample(std::span<const ExprPtr> conjuncts,
                                                       const logical::Scan& scan) {
  const ExprPtr predicate =
      renumberColumns(makeAnd({conjuncts.begin(), conjuncts.end()}),
                      [&](ColumnId id) { return sourceOf(scan.columns, id); });
  ExprMap<Trial>& known = sampled_[scan.table];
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
  Trial trial{.hits = static_cast<double>(hits), .rows = static_cast<double>(sample.rows)};
  for (size_t hit = 0; hit < hits; hit += 1 + (hits / kMostWitnesses)) {
    trial.witnesses.push_back(selected.as<uint32_t>()[hit]);
  }
  known.emplace(predicate, trial);
  return trial;
}

}  // namespace tarn::planner
