// Reading a table as the user may: its row policies, its masks and its unreadable columns. They
// attach as its name is resolved, so no rewrite and no cache ever sees the table without them.
#pragma once

#include "planner/analyze/analyzer.h"

namespace tarn::planner {

/// Before `name` is looked up. Throws a denial if the user has no right to know of it.
void requireSight(const TableName& name, const Environment& environment);

/// `rows` are all of `table`, which `name` has found, and their columns are qualified by that.
NamedRows withinLimits(NamedRows rows, const TableName& name, const Table& table,
                       const Environment& environment);

}  // namespace tarn::planner
