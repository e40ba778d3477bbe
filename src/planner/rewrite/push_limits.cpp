// A limit sinks below projections, and from there tells its input how many rows are enough: a sort
// becomes a TopN, and the arms of a union and the kept side of an outer join get limits of their
// own.
#include <algorithm>

#include "planner/building.h"
#include "planner/properties.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

/// The plan without a sort whose order would only reach its output.
LogicalPlan withoutOrder(const LogicalPlan& plan) {
  const auto* sort = plan->as<logical::Sort>();
  if (sort != nullptr && !sort->limit) {
    return withoutOrder(plan->input());
  }
  const bool keepsOrder =
      plan->as<logical::Project>() != nullptr || plan->as<logical::Filter>() != nullptr;
  return keepsOrder ? mapInputs(plan, withoutOrder) : plan;
}

LogicalPlan applyLimit(const LogicalPlan& plan, const logical::Limit& limit,
                       const Settings& settings);

/// A plan that need not give more than the first `rows` rows of `plan`.
LogicalPlan stopEarly(const LogicalPlan& plan, uint64_t rows, const Settings& settings) {
  const auto limited = [&](const LogicalPlan& input) {
    return applyLimit(input, {.count = rows}, settings);
  };
  if (const auto* sort = plan->as<logical::Sort>(); sort != nullptr && settings.enableTopn) {
    return makeNode(
        logical::Sort{.keys = sort->keys, .limit = std::min(rows, sort->limit.value_or(rows))},
        plan->inputs);
  }
  if (plan->as<logical::UnionAll>() != nullptr) {
    return mapInputs(plan, limited);
  }
  const auto* join = plan->as<logical::Join>();
  if (join != nullptr && (join->kind == JoinKind::Left || join->kind == JoinKind::Mark ||
                          join->kind == JoinKind::Single)) {
    return withInputs(plan, {limited(plan->left()), plan->right()});
  }
  return plan;
}

LogicalPlan applyLimit(const LogicalPlan& plan, const logical::Limit& limit,
                       const Settings& settings) {
  if (plan->as<logical::Project>() != nullptr) {
    return withInputs(plan, {applyLimit(plan->input(), limit, settings)});
  }
  const std::optional<uint64_t> rows = rowsRead(limit);
  if (!rows) {
    return makeNode(limit, {plan});
  }
  const LogicalPlan input = stopEarly(plan, *rows, settings);
  const auto* sort = input->as<logical::Sort>();
  const bool isExact = sort != nullptr && sort->limit && limit.offset == 0 && settings.enableTopn;
  return isExact ? input : makeNode(limit, {input});
}

}  // namespace

LogicalPlan pushLimits(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    if (const auto* limit = node->as<logical::Limit>()) {
      return applyLimit(node->input(), *limit, workspace.settings());
    }
    const bool losesOrder = node->inputs.size() > 1 || node->as<logical::Sort>() != nullptr ||
                            node->as<logical::Aggregate>() != nullptr ||
                            node->as<logical::Window>() != nullptr;
    return losesOrder ? mapInputs(node, withoutOrder) : node;
  });
}

}  // namespace tarn::planner
