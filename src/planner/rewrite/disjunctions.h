// Making more of an OR: conjuncts, which can be pushed down or become join keys, and IN lists.
#pragma once

#include <vector>

#include "plan/column_set.h"

namespace tarn::planner {

/// Conjuncts that are together equal to `conjuncts`, with `(a AND b) OR (a AND c)` turned into `a`
/// and `b OR c`.
std::vector<ExprPtr> factorDisjunctions(const std::vector<ExprPtr>& conjuncts);

/// The same expression, with each `a = 1 OR a = 2` in it as `a IN (1, 2)`, which is one look-up.
ExprPtr gatherEqualities(const ExprPtr& expr);

/// A movable predicate that reads only `columns` and is TRUE wherever `predicate` is; null if none
/// is found. From `(a = 1 AND b = 2) OR (a = 3 AND b = 4)` it derives `a = 1 OR a = 3`.
ExprPtr impliedOn(const ExprPtr& predicate, const ColumnSet& columns);

}  // namespace tarn::planner
