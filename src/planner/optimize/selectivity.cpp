#include "planner/optimize/selectivity.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "expr/traversal.h"
#include "planner/optimize/summary_guesses.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

constexpr double kUnknownSelectivity = 0.3;
constexpr double kEqualitySelectivity = 0.05;
constexpr double kLikeSelectivity = 0.1;
constexpr double kManyRows = std::numeric_limits<double>::max();

/// The values among which a constant picks one. An uncounted column is no more likely to be a key
/// than any other expression.
double choicesOf(const ColumnGuess& guess) {
  return guess.isUncounted ? std::min(guess.distinct, 1 / kEqualitySelectivity) : guess.distinct;
}

double equalitySelectivity(const Expr& equality, const ColumnGuesses& columns) {
  const ColumnGuess left = guessValues(equality.children[0], columns, kManyRows);
  const ColumnGuess right = guessValues(equality.children[1], columns, kManyRows);
  const bool withConstant = left.origin == nullptr || right.origin == nullptr;
  const double values = withConstant ? std::max(choicesOf(left), choicesOf(right))
                                     : std::max(left.domain, right.domain);
  return values == kManyRows ? kEqualitySelectivity
                             : (1 - left.nullFraction) * (1 - right.nullFraction) / values;
}

double rangeSelectivity(const ColumnComparison& comparison, const ColumnGuess& column) {
  const std::optional<double> bound = asNumber(comparison.value);
  if (!bound || !column.range || column.range->second <= column.range->first) {
    return kUnknownSelectivity;
  }
  const auto [low, high] = *column.range;
  const double below = std::clamp((*bound - low) / (high - low), 0.0, 1.0);
  return std::max(comparison.comparison.starts_with('<') ? below : 1 - below, 1 / column.distinct);
}

double callSelectivity(const Expr& call, const ColumnGuesses& columns) {
  if (call.isCall(op::kNot)) {
    return 1 - selectivity(call.children.front(), columns);
  }
  if (call.isCall(op::kEqual) || call.isCall(op::kNullSafeEqual)) {
    return equalitySelectivity(call, columns);
  }
  if (call.isCall(op::kNotEqual)) {
    return std::max(1 - equalitySelectivity(call, columns), kUnknownSelectivity);
  }
  if (call.isCall(op::kIsNull) || call.isCall(op::kIsNotNull)) {
    const double nulls = std::clamp(guessValues(call.children.front(), columns, 1).nullFraction,
                                    kEqualitySelectivity, 1 - kEqualitySelectivity);
    return call.isCall(op::kIsNull) ? nulls : 1 - nulls;
  }
  if (const auto comparison = asColumnComparison(call)) {
    return rangeSelectivity(*comparison, columns(comparison->column));
  }
  return call.isCall(op::kLike) ? kLikeSelectivity : kUnknownSelectivity;
}

bool isPlainTest(const ExprPtr& conjunct) {
  return conjunct->is(ExprKind::In) || conjunct->isCall(op::kIsNull) ||
         conjunct->isCall(op::kIsNotNull) || asColumnComparison(*conjunct);
}

/// Without regard to a summary of its column.
double plainSelectivity(const ExprPtr& predicate, const ColumnGuesses& columns) {
  switch (predicate->kind) {
    case ExprKind::Literal:
      return predicate->value == Value::boolean(true) ? 1 : 0;
    case ExprKind::And:
      return selectivity(predicate->children, columns);
    case ExprKind::Or: {
      double none = 1;
      for (const ExprPtr& operand : predicate->children) {
        none *= 1 - selectivity(operand, columns);
      }
      return 1 - none;
    }
    case ExprKind::In: {
      const double distinct =
          choicesOf(guessValues(predicate->children.front(), columns, kManyRows));
      const double each = distinct == kManyRows ? kEqualitySelectivity : 1 / distinct;
      return std::min(1.0, each * static_cast<double>(predicate->list.size()));
    }
    case ExprKind::Call:
      return callSelectivity(*predicate, columns);
    default:
      return kUnknownSelectivity;
  }
}

}  // namespace

