// Evaluates a predicate over sets: from what the columns may hold to which of TRUE, FALSE and NULL
// it may give. Whatever is not understood may give anything.
#include "expr/bounds.h"

#include <algorithm>

#include "expr/traversal.h"

namespace tarn {
namespace {

struct Outcomes {
  bool canBeTrue = true;
  bool canBeFalse = true;
  bool canBeNull = true;

  Outcomes negated() const { return {canBeFalse, canBeTrue, canBeNull}; }

  Outcomes both(const Outcomes& other) const {
    return {canBeTrue && other.canBeTrue, canBeFalse || other.canBeFalse,
            canBeNull || other.canBeNull};
  }

  Outcomes either(const Outcomes& other) const { return negated().both(other.negated()).negated(); }
};

constexpr Outcomes kOnlyTrue = {true, false, false};
constexpr Outcomes kOnlyNull = {false, false, true};

Outcomes compare(const ColumnBounds& column, std::string_view comparison, const Value& value) {
  if (value.isNull() || !column.mayHaveValues) {
    return kOnlyNull;
  }
  const bool below = !column.min || *column.min < value;
  const bool above = !column.max || *column.max > value;
  const bool equal = (!column.min || *column.min <= value) && (!column.max || *column.max >= value);
  const bool wantsBelow = comparison.starts_with('<') || comparison == op::kNotEqual;
  const bool wantsAbove = comparison.starts_with('>') || comparison == op::kNotEqual;
  const bool wantsEqual = comparison.ends_with('=') && comparison != op::kNotEqual;
  return {(below && wantsBelow) || (above && wantsAbove) || (equal && wantsEqual),
          (below && !wantsBelow) || (above && !wantsAbove) || (equal && !wantsEqual),
          column.mayHaveNulls};
}

Outcomes outcomesOf(const Expr& expr, std::span<const ColumnBounds> bounds) {
  if (expr.is(ExprKind::Literal)) {
    const Outcomes known = expr.value == Value::boolean(true) ? kOnlyTrue : kOnlyTrue.negated();
    return expr.value.isNull() ? kOnlyNull : known;
  }
  if (expr.is(ExprKind::And) || expr.is(ExprKind::Or)) {
    Outcomes all = expr.is(ExprKind::And) ? kOnlyTrue : kOnlyTrue.negated();
    for (const ExprPtr& child : expr.children) {
      const Outcomes next = outcomesOf(*child, bounds);
      all = expr.is(ExprKind::And) ? all.both(next) : all.either(next);
    }
    return all;
  }
  if (expr.isCall(op::kNot)) {
    return outcomesOf(*expr.children[0], bounds).negated();
  }
  if (const auto test = asColumnComparison(expr); test && test->column < bounds.size()) {
    return compare(bounds[test->column], test->comparison, test->value);
  }
  if (expr.children.size() != 1 || !expr.children[0]->is(ExprKind::Column) ||
      expr.children[0]->column >= bounds.size()) {
    return {};
  }
  const ColumnBounds& column = bounds[expr.children[0]->column];
  if (expr.isCall(op::kIsNull) || expr.isCall(op::kIsNotNull)) {
    const Outcomes isNull = {column.mayHaveNulls, column.mayHaveValues, false};
    return expr.isCall(op::kIsNull) ? isNull : isNull.negated();
  }
  if (expr.is(ExprKind::In)) {
    Outcomes any = kOnlyTrue.negated();
    for (const Value& item : expr.list) {
      any = any.either(compare(column, op::kEqual, item));
    }
    return any;
  }
  return {};
}

}  // namespace

bool mayMatch(const Expr& predicate, std::span<const ColumnBounds> bounds) {
  return outcomesOf(predicate, bounds).canBeTrue;
}

bool mustMatch(const Expr& predicate, std::span<const ColumnBounds> bounds) {
  const Outcomes outcomes = outcomesOf(predicate, bounds);
  return !outcomes.canBeFalse && !outcomes.canBeNull;
}

}  // namespace tarn
