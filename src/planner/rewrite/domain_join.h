// The general way to unnest a subquery, after Neumann and Kemper, "Unnesting Arbitrary Queries".
//
// The domain is the distinct values of the outer columns that the subquery reads. The subquery is
// rewritten to compute its rows for all of them at once, and to say in each row which they were.
#pragma once

#include <vector>

#include "plan/logical_plan.h"
#include "planner/workspace.h"

namespace tarn::planner {

struct DomainJoin {
  /// Gives the rows of the outer plan.
  LogicalPlan outer;
  /// Has no free columns, but may hold dependent joins of its own.
  LogicalPlan subquery;
  /// They match each outer row with its rows of the subquery.
  std::vector<ExprPtr> conditions;
};

/// `outer` has no free columns, and gives those of `subquery`. Of the subquery's own columns, only
/// `needed` are sure to remain. Throws a user error for a subquery that it cannot rewrite.
DomainJoin joinThroughDomain(const LogicalPlan& outer, LogicalPlan subquery,
                             const ColumnSet& needed, Workspace& workspace);

}  // namespace tarn::planner
