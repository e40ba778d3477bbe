// The rewrites that choose among equal plans by their estimated cost, one to a file. planner.cpp
// gives their order. They keep the promises of rewrite/rules.h.
#pragma once

#include "plan/logical_plan.h"
#include "planner/optimize/estimator.h"
#include "planner/workspace.h"

namespace tarn::planner {

/// Takes COUNT, MIN and MAX of a whole table from what it knows exactly.
LogicalPlan answerFromMetadata(const LogicalPlan& plan, Workspace& workspace);

/// Has a source, such as a database, aggregate its own rows where it gives the same result.
LogicalPlan aggregateInSource(const LogicalPlan& plan, Workspace& workspace);

/// Chooses the order of joins, and which input of each builds.
LogicalPlan orderJoins(const LogicalPlan& plan, Workspace& workspace, Estimator& estimator);
/// Makes the smaller input of one join its right one, if the join's kind and hint allow.
LogicalPlan buildSmallerInput(const LogicalPlan& join, Estimator& estimator);

/// Computes each grouping set from the groups of a finer one, where those are fewer than the rows.
LogicalPlan cascadeGroupingSets(const LogicalPlan& plan, Workspace& workspace,
                                Estimator& estimator);

/// Aggregates one input of a join ahead of it, where that leaves far fewer rows.
LogicalPlan pushAggregates(const LogicalPlan& plan, Workspace& workspace, Estimator& estimator);

/// Gives each reader its own copy of a shared subplan whose rows cost more to keep than to make. It
/// takes a query's root.
LogicalPlan copyBulkySubplans(const LogicalPlan& root, Workspace& workspace, Estimator& estimator);

/// Runs once each costly subplan that the tree has several times.
LogicalPlan shareEqualSubplans(const LogicalPlan& plan, Workspace& workspace, Estimator& estimator);

/// Turns equalities between a join's inputs into keys. The inputs must not be swapped after this.
LogicalPlan extractJoinKeys(const LogicalPlan& plan, Workspace& workspace);

/// Has joins filter the scans below them by their keys. It takes ids from `nextId` on. This is the
/// last rule: the others do not keep runtime filters up to date.
LogicalPlan planRuntimeFilters(const LogicalPlan& plan, Estimator& estimator,
                               RuntimeFilterId& nextId);

}  // namespace tarn::planner
