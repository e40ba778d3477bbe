#include "planner/predicates.h"

#include <algorithm>
#include <array>
#include <utility>

#include "expr/traversal.h"

namespace tarn::planner {
namespace {

/// Whether the node is NULL when any child is, even if the tree as a whole makes no such promise.
bool passesNullOn(const Expr& expr) {
  static constexpr std::array kOperators = {
      op::kEqual, op::kNotEqual, op::kLess,     op::kLessOrEqual, op::kGreater, op::kGreaterOrEqual,
      op::kNot,   op::kAdd,      op::kSubtract, op::kMultiply,    op::kDivide,  op::kAverageOf};
  return expr.is(ExprKind::Cast) || expr.is(ExprKind::In) ||
         (expr.is(ExprKind::Call) && std::ranges::contains(kOperators, expr.function));
}

ColumnSet nullRejectedBy(const ExprPtr& predicate) {
  if (predicate->is(ExprKind::And)) {
    return nullRejectedColumns(predicate->children);
  }
  if (predicate->is(ExprKind::Or)) {
    ColumnSet byAll = nullRejectedBy(predicate->children.front());
    for (const ExprPtr& operand : std::span(predicate->children).subspan(1)) {
      byAll = byAll & nullRejectedBy(operand);
    }
    return byAll;
  }
  return nullPropagatingColumns(predicate->isCall(op::kIsNotNull) ? predicate->children.front()
                                                                  : predicate);
}

bool hasFloats(const Type& type) {
  return type.isFloating() || std::ranges::any_of(type.children(), hasFloats, &Field::type);
}

bool onlyCompares(const Expr& expr) {
  static constexpr std::array kOperators = {
      op::kEqual,   op::kNotEqual,       op::kNullSafeEqual, op::kLess,     op::kLessOrEqual,
      op::kGreater, op::kGreaterOrEqual, op::kIsNull,        op::kIsNotNull};
  return expr.is(ExprKind::In) ||
         (expr.is(ExprKind::Call) && std::ranges::contains(kOperators, expr.function));
}

/// A column, perhaps as another floating-point type.
bool isBareColumn(const Expr& expr) {
  return expr.is(ExprKind::Column) ||
         (expr.is(ExprKind::Cast) && expr.type.isFloating() && isBareColumn(*expr.children[0]));
}

}  // namespace

ExprPtr onColumn(const ExprPtr& test, ColumnId column) {
  return renumberColumns(test, [&](ColumnId) { return column; });
}

bool haveSameValues(std::span<const ExprPtr> left, std::span<const ExprPtr> right) {
  return std::ranges::equal(left, right, [](const ExprPtr& first, const ExprPtr& second) {
    return first->traits.deterministic && sameExpr(*first, *second);
  });
}

bool readsFloats(const ExprPtr& expr) {
  return expr->is(ExprKind::Column) ? hasFloats(expr->type)
                                    : std::ranges::any_of(expr->children, readsFloats);
}

bool mayTellZerosApart(const ExprPtr& expr) {
  if (expr->is(ExprKind::Column)) {
    return hasFloats(expr->type);
  }
  return std::ranges::any_of(expr->children, [&](const ExprPtr& child) {
    return !(onlyCompares(*expr) && isBareColumn(*child)) && mayTellZerosApart(child);
  });
}

ColumnSet nullPropagatingColumns(const ExprPtr& expr) {
  if (expr->traits.propagatesNull) {
    return ColumnSet::of(expr);
  }
  ColumnSet columns;
  if (passesNullOn(*expr)) {
    for (const ExprPtr& child : expr->children) {
      columns |= nullPropagatingColumns(child);
    }
  }
  return columns;
}

ColumnSet nullRejectedColumns(std::span<const ExprPtr> conjuncts) {
  ColumnSet columns;
  for (const ExprPtr& conjunct : conjuncts) {
    columns |= nullRejectedBy(conjunct);
  }
  return columns;
}

std::optional<Equality> asEquality(const ExprPtr& expr) {
  const bool nullsEqual = expr->isCall(op::kNullSafeEqual);
  if ((!nullsEqual && !expr->isCall(op::kEqual)) || !expr->traits.deterministic) {
    return std::nullopt;
  }
  const ExprPtr& left = expr->children[0];
  const ExprPtr& right = expr->children[1];
  if (left->type != right->type) {
    return std::nullopt;
  }
  return Equality{.left = left, .right = right, .nullsEqual = nullsEqual};
}

std::optional<Equality> asEqualityAcross(const ExprPtr& expr, const ColumnSet& leftColumns) {
  std::optional<Equality> equality = asEquality(expr);
  if (!equality) {
    return std::nullopt;
  }
  ColumnSet first = ColumnSet::of(equality->left);
  ColumnSet second = ColumnSet::of(equality->right);
  if (leftColumns.intersects(second)) {
    std::swap(equality->left, equality->right);
    std::swap(first, second);
  }
  const bool splits = !first.empty() && !second.empty() && leftColumns.containsAll(first) &&
                      !leftColumns.intersects(second);
  return splits ? equality : std::nullopt;
}

}  // namespace tarn::planner
