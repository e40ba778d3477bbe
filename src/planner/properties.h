// Proven facts about logical plans. Unlike estimates, these may decide a result.
#pragma once

#include <optional>
#include <vector>

#include "plan/logical_plan.h"
#include "planner/workspace.h"

namespace tarn::planner {

/// The traits of all the expressions in a node's own operator. A Single join counts as failing.
FunctionTraits operatorTraits(const LogicalNode& node);

size_t countNodes(const LogicalPlan& plan);

/// Whether any operator in the tree can fail.
bool canFail(const LogicalPlan& plan);

/// Whether running it twice gives the same rows. Random numbers, limits, ties in a window,
/// any_value and sums of floating-point numbers all break that. So may a recursion, which runs
/// again the shared subplans that read its rounds.
bool isRepeatable(const LogicalPlan& plan);

bool hasExactlyOneRow(const LogicalPlan& plan);
bool hasAtMostOneRow(const LogicalPlan& plan);

/// How many rows of its input a limit looks at; nothing if there is no end to them.
std::optional<uint64_t> rowsRead(const logical::Limit& limit);

/// Whether the join gives rows in which the columns of one input are padded with NULLs.
bool padsLeft(JoinKind kind);
bool padsRight(JoinKind kind);

/// The input that gives `column`; null if the node defines it, or if it is free.
const LogicalPlan* inputWith(const LogicalNode& node, ColumnId column);

/// Where a column of a leaf comes from; it must be among `columns`.
ColumnId sourceOf(const std::vector<logical::ColumnSource>& columns, ColumnId column);

/// False only if `expr`, computed over the rows that reach `node`'s operator, is never NULL.
bool mayBeNull(const ExprPtr& expr, const LogicalNode& node, Workspace& workspace);

}  // namespace tarn::planner
