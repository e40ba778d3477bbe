// A limit sinks below projections, and from there tells its input how many rows are enough: a sort
// becomes a TopN, and the arms of a union and the kept side of an outer join get limits of their
// own. A filter on a window's rank is a limit for each partition.
#include <algorithm>
#include <ranges>

#include "expr/traversal.h"
#include "planner/building.h"
#include "planner/predicates.h"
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

/// The highest rank that passes `conjunct`, if it tests a window's rank or row number.
std::optional<uint64_t> highestRank(const Expr& conjunct, const logical::Window& window) {
  const std::optional<ColumnComparison> test = asColumnComparison(conjunct);
  if (!test || test->value.isNull() || test->comparison.starts_with('>') ||
      test->comparison == op::kNotEqual) {
    return std::nullopt;
  }
  const size_t call = std::ranges::find(window.columns, test->column) - window.columns.begin();
  if (call == window.columns.size() || window.definition.calls[call].function == "dense_rank") {
    return std::nullopt;
  }
  return std::max<Int128>(1, test->value.asInteger() - (test->comparison == op::kLess ? 1 : 0));
}

LogicalPlan limitRanks(const logical::Filter& filter, const LogicalPlan& plan) {
  const auto isRank = [](const physical::WindowCall& call) {
    return call.function == "row_number" || call.function == "rank" ||
           call.function == "dense_rank";
  };
  const auto* window = plan->input()->as<logical::Window>();
  if (window == nullptr || window->definition.orderBy.empty() ||
      !std::ranges::all_of(window->definition.calls, isRank)) {
    return plan;
  }
  // Rows past the limit get wrong ranks, which a conjunct that can fail must not see.
  for (const ExprPtr& conjunct : filter.conjuncts | std::views::take_while(isMovable)) {
    if (const std::optional<uint64_t> rank = highestRank(*conjunct, *window)) {
      logical::Window limited = *window;
      limited.definition.rankLimit = rank;
      return withInputs(plan, {makeNode(std::move(limited), plan->input()->inputs)});
    }
  }
  return plan;
}

}  // namespace

LogicalPlan pushLimits(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    if (const auto* limit = node->as<logical::Limit>()) {
      return applyLimit(node->input(), *limit, workspace.settings());
    }
    if (const auto* filter = node->as<logical::Filter>()) {
      return workspace.settings().enableTopn ? limitRanks(*filter, node) : node;
    }
    const bool losesOrder = node->inputs.size() > 1 || node->as<logical::Sort>() != nullptr ||
                            node->as<logical::Aggregate>() != nullptr ||
                            node->as<logical::Window>() != nullptr;
    return losesOrder ? mapInputs(node, withoutOrder) : node;
  });
}

}  // namespace tarn::planner