std::optional<double> asNumber(const Value& value) {
  const Type& type = value.type();
  if (value.isNull() || !(type.isNumeric() || type.isTemporal())) {
    return std::nullopt;
  }
  const double number =
      type.isFloating() ? value.asFloating() : static_cast<double>(value.asInteger());
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

double selectivity(const ExprPtr& predicate, const ColumnGuesses& columns) {
  return selectivity({&predicate, 1}, columns);
}

double selectivity(std::span<const ExprPtr> conjuncts, const ColumnGuesses& columns) {
  double product = 1;
  for (const std::vector<ExprPtr>& group : groupByColumn(conjuncts)) {
    // To ask about a column may cost I/O, so it is not done for a test that nothing is known of.
    const std::optional<ColumnId> column = onlyColumnOf(group.front());
    const ColumnGuess guess =
        column && std::ranges::any_of(group, isPlainTest) ? columns(*column) : ColumnGuess();
    const std::optional<PassingShares> known = sharesPassing(group, guess);
    double plain = 1;
    for (const ExprPtr& conjunct : group) {
      plain *= plainSelectivity(conjunct, columns);
    }
    // All that came since the summary may pass, as the newest dates do.
    product *= known ? std::max(known->ofRows, std::min(plain, guess.unseenShare)) : plain;
  }
  return product;
}

std::optional<ColumnId> onlyColumnOf(const ExprPtr& conjunct) {
  const std::vector<ColumnId> read = columnsOf(*conjunct);
  return read.size() == 1 && isMovable(conjunct) ? std::optional(read.front()) : std::nullopt;
}

std::vector<std::vector<ExprPtr>> groupByColumn(std::span<const ExprPtr> conjuncts) {
  std::vector<std::vector<ExprPtr>> groups;
  std::map<ColumnId, size_t> places;
  for (const ExprPtr& conjunct : conjuncts) {
    const std::optional<ColumnId> column = onlyColumnOf(conjunct);
    const size_t place =
        column ? places.emplace(*column, groups.size()).first->second : groups.size();
    groups.resize(std::max(groups.size(), place + 1));
    groups[place].push_back(conjunct);
  }
  return groups;
}

ColumnGuess guessValues(const ExprPtr& expr, const ColumnGuesses& columns, double rows) {
  const std::vector<ColumnId> read = columnsOf(*expr);
  if (read.empty() && expr->traits.deterministic) {
    return {};
  }
  if (read.size() != 1) {
    return {.distinct = rows, .domain = rows, .originRows = rows};
  }
  ColumnGuess guess = columns(read.front());
  if (!expr->is(ExprKind::Column)) {
    guess.range.reset();
    guess.summary = nullptr;
    guess.witnesses = nullptr;
    guess.ascends = false;
    guess.reachesScan = guess.reachesScan && expr->is(ExprKind::Cast) && expr->type.isInteger();
  }
  return guess;
}

bool ascendTogether(const ColumnGuess& first, const ColumnGuess& second) {
  return first.ascends && second.ascends && first.origin == second.origin;
}

double distinctAmong(double distinct, double rows, double kept) {
  if (kept >= rows) {
    return distinct;
  }
  const double missedByAll = std::pow(1 - (kept / rows), std::max(rows / distinct, 1.0));
  return std::max(1.0, distinct * (1 - missedByAll));
}

double keyDomain(std::span<const std::pair<ColumnGuess, ColumnGuess>> key) {
  double product = 1;
  double widest = 1;
  double leftRows = 1;
  double rightRows = 1;
  for (const auto& [left, right] : key) {
    const double domain = std::max(left.domain, right.domain);
    product *= domain;
    widest = std::max(widest, domain);
    leftRows = std::max(leftRows, left.originRows);
    rightRows = std::max(rightRows, right.originRows);
  }
  return std::max(widest, std::min({product, leftRows, rightRows}));
}

}  // namespace tarn::planner
