// Gives the session's time zone to the casts that read text as DATETIME.
#include "expr/zoned_text.h"
#include "planner/building.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {

LogicalPlan applyTimeZone(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    return mapExpressions(node, [&](const ExprPtr& expr) {
      return withCastsInZone(expr, workspace.settings().timeZone);
    });
  });
}

}  // namespace tarn::planner
