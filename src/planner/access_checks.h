// The checks of access that take a table's definition, or a condition's meaning, to make.
#pragma once

#include "meta/access_records.h"
#include "planner/planner.h"

namespace tarn {

/// Throws a user error unless its table exists, and its condition has a meaning there.
void checkRowPolicy(const RowPolicyRecord& policy, const PlanningContext& context);

/// A materialized view, or a listing such as `orders$files`, tells of all the rows of other tables.
/// Throws a denial if a policy or a mask applies to the user on any of those.
void requireNoPolicyBehind(const TableName& name, const Table& table,
                           const PlanningContext& context);

}  // namespace tarn
