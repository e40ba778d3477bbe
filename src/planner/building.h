// Putting logical plans together, and copying them.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "plan/logical_plan.h"
#include "planner/workspace.h"

namespace tarn::planner {

template <typename T>
using ExprMap = std::unordered_map<ExprPtr, T, ExprHash, ExprEqual>;

/// Columns that it does not name keep their ids.
using Renaming = std::unordered_map<ColumnId, ColumnId>;

/// Splits ANDs, drops repeats and extends a Filter that is already there. With nothing to test it
/// gives `input`.
LogicalPlan makeFilter(LogicalPlan input, const std::vector<ExprPtr>& predicates);
/// With no assignments it gives `input`.
LogicalPlan makeProject(LogicalPlan input, std::vector<logical::Assignment> assignments);
LogicalPlan makeJoin(JoinKind kind, LogicalPlan left, LogicalPlan right,
                     std::vector<ExprPtr> conditions = {});
LogicalPlan makeDistinct(LogicalPlan input, ColumnSet columns);
/// Adds `column`, a BIGINT that numbers from 1 the rows of each partition in the given order.
LogicalPlan makeRowNumbers(LogicalPlan input, const ColumnSet& partitionBy,
                           std::vector<SortKey> orderBy, ColumnId column);
/// One row of no columns.
LogicalPlan makeSingleRow();
LogicalPlan makeEmpty(const ColumnSet& columns);

/// The same join with its inputs swapped, as a join of `kind`. It has no keys yet.
LogicalPlan swapInputs(const LogicalPlan& join, JoinKind kind);

/// The kind that gives the same rows with the inputs swapped. Mark and Single joins have none.
std::optional<JoinKind> mirrored(JoinKind kind);

/// Gathers expressions that an operator needs as columns of its input.
class Projection {
 public:
  Projection(LogicalPlan input, Workspace& workspace)
      : input_(std::move(input)), workspace_(workspace) {}

  /// A column of finish() that holds `expr`. Equal deterministic expressions get the same one.
  ColumnId add(const ExprPtr& expr);
  LogicalPlan finish() && { return makeProject(std::move(input_), std::move(assignments_)); }

 private:
  LogicalPlan input_;
  Workspace& workspace_;
  std::vector<logical::Assignment> assignments_;
  ExprMap<ColumnId> known_;
};

/// The same operator over rewritten inputs.
LogicalPlan mapInputs(const LogicalPlan& plan,
                      const std::function<LogicalPlan(const LogicalPlan&)>& rewrite);
/// The same node with rewritten expressions, which keep their types; `plan` itself if none changes.
LogicalPlan mapExpressions(const LogicalPlan& plan,
                           const std::function<ExprPtr(const ExprPtr&)>& rewrite);
/// Rewrites every node, its inputs first.
LogicalPlan rewriteBottomUp(const LogicalPlan& plan,
                            const std::function<LogicalPlan(const LogicalPlan&)>& rewrite);

/// What `input`, one of a node's inputs, must give for the node to give `needed`.
ColumnSet neededFrom(const LogicalPlan& input, const LogicalNode& node, const ColumnSet& needed);

ColumnId renamed(ColumnId column, const Renaming& renaming);
ExprPtr renamed(const ExprPtr& expr, const Renaming& renaming);
LogicalPlan renamed(const LogicalPlan& plan, const Renaming& renaming);

/// A copy that defines new columns. They are added to `renaming`, unless it already names them.
LogicalPlan copyPlan(const LogicalPlan& plan, Renaming& renaming, Workspace& workspace);

/// Makes `plan` a shared subplan, and gives a SharedScan with the same columns to put in its place.
/// A copy of that reads the same rows again.
LogicalPlan sharePlan(const LogicalPlan& plan, Workspace& workspace);
/// The same, if only some columns are wanted.
LogicalPlan sharePlan(const LogicalPlan& plan, const ColumnSet& columns, Workspace& workspace);

}  // namespace tarn::planner
