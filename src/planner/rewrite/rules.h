// The rewrites that need no estimates, one to a file. planner.cpp gives their order.
//
// Every rule keeps the rows, and every column that is read from above. None lets an expression that
// can fail see a row that the query keeps from it, or changes how often a random one is computed.
#pragma once

#include <functional>

#include "plan/logical_plan.h"
#include "planner/workspace.h"

namespace tarn::planner {

// These four take a query's root, and see to its shared subplans themselves.

/// Puts a copy of a shared subplan in place of its readers, where sharing it would not pay.
LogicalPlan inlineShared(const LogicalPlan& root, Workspace& workspace);
/// The same, where it is safe and `copiesPay` says so of a subplan and the number of its readers.
LogicalPlan inlineSharedIf(const LogicalPlan& root, Workspace& workspace,
                           const std::function<bool(const LogicalPlan&, size_t)>& copiesPay);
/// Drops what is computed only for columns that nothing reads.
LogicalPlan pruneColumns(const LogicalPlan& root, const ColumnSet& result, Workspace& workspace);
/// Has each shared subplan drop the rows that all its readers do. It expects pushed predicates.
void filterShared(const LogicalPlan& root, Workspace& workspace);

// The others take one tree.

/// Comes before any constant is folded.
LogicalPlan applyTimeZone(const LogicalPlan& plan, Workspace& workspace);
/// Leaves no join whose right input reads its left. Throws for what it cannot unnest.
LogicalPlan decorrelate(const LogicalPlan& plan, Workspace& workspace);
/// Has scans give the fields of STRUCTs as columns, where their tables can. It comes after that.
LogicalPlan scanStructFields(const LogicalPlan& plan, Workspace& workspace);
LogicalPlan foldExpressions(const LogicalPlan& plan, Workspace& workspace);
/// Drops the care for NULLs where there are provably none.
LogicalPlan simplifyNullHandling(const LogicalPlan& plan, Workspace& workspace);
LogicalPlan pushPredicates(const LogicalPlan& plan, Workspace& workspace);
/// From `a = b` and `a < 5`, adds `b < 5`. It expects pushed predicates, and pushes its own.
LogicalPlan inferPredicates(const LogicalPlan& plan, Workspace& workspace);
/// Moves limits down and into sorts, and drops sorts whose order is lost.
LogicalPlan pushLimits(const LogicalPlan& plan, Workspace& workspace);
/// Computes equal calls once, after splitting averages into sums and counts.
LogicalPlan mergeAggregateCalls(const LogicalPlan& plan, Workspace& workspace);
/// Computes a key that follows from the others after the aggregation, once for each group.
LogicalPlan deriveGroupKeys(const LogicalPlan& plan, Workspace& workspace);
/// Leaves no DISTINCT call.
LogicalPlan expandDistinctCalls(const LogicalPlan& plan, Workspace& workspace);

}  // namespace tarn::planner
