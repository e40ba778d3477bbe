// A join that multiplies its rows is cheaper to run again than to keep. Each copy also gets the
// runtime filters of its reader, so that it may never make most of those rows.
#include "planner/optimize/costs.h"
#include "planner/optimize/rules.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {

LogicalPlan copyBulkySubplans(const LogicalPlan& root, Workspace& workspace, Estimator& estimator) {
  return inlineSharedIf(root, workspace, [&](const LogicalPlan& plan, size_t readers) {
    return static_cast<double>(readers - 1) * estimator.work(plan) <
           estimator.rows(plan) * cost::kBuildRow;
  });
}

}  // namespace tarn::planner
