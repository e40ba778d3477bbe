#include "planner/analyze/query_block.h"

#include <algorithm>

#include "base/error.h"
#include "expr/traversal.h"
#include "planner/aggregate_calls.h"
#include "planner/predicates.h"

namespace tarn::planner {

ExprPtr QueryBlock::addSubquery(logical::Join join, LogicalPlan subquery, ColumnId result) {
  pending_.emplace(result, Subquery{.join = std::move(join), .plan = std::move(subquery)});
  return workspace_.read(result);
}

ExprPtr QueryBlock::addAggregate(logical::AggregateCall call) {
  const size_t index = findEqualCall(aggregates_, call);
  if (index == aggregates_.size()) {
    aggregates_.push_back(std::move(call));
  }
  return workspace_.read(aggregates_[index].column);
}

ExprPtr QueryBlock::computeOnce(const ExprPtr& expr) {
  if (expr->traits.deterministic) {
    return expr;
  }
  const ColumnId column = workspace_.addColumnFor(expr);
  pending_.emplace(column, expr);
  return workspace_.read(column);
}

bool QueryBlock::readsAggregate(const ExprPtr& expr) const {
  const ColumnSet inputs = inputsOf(expr);
  return std::ranges::any_of(aggregates_, [&](const logical::AggregateCall& call) {
    return inputs.contains(call.column);
  });
}

ColumnSet QueryBlock::inputsOf(const ExprPtr& expr) const {
  ColumnSet inputs;
  for (const ColumnId column : columnsOf(*expr)) {
    const auto found = pending_.find(column);
    if (found == pending_.end()) {
      inputs.insert(column);
    } else if (const auto* subquery = std::get_if<Subquery>(&found->second)) {
      inputs |= subquery->plan->free;
      if (subquery->join.markTest) {
        inputs |= inputsOf(subquery->join.markTest) - subquery->plan->output;
      }
    } else {
      inputs |= inputsOf(std::get<ExprPtr>(found->second));
    }
  }
  return inputs;
}

ExprPtr QueryBlock::prepare(const ExprPtr& expr) {
  ExprPtr prepared = expr;
  for (const ExprMap<ColumnId>& computed : computed_) {
    prepared = substitute(prepared, [&](const ExprPtr& part) {
      const auto found = computed.find(part);
      return found == computed.end() ? nullptr : workspace_.read(found->second);
    });
  }
  for (const ColumnId column : columnsOf(*prepared)) {
    requireVisible(column);
    addPending(column);
  }
  return prepared;
}

void QueryBlock::addPending(ColumnId column) {
  auto entry = pending_.extract(column);
  if (entry.empty()) {
    return;
  }
  if (const auto* random = std::get_if<ExprPtr>(&entry.mapped())) {
    const ExprPtr prepared = prepare(*random);
    plan_ = makeProject(plan_, {{.column = column, .expr = prepared}});
    return;
  }
  auto& [join, subquery] = std::get<Subquery>(entry.mapped());
  for (const ColumnId outer : subquery->free) {
    requireVisible(outer);
  }
  if (join.markTest) {
    join.markTest = prepare(join.markTest);
  }
  plan_ = makeNode(std::move(join), {plan_, subquery});
}

void QueryBlock::requireVisible(ColumnId column) const {
  const std::string& name = workspace_.column(column).name;
  if (hiddenByGrouping_.contains(column)) {
    throwUser(ErrorCode::UngroupedColumn,
              "Column '{}' must be in GROUP BY or inside an aggregate function", name);
  }
  if (hiddenByDistinct_.contains(column)) {
    throwUser(ErrorCode::UngroupedColumn,
              "ORDER BY reads '{}', which is not in the list of SELECT DISTINCT", name);
  }
}

void QueryBlock::filter(const ExprPtr& predicate) {
  const auto needsPending = [&](const ExprPtr& conjunct) {
    return std::ranges::any_of(columnsOf(*conjunct),
                               [&](ColumnId column) { return pending_.contains(column); });
  };
  // Plain conjuncts go first, so that subqueries see the joined and filtered rows.
  std::vector<ExprPtr> conjuncts = conjunctsOf(predicate);
  std::ranges::stable_partition(conjuncts, [&](const ExprPtr& conjunct) {
    return isMovable(conjunct) && !needsPending(conjunct);
  });
  std::vector<ExprPtr> run;
  for (const ExprPtr& conjunct : conjuncts) {
    if (needsPending(conjunct)) {
      plan_ = makeFilter(plan_, std::exchange(run, {}));
    }
    run.push_back(prepare(conjunct));
  }
  plan_ = makeFilter(plan_, run);
}

std::vector<ColumnId> QueryBlock::compute(const std::vector<ExprPtr>& expressions) {
  std::vector<ExprPtr> prepared;
  prepared.reserve(expressions.size());
  for (const ExprPtr& expr : expressions) {
    prepared.push_back(prepare(expr));
  }
  Projection projection(plan_, workspace_);
  std::vector<ColumnId> columns;
  ExprMap<ColumnId>& computed = computed_.emplace_back();
  for (const ExprPtr& expr : prepared) {
    columns.push_back(projection.add(expr));
    // A constant stays one: a function may need it to be.
    if (expr->traits.deterministic && !columnsOf(*expr).empty()) {
      computed.emplace(expr, columns.back());
    }
  }
  plan_ = std::move(projection).finish();
  return columns;
}

void QueryBlock::group(const std::vector<ExprPtr>& keys) {
  logical::Aggregate aggregate{.calls = aggregates_};
  for (logical::AggregateCall& call : aggregate.calls) {
    for (ExprPtr& argument : call.arguments) {
      argument = prepare(argument);
    }
  }
  aggregate.keys = ColumnSet(compute(keys));
  hiddenByGrouping_ = plan_->output - aggregate.keys;
  plan_ = makeNode(std::move(aggregate), {plan_});
}

void QueryBlock::distinct(const std::vector<ColumnId>& columns) {
  hiddenByDistinct_ = plan_->output - ColumnSet(columns);
  plan_ = makeDistinct(plan_, ColumnSet(columns));
}

}  // namespace tarn::planner
