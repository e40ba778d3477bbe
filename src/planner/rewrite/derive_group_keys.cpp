// A key that is a function of other keys splits no group:
//
//   GROUP BY t, date(t), 'x'   becomes   GROUP BY t, with the other two computed for each group.
#include <algorithm>
#include <ranges>

#include "planner/building.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

/// Whether all values of a group are the very same. 0.0 and -0.0 are not, and may be nested.
bool groupsOnlyIdenticalValues(const Type& type) {
  return !type.isFloating() && !type.isNested();
}

LogicalPlan deriveKeys(const LogicalPlan& plan, const logical::Project& project,
                       Workspace& workspace) {
  logical::Aggregate aggregate = *plan->as<logical::Aggregate>();
  const LogicalPlan& source = plan->input()->input();
  ColumnSet arguments;
  for (const logical::AggregateCall& call : aggregate.calls) {
    for (const ExprPtr& argument : call.arguments) {
      arguments |= ColumnSet::of(argument);
    }
  }
  const auto isExactKey = [&](ColumnId column) {
    return aggregate.keys.contains(column) &&
           groupsOnlyIdenticalValues(workspace.column(column).type);
  };
  std::vector<logical::Assignment> before;
  std::vector<logical::Assignment> after;
  for (const logical::Assignment& assignment : project.assignments) {
    const auto& [column, expr] = assignment;
    if (isExactKey(column) && !arguments.contains(column) && expr->traits.deterministic &&
        std::ranges::all_of(ColumnSet::of(expr), isExactKey)) {
      after.push_back(assignment);
    } else {
      before.push_back(assignment);
    }
  }
  const auto derived = after | std::views::transform(&logical::Assignment::column);
  aggregate.keys = aggregate.keys - ColumnSet(std::ranges::to<std::vector>(derived));
  // Without any key, it would give a row even for no input.
  if (after.empty() || aggregate.keys.empty()) {
    return plan;
  }
  return makeProject(makeNode(std::move(aggregate), {makeProject(source, std::move(before))}),
                     std::move(after));
}

}  // namespace

LogicalPlan deriveGroupKeys(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    const auto* project =
        node->as<logical::Aggregate>() == nullptr ? nullptr : node->input()->as<logical::Project>();
    return project == nullptr ? node : deriveKeys(node, *project, workspace);
  });
}

}  // namespace tarn::planner
