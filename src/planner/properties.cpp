#include "planner/properties.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "base/overloaded.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

bool dependsOnRowOrder(const logical::AggregateCall& call) {
  if (call.function == "count" || call.function == "min" || call.function == "max") {
    return false;
  }
  const bool adds = call.function == "sum" || call.function == "avg";
  return !adds || call.arguments.front()->type.isFloating();
}

/// Whether the node gives a value whenever its children do.
bool keepsValues(const Expr& expr) {
  static constexpr std::array kOperators = {op::kEqual,   op::kNotEqual,       op::kLess,
                                            op::kGreater, op::kLessOrEqual,    op::kNot,
                                            op::kAdd,     op::kGreaterOrEqual, op::kSubtract};
  if (expr.is(ExprKind::Cast)) {
    const Type& from = expr.children.front()->type;
    return from.isInteger() && expr.type.isInteger() && from.kind() < expr.type.kind();
  }
  return expr.is(ExprKind::Call) && std::ranges::contains(kOperators, expr.function);
}

bool columnMayBeNull(ColumnId column, const LogicalNode& node, Workspace& workspace);

bool inputMayBeNull(ColumnId column, const LogicalNode& node, Workspace& workspace) {
  const LogicalPlan* input = inputWith(node, column);
  return input == nullptr || columnMayBeNull(column, **input, workspace);
}

bool columnMayBeNull(ColumnId column, const LogicalNode& node, Workspace& workspace) {
  const auto inInput = [&] { return inputMayBeNull(column, node, workspace); };
  return std::visit(Overloaded{
                        [&](const logical::Scan& scan) {
                          return !workspace.settings().enableStatisticsPruning ||
                                 workspace.statistics(scan.table, sourceOf(scan.columns, column))
                                     .bounds.mayHaveNulls;
                        },
                        [&](const logical::SharedScan& scan) {
                          return columnMayBeNull(sourceOf(scan.columns, column),
                                                 *workspace.shared(scan.sharedId), workspace);
                        },
                        [&](const logical::Filter& filter) {
                          return !nullRejectedColumns(filter.conjuncts).contains(column) &&
                                 inInput();
                        },
                        [&](const logical::Join& join) {
                          const bool isLeft = node.left()->output.contains(column);
                          return (isLeft ? padsLeft(join.kind) : padsRight(join.kind)) || inInput();
                        },
                        [&](const auto&) { return inInput(); },
                    },
                    node.operation);
}

}  // namespace

FunctionTraits operatorTraits(const LogicalNode& node) {
  const auto* join = node.as<logical::Join>();
  FunctionTraits traits{.canFail = join != nullptr && join->kind == JoinKind::Single};
  rewriteExpressions(node.operation, [&](const ExprPtr& expr) {
    traits.canFail = traits.canFail || expr->traits.canFail;
    traits.deterministic = traits.deterministic && expr->traits.deterministic;
    return expr;
  });
  return traits;
}

size_t countNodes(const LogicalPlan& plan) {
  size_t count = 1;
  for (const LogicalPlan& input : plan->inputs) {
    count += countNodes(input);
  }
  return count;
}

bool canFail(const LogicalPlan& plan) {
  return operatorTraits(*plan).canFail || std::ranges::any_of(plan->inputs, canFail);
}

bool isRepeatable(const LogicalPlan& plan) {
  const auto* aggregate = plan->as<logical::Aggregate>();
  const auto* sort = plan->as<logical::Sort>();
  if (plan->as<logical::Limit>() != nullptr || plan->as<logical::Window>() != nullptr ||
      plan->as<logical::Recursion>() != nullptr || (sort != nullptr && sort->limit) ||
      (aggregate != nullptr && std::ranges::any_of(aggregate->calls, dependsOnRowOrder))) {
    return false;
  }
  return operatorTraits(*plan).deterministic && std::ranges::all_of(plan->inputs, isRepeatable);
}

bool hasExactlyOneRow(const LogicalPlan& plan) {
  return std::visit(Overloaded{
                        [](const logical::Values& values) { return values.rows.size() == 1; },
                        [](const logical::Aggregate& aggregate) { return aggregate.keys.empty(); },
                        [&](const logical::Project&) { return hasExactlyOneRow(plan->input()); },
                        [](const auto&) { return false; },
                    },
                    plan->operation);
}

bool hasAtMostOneRow(const LogicalPlan& plan) {
  const auto likeInput = [&] { return hasAtMostOneRow(plan->input()); };
  return std::visit(
      Overloaded{
          [](const logical::Values& values) { return values.rows.size() <= 1; },
          [&](const logical::Aggregate& aggregate) {
            return aggregate.keys.empty() || likeInput();
          },
          [&](const logical::Limit& limit) { return limit.count == 1 || likeInput(); },
          [&](const logical::Project&) { return likeInput(); },
          [&](const logical::Filter&) { return likeInput(); },
          [&](const logical::Sort&) { return likeInput(); },
          [](const auto&) { return false; },
      },
      plan->operation);
}

std::optional<uint64_t> rowsRead(const logical::Limit& limit) {
  if (!limit.count || *limit.count > std::numeric_limits<uint64_t>::max() - limit.offset) {
    return std::nullopt;
  }
  return limit.offset + *limit.count;
}

bool padsLeft(JoinKind kind) {
  return kind == JoinKind::Right || kind == JoinKind::Full;
}

bool padsRight(JoinKind kind) {
  return kind == JoinKind::Left || kind == JoinKind::Full || kind == JoinKind::Single;
}

const LogicalPlan* inputWith(const LogicalNode& node, ColumnId column) {
  const auto found = std::ranges::find_if(
      node.inputs, [&](const LogicalPlan& input) { return input->output.contains(column); });
  return found == node.inputs.end() ? nullptr : &*found;
}

ColumnId sourceOf(const std::vector<logical::ColumnSource>& columns, ColumnId column) {
  const auto found = std::ranges::find(columns, column, &logical::ColumnSource::column);
  check(found != columns.end(), "a scan lacks a column that is read from it");
  return found->source;
}

bool mayBeNull(const ExprPtr& expr, const LogicalNode& node, Workspace& workspace) {
  if (expr->is(ExprKind::Literal)) {
    return expr->value.isNull();
  }
  if (expr->is(ExprKind::Column)) {
    return inputMayBeNull(expr->column, node, workspace);
  }
  return !keepsValues(*expr) || std::ranges::any_of(expr->children, [&](const ExprPtr& child) {
    return mayBeNull(child, node, workspace);
  });
}

}  // namespace tarn::planner
