// Builds the plan of one SELECT, clause by clause.
//
// All of a SELECT's expressions are bound against its FROM clause first. An aggregate call or a
// subquery in one is replaced by a column that does not exist yet. The subquery is joined in when
// an expression first needs that column, which puts it on the right side of the grouping.
#pragma once

#include <map>
#include <variant>
#include <vector>

#include "planner/building.h"
#include "planner/workspace.h"

namespace tarn::planner {

class QueryBlock {
 public:
  QueryBlock(LogicalPlan source, Workspace& workspace)
      : plan_(std::move(source)), workspace_(workspace) {}

  const LogicalPlan& plan() const { return plan_; }
  /// Goes on with another plan, to which the subqueries that still wait will be joined.
  void replacePlan(LogicalPlan plan) { plan_ = std::move(plan); }

  // While binding. Each gives the column that stands for what it was given.

  /// `result` is the join's mark, or a column of the subquery.
  ExprPtr addSubquery(logical::Join join, LogicalPlan subquery, ColumnId result);
  ExprPtr addAggregate(logical::AggregateCall call);
  /// An expression that may be used many times: `expr` itself unless it is random.
  ExprPtr computeOnce(const ExprPtr& expr);

  bool hasAggregates() const { return !aggregates_.empty(); }
  bool readsAggregate(const ExprPtr& expr) const;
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
  void group(const std::vector<ExprPtr>& keys);
  void distinct(const std::vector<ColumnId>& columns);

 private:
  struct Subquery {
    logical::Join join;
    LogicalPlan plan;
  };

  void addPending(ColumnId column);
  void requireVisible(ColumnId column) const;

  LogicalPlan plan_;
  Workspace& workspace_;
  std::map<ColumnId, std::variant<Subquery, ExprPtr>> pending_;
  std::vector<logical::AggregateCall> aggregates_;
  /// One for each call of compute(), over the columns that the ones before it left.
  std::vector<ExprMap<ColumnId>> computed_;
  ColumnSet hiddenByGrouping_;
  ColumnSet hiddenByDistinct_;
};

}  // namespace tarn::planner
