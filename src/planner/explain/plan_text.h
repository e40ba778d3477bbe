// Plans as indented lines of text: a line for each node, with its details below it.
#pragma once

#include <string>
#include <vector>

#include "plan/physical_plan.h"
#include "plan/profile.h"
#include "planner/logical_query.h"
#include "planner/workspace.h"

namespace tarn::planner {

/// Columns are shown as name#id.
std::vector<std::string> logicalPlanText(const LogicalQuery& query, const Workspace& workspace);

/// With a profile, which may be null, it also says what each node did.
std::vector<std::string> physicalPlanText(const PhysicalPlan& plan, const QueryProfile* profile);

}  // namespace tarn::planner
