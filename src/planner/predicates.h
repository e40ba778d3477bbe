// What the shape of an expression proves, and what may be done with it.
#pragma once

#include <optional>
#include <span>

#include "plan/column_set.h"

namespace tarn::planner {

/// Whether it may be computed on more rows than the query asks for, or more than once.
inline bool isMovable(const ExprPtr& expr) {
  return expr->traits.deterministic && !expr->traits.canFail;
}

/// Whether each expression is sure to give the value of the one at its place in the other list.
bool haveSameValues(std::span<const ExprPtr> left, std::span<const ExprPtr> right);

/// An expression that reads one column, as the same of another.
ExprPtr onColumn(const ExprPtr& test, ColumnId column);

/// Whether it reads a floating-point number, even within a nested value.
bool readsFloats(const ExprPtr& expr);

/// Whether it may differ between 0 and -0, which fall into one group or partition.
bool mayTellZerosApart(const ExprPtr& expr);

/// Columns of which any one, by being NULL, makes the expression NULL.
ColumnSet nullPropagatingColumns(const ExprPtr& expr);

/// Columns of which any one, by being NULL, keeps some conjunct from being TRUE.
ColumnSet nullRejectedColumns(std::span<const ExprPtr> conjuncts);

/// `left = right`, or `left <=> right` if `nullsEqual`.
struct Equality {
  ExprPtr left;
  ExprPtr right;
  bool nullsEqual = false;

  bool isBetweenColumns() const {
    return left->is(ExprKind::Column) && right->is(ExprKind::Column);
  }
};

/// A deterministic equality between operands of one type.
std::optional<Equality> asEquality(const ExprPtr& expr);

/// The same, if one operand reads only columns in `leftColumns` and the other only columns outside
/// it, and each reads some. The first becomes `left`.
std::optional<Equality> asEqualityAcross(const ExprPtr& expr, const ColumnSet& leftColumns);

}  // namespace tarn::planner
