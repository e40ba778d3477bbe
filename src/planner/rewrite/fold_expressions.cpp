// Folds constants in every operator, and then the filters that constants decide.
#include <algorithm>

#include "expr/constant_folding.h"
#include "planner/building.h"
#include "planner/rewrite/disjunctions.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

bool isNeverTrue(const ExprPtr& conjunct) {
  return conjunct->is(ExprKind::Literal) && conjunct->value != Value::boolean(true);
}

LogicalPlan foldNode(const LogicalPlan& plan) {
  LogicalPlan folded = mapExpressions(
      plan, [](const ExprPtr& expr) { return gatherEqualities(foldConstants(expr)); });
  if (const auto* filter = folded->as<logical::Filter>()) {
    return std::ranges::any_of(filter->conjuncts, isNeverTrue)
               ? makeEmpty(plan->output)
               : makeFilter(plan->input(), filter->conjuncts);
  }
  return folded;
}

}  // namespace

LogicalPlan foldExpressions(const LogicalPlan& plan, Workspace& /*workspace*/) {
  return rewriteBottomUp(plan, foldNode);
}

}  // namespace tarn::planner
