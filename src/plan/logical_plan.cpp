#include "plan/logical_plan.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "base/error.h"
#include "base/overloaded.h"
#include "expr/traversal.h"

namespace tarn {
namespace {

/// The one place that knows where operators keep columns and expressions. It shows each to one of
/// three callbacks, by a reference that is as const as the operator.
template <typename OnDefined, typename OnRead, typename OnExpr>
struct PartVisitor {
  OnDefined defined;
  OnRead read;
  OnExpr expression;

  template <typename T>
  void operator()(T& operation) const {
    using Kind = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Kind, logical::Scan> ||
                  std::is_same_v<Kind, logical::SharedScan>) {
      each(operation.columns, [&](auto& column) { defined(column.column); });
    } else if constexpr (std::is_same_v<Kind, logical::Values>) {
      each(operation.columns, defined);
      each(operation.rows, [&](auto& row) { each(row, expression); });
    } else if constexpr (std::is_same_v<Kind, logical::Filter>) {
      each(operation.conjuncts, expression);
    } else if constexpr (std::is_same_v<Kind, logical::Project>) {
      each(operation.assignments, [&](auto& assignment) { defined(assignment.column); });
      each(operation.assignments, [&](auto& assignment) { expression(assignment.expr); });
    } else if constexpr (std::is_same_v<Kind, logical::Expand>) {
      each(operation.columns, defined);
      each(operation.projections, [&](auto& projection) { each(projection, expression); });
    } else if constexpr (std::is_same_v<Kind, logical::Join>) {
      visitJoin(operation);
    } else if constexpr (std::is_same_v<Kind, logical::Aggregate>) {
      visitAggregate(operation);
    } else if constexpr (std::is_same_v<Kind, logical::Sort>) {
      each(operation.keys, [&](auto& key) { read(key.column); });
    } else if constexpr (std::is_same_v<Kind, logical::UnionAll>) {
      each(operation.columns, defined);
      each(operation.sources, [&](auto& sources) { each(sources, read); });
    } else if constexpr (std::is_same_v<Kind, logical::Window>) {
      visitWindow(operation.definition);
      each(operation.columns, defined);
    } else if constexpr (std::is_same_v<Kind, logical::Unnest>) {
      each(operation.collections, read);
      each(operation.columns, defined);
    } else if constexpr (std::is_same_v<Kind, logical::Recursion>) {
      (*this)(operation.rows);
    } else if constexpr (std::is_same_v<Kind, logical::PreviousRound>) {
      each(operation.columns, defined);
    } else {
      static_assert(std::is_same_v<Kind, logical::Limit>);
    }
  }

  void visitJoin(auto& join) const {
    each(join.conditions, expression);
    for (auto& key : join.keys) {
      read(key.left);
      read(key.right);
    }
    if (join.mark) {
      defined(*join.mark);
    }
    if (join.markTest) {
      expression(join.markTest);
    }
  }

  template <typename Aggregate>
  void visitAggregate(Aggregate& aggregate) const {
    std::vector<ColumnId> keys = aggregate.keys.list();
    each(keys, read);
    if constexpr (!std::is_const_v<Aggregate>) {
      aggregate.keys = ColumnSet(std::move(keys));
    }
    for (auto& call : aggregate.calls) {
      defined(call.column);
      each(call.arguments, expression);
    }
  }

  void visitWindow(auto& window) const {
    each(window.partitionBy, read);
    each(window.orderBy, [&](auto& key) { read(key.column); });
    for (auto& call : window.calls) {
      each(call.arguments, read);
      each(call.start.columns, read);
      each(call.end.columns, read);
    }
  }

  static void each(auto& items, const auto& visit) {
    for (auto& item : items) {
      visit(item);
    }
  }
};

ColumnSet passedThrough(const logical::Join& join, const LogicalNode& node) {
  switch (join.kind) {
    case JoinKind::LeftSemi:
    case JoinKind::LeftAnti:
    case JoinKind::Mark:
      return node.left()->output;
    case JoinKind::RightSemi:
    case JoinKind::RightAnti:
      return node.right()->output;
    default:
      return node.left()->output | node.right()->output;
  }
}

ColumnSet passedThrough(const LogicalNode& node) {
  return std::visit(
      Overloaded{
          [&](const logical::Join& join) { return passedThrough(join, node); },
          [](const logical::Aggregate& aggregate) { return aggregate.keys; },
          [](const logical::UnionAll&) { return ColumnSet(); },
          [](const logical::Recursion&) { return ColumnSet(); },
          [&](const auto&) { return node.inputs.empty() ? ColumnSet() : node.input()->output; },
      },
      node.operation);
}

}  // namespace

LogicalPlan makeNode(logical::Operator operation, std::vector<LogicalPlan> inputs) {
  auto node = std::make_shared<LogicalNode>(std::move(operation), std::move(inputs));

  std::vector<ColumnId> defined;
  std::vector<ColumnId> reads;
  std::visit(PartVisitor{[&](ColumnId column) { defined.push_back(column); },
                         [&](ColumnId column) { reads.push_back(column); },
                         [&](const ExprPtr& expr) { reads.append_range(columnsOf(*expr)); }},
             std::as_const(node->operation));
  node->reads = ColumnSet(reads);
  node->output = passedThrough(*node) | ColumnSet(std::move(defined));

  std::vector<ColumnId> supplied;
  for (const LogicalPlan& input : node->inputs) {
    reads.append_range(input->free);
    supplied.append_range(input->output);
    node->height = std::max(node->height, input->height + 1);
  }
  if (node->height > kMaxPlanHeight) {
    throwError(ErrorKind::Resource, ErrorCode::Syntax,
               "The query is too complex: the limit is {} joins, subqueries and other steps, one "
               "on top of the other",
               kMaxPlanHeight);
  }
  node->free = ColumnSet(std::move(reads)) - ColumnSet(std::move(supplied));
  return node;
}

LogicalPlan withInputs(const LogicalPlan& plan, std::vector<LogicalPlan> inputs) {
  return inputs == plan->inputs ? plan : makeNode(plan->operation, std::move(inputs));
}

logical::Operator rewriteExpressions(logical::Operator operation,
                                     const std::function<ExprPtr(const ExprPtr&)>& rewrite) {
  const auto keep = [](ColumnId) {};
  std::visit(PartVisitor{keep, keep, [&](ExprPtr& expr) { expr = rewrite(expr); }}, operation);
  return operation;
}

logical::Operator renameColumns(logical::Operator operation,
                                const std::function<ColumnId(ColumnId)>& rename) {
  const auto column = [&](ColumnId& id) { id = rename(id); };
  const auto expression = [&](ExprPtr& expr) { expr = renumberColumns(expr, rename); };
  std::visit(PartVisitor{column, column, expression}, operation);
  return operation;
}

}  // namespace tarn
