// A key is a column on each side, so an equality of expressions gets a projection below the join.
#include "planner/optimize/rules.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

/// Rewrites `CAST(narrow AS BIGINT) = wide` as `narrow = CAST(wide AS INT)`, so that a runtime
/// filter can reach the left column's scan. A value that does not fit becomes NULL, and like before
/// matches nothing.
Equality withPlainLeft(Equality equality) {
  const Expr& left = *equality.left;
  if (equality.nullsEqual || !left.is(ExprKind::Cast) || !left.type.isInteger()) {
    return equality;
  }
  const ExprPtr& narrow = left.children.front();
  if (!narrow->type.isInteger() || narrow->type.kind() > left.type.kind()) {
    return equality;
  }
  return {.left = narrow, .right = makeCast(equality.right, narrow->type)};
}

ExprPtr asKey(const ExprPtr& operand) {
  return operand->type.isNested() ? makeCall("$ordered_bytes", {operand}) : operand;
}

LogicalPlan extract(logical::Join join, const LogicalPlan& plan, Workspace& workspace) {
  Projection left(plan->left(), workspace);
  Projection right(plan->right(), workspace);
  const auto addKey = [&](const Equality& equality) {
    join.keys.push_back({.left = left.add(asKey(equality.left)),
                         .right = right.add(asKey(equality.right)),
                         .nullsEqual = equality.nullsEqual});
  };

  for (const ExprPtr& condition : std::exchange(join.conditions, {})) {
    // A key is computed for every row, so one that can fail must be guarded by nothing.
    const bool isFirst = join.keys.empty() && join.conditions.empty();
    const auto equality = asEqualityAcross(condition, plan->left()->output);
    if (equality && (isFirst || isMovable(condition))) {
      addKey(withPlainLeft(*equality));
    } else {
      join.conditions.push_back(condition);
    }
  }
  if (join.markTest && join.keys.empty() && join.conditions.empty()) {
    const auto equality = asEqualityAcross(join.markTest, plan->left()->output);
    if (equality && !equality->nullsEqual) {
      addKey(*equality);
      join.markTest = nullptr;
      join.nullAware = true;
    }
  }
  return makeNode(std::move(join), {std::move(left).finish(), std::move(right).finish()});
}

}  // namespace

LogicalPlan extractJoinKeys(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    const auto* join = node->as<logical::Join>();
    return join == nullptr ? node : extract(*join, node, workspace);
  });
}

}  // namespace tarn::planner
