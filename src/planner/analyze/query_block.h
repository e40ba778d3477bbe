// Builds the plan of one SELECT, clause by clause.
//
// All of a SELECT's expressions are bound against its FROM clause first. An aggregate call, a
// window function or a subquery in one is replaced by a column that does not exist yet. The
// subquery is joined in when an expression first needs that column, which puts it on the right side
// of the grouping.
#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "planner/analyze/grouping.h"
#include "planner/analyze/scope.h"
#include "planner/building.h"
#include "planner/workspace.h"

namespace tarn::planner {

/// One call of a window function.
struct WindowUse {
  /// Its columns are positions in `operands`.
  physical::Window definition;
  std::vector<ExprPtr> operands;
  Type type;

  ColumnId addOperand(ExprPtr operand) {
    operands.push_back(std::move(operand));
    return operands.size() - 1;
  }
};

class QueryBlock {
 public:
  /// Errors call the source's columns by `names`, which must outlive it.
  QueryBlock(LogicalPlan source, Workspace& workspace, std::span<const NamedColumn> names = {})
      : plan_(std::move(source)), workspace_(workspace), names_(names) {}

  const LogicalPlan& plan() const { return plan_; }
  /// Goes on with another plan, to which the subqueries that still wait will be joined.
  void replacePlan(LogicalPlan plan) { plan_ = std::move(plan); }

  // While binding. Each gives the column that stands for what it was given.

  /// `result` is the join's mark, or a column of the subquery.
  ExprPtr addSubquery(logical::Join join, LogicalPlan subquery, ColumnId result);
  ExprPtr addAggregate(OrderedCall aggregate);
  ExprPtr addGroupingCall(std::vector<ExprPtr> keys);
  ExprPtr addWindow(WindowUse use);
  ExprPtr addExpression(const ExprPtr& expr);
  /// An expression that may be used many times: `expr` itself unless it is random.
  ExprPtr computeOnce(const ExprPtr& expr) {
    return expr->traits.deterministic ? expr : addExpression(expr);
  }

  /// grouping() counts as an aggregate.
  bool hasAggregates() const { return !aggregateColumns_.empty(); }
  bool hasAggregateAmong(const ColumnSet& columns) const {
    return aggregateColumns_.intersects(columns);
  }
  bool readsWindow(const ExprPtr& expr) const;
  /// Whether subqueries or random values wait to be added to the plan.
  bool hasPending() const { return !pending_.empty(); }
  /// The columns that `expr` reads, with each one that is pending replaced by what that reads.
  ColumnSet inputsOf(const ExprPtr& expr) const;

  // After binding, in the order of SQL's clauses. They throw for a column that grouping has hidden.

  /// The same expression over the columns of plan(), which it extends with what is pending.
  ExprPtr prepare(const ExprPtr& expr);
  void filter(const ExprPtr& predicate);
  /// Later expressions that contain one of these read its column instead.
  std::vector<ColumnId> compute(const std::vector<ExprPtr>& expressions);
  /// Computes the aggregates that were added.
  void group(const std::vector<ExprPtr>& keys, const std::vector<KeyPositions>& sets);
  /// Computes the window functions that were added.
  void computeWindows();
  void distinct(const std::vector<ColumnId>& columns);

 private:
  struct Subquery {
    logical::Join join;
    LogicalPlan plan;
  };

  std::vector<ExprPtr> prepareAll(std::vector<ExprPtr> expressions);
  void addPending(ColumnId column);
  void requireVisible(ColumnId column) const;
  const std::string& nameOf(ColumnId column) const;

  LogicalPlan plan_;
  Workspace& workspace_;
  std::span<const NamedColumn> names_;
  std::map<ColumnId, std::variant<Subquery, ExprPtr>> pending_;
  Grouping grouping_;
  ColumnSet aggregateColumns_;
  std::map<ColumnId, WindowUse> windows_;
  /// One for each call of compute(), over the columns that the ones before it left.
  std::vector<ExprMap<ColumnId>> computed_;
  ColumnSet hiddenByGrouping_;
  ColumnSet hiddenByDistinct_;
};

}  // namespace tarn::planner
