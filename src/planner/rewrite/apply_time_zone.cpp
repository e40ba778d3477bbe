// Gives the session's time zone to the casts that read text as DATETIME.
#include "expr/zoned_text.h"
#include "planner/building.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {

LogicalPlan applyTimeZone(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    bool changed = false;
    logical::Operator rewritten = rewriteExpressions(node->operation, [&](const ExprPtr& expr) {
      ExprPtr result = withCastsInZone(expr, workspace.settings().timeZone);
      changed = changed || result != expr;
      return result;
    });
    return changed ? makeNode(std::move(rewritten), node->inputs) : node;
  });
}

}  // namespace tarn::planner
