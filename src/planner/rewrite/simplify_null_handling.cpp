// Where bounds or filters prove that there are no NULLs:
//
//   count(x)           becomes count(*), which need not read x;
//   x IN (subquery)    is two-valued, so NOT IN can become an anti join;
//   a <=> b in a join  becomes a = b, which can have a runtime filter.
#include <algorithm>

#include "planner/building.h"
#include "planner/properties.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

LogicalPlan simplifyCounts(logical::Aggregate aggregate, const LogicalPlan& plan,
                           Workspace& workspace) {
  for (logical::AggregateCall& call : aggregate.calls) {
    if (call.function == "count" && !call.distinct) {
      std::erase_if(call.arguments, [&](const ExprPtr& argument) {
        return !argument->traits.canFail && !mayBeNull(argument, *plan, workspace);
      });
    }
  }
  return makeNode(std::move(aggregate), plan->inputs);
}

LogicalPlan simplifyJoin(logical::Join join, const LogicalPlan& plan, Workspace& workspace) {
  const auto nullable = [&](const ExprPtr& expr) { return mayBeNull(expr, *plan, workspace); };
  if (join.markTest && !nullable(join.markTest)) {
    join.conditions.push_back(std::exchange(join.markTest, nullptr));
  }
  for (ExprPtr& condition : join.conditions) {
    if (condition->isCall(op::kNullSafeEqual) &&
        std::ranges::none_of(condition->children, nullable)) {
      condition = makeCall(op::kEqual, condition->children);
    }
  }
  return makeNode(std::move(join), plan->inputs);
}

}  // namespace

LogicalPlan simplifyNullHandling(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    if (const auto* aggregate = node->as<logical::Aggregate>()) {
      return simplifyCounts(*aggregate, node, workspace);
    }
    const auto* join = node->as<logical::Join>();
    return join == nullptr ? node : simplifyJoin(*join, node, workspace);
  });
}

}  // namespace tarn::planner
