// The cheap way to unnest a subquery: lift the predicates that read the outer query out of it, to
// become conditions of the join.
#pragma once

#include <optional>
#include <vector>

#include "plan/logical_plan.h"
#include "planner/workspace.h"

namespace tarn::planner {

struct LiftedPredicates {
  /// Has no free columns.
  LogicalPlan plan;
  /// The rows of `plan` that pass these are the subquery's rows.
  std::vector<ExprPtr> predicates;
};

/// Nothing if the subquery reads the outer query in any other way, or if lifting a predicate would
/// show more rows to something that can fail.
std::optional<LiftedPredicates> liftCorrelatedPredicates(const LogicalPlan& subquery,
                                                         Workspace& workspace);

/// The same for an aggregate over `input`, which must gain as keys what the predicates compare with
/// the outer query. So an aggregate without keys no longer gives its row when no rows match.
std::optional<LiftedPredicates> liftThroughAggregate(logical::Aggregate aggregate,
                                                     const LogicalPlan& input,
                                                     Workspace& workspace);

}  // namespace tarn::planner
