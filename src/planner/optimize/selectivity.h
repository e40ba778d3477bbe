// Guessing what share of rows passes a predicate, from what is guessed of its columns.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "plan/logical_plan.h"

namespace tarn {
struct ColumnSummary;
}  // namespace tarn

namespace tarn::planner {

struct ColumnGuess {
  /// The distinct values among the rows.
  double distinct = 1;
  /// Its table knows nothing of its values, so `distinct` is only the most that there can be.
  bool isUncounted = false;
  /// The values that those are drawn from. Filters on unrelated columns do not shrink it.
  double domain = 1;
  double nullFraction = 0;
  /// Of the stored values, for numbers and dates.
  std::optional<std::pair<double, double>> range;
  /// The node that defines the column, only to tell apart the columns of different tables.
  const LogicalNode* origin = nullptr;
  double originRows = 1;
  /// Whether a runtime filter on the column would reach a scan.
  bool reachesScan = false;
  /// Its table is stored in its order. So a range of it is a range of any other such column there.
  bool ascends = false;
  /// What ANALYZE found, while its values are still spread over the rows as they were; may be null.
  const ColumnSummary* summary = nullptr;
  /// The share of the rows that may have come since.
  double unseenShare = 0;
  /// Its values in some rows of its table's sample that passed a filter; may be null.
  ColumnPtr witnesses;
};

/// Whether one scan gives both columns in order, so that a range of one is a range of the other.
bool ascendTogether(const ColumnGuess& first, const ColumnGuess& second);

using ColumnGuesses = std::function<ColumnGuess(ColumnId)>;

/// A value as ColumnGuess::range holds it; nothing for NULL, strings and nested values.
std::optional<double> asNumber(const Value& value);

/// From 0 to 1.
double selectivity(const ExprPtr& predicate, const ColumnGuesses& columns);
double selectivity(std::span<const ExprPtr> conjuncts, const ColumnGuesses& columns);

/// The conjuncts in groups that are judged together: those that are movable and read only the same
/// column, and each other one alone.
std::vector<std::vector<ExprPtr>> groupByColumn(std::span<const ExprPtr> conjuncts);
/// The column of such a group, if it is of the first kind.
std::optional<ColumnId> onlyColumnOf(const ExprPtr& conjunct);

/// The guess for an expression's values, which is that for its column if it reads only one.
ColumnGuess guessValues(const ExprPtr& expr, const ColumnGuesses& columns, double rows);

/// How many distinct values remain when `kept` of `rows` rows do, picked without regard to them.
double distinctAmong(double distinct, double rows, double kept);

/// The number of values that a join key is drawn from, given each column of it on the two sides.
/// Columns of a composite key are rarely independent, so the smaller table caps their product.
double keyDomain(std::span<const std::pair<ColumnGuess, ColumnGuess>> key);

}  // namespace tarn::planner
