// From an optimized logical plan to the physical one. It makes no choices: it gives columns their
// positions, carries only those that are needed, and settles with each table what its scan tests.
#pragma once

#include "plan/physical_plan.h"
#include "planner/logical_query.h"
#include "planner/optimize/estimator.h"
#include "planner/workspace.h"

namespace tarn::planner {

/// The query's joins have their keys, and no aggregate call is DISTINCT.
PhysicalPlan lower(const LogicalQuery& query, Workspace& workspace, Estimator& estimator);

}  // namespace tarn::planner
