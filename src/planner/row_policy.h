#pragma once

#include "meta/access_records.h"
#include "planner/planner.h"

namespace tarn {

/// Throws a user error unless its table exists, and its condition has a meaning there.
void checkRowPolicy(const RowPolicyRecord& policy, const PlanningContext& context);

}  // namespace tarn
