// Folds constants in every operator, and then the filters that constants decide.
#include <algorithm>

#include "expr/constant_folding.h"
#include "expr/traversal.h"
#include "planner/building.h"
#include "planner/rewrite/disjunctions.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

bool isNeverTrue(const ExprPtr& conjunct) {
  return conjunct->is(ExprKind::Literal) && conjunct->value != Value::boolean(true);
}

LogicalPlan foldNode(const LogicalPlan& plan) {
  bool changed = false;
  logical::Operator folded = rewriteExpressions(plan->operation, [&](const ExprPtr& expr) {
    ExprPtr result = gatherEqualities(foldConstants(expr));
    changed = changed || result != expr;
    return result;
  });
  if (const auto* filter = std::get_if<logical::Filter>(&folded)) {
    return std::ranges::any_of(filter->conjuncts, isNeverTrue)
               ? makeEmpty(plan->output)
               : makeFilter(plan->input(), filter->conjuncts);
  }
  return changed ? makeNode(std::move(folded), plan->inputs) : plan;
}

}  // namespace

LogicalPlan foldExpressions(const LogicalPlan& plan, Workspace& /*workspace*/) {
  return rewriteBottomUp(plan, foldNode);
}

}  // namespace tarn::planner
