// Rewrites of a physical plan that let a TopN read less.
#pragma once

#include "base/settings.h"
#include "plan/physical_plan.h"

namespace tarn::planner {

/// Where a TopN takes many columns straight from a table, it sorts only its keys and the rows' ids,
/// and a second scan fetches the rows that won. And each TopN tells the scan that its first key
/// comes from how good a row must be to matter.
PhysicalPlan speedUpTopN(const PhysicalPlan& plan, const Settings& settings);

}  // namespace tarn::planner
