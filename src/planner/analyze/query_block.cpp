#include "planner/analyze/query_block.h"

#include <algorithm>

#include "base/error.h"
#include "expr/traversal.h"
#include "planner/aggregate_calls.h"
#include "planner/predicates.h"

namespace tarn::planner {
namespace {

/// Whether the one call of `window` can be computed on rows that are arranged for `other`.
bool fitsInto(const physical::Window& window, const physical::Window& other) {
  const physical::WindowCall& call = window.calls.front();
  const bool takesAnyOrder = window.orderBy.empty() && call.start == physical::FrameBound() &&
                             call.end == physical::FrameBound();
  return window.partitionBy == other.partitionBy &&
         (takesAnyOrder || window.orderBy == other.orderBy);
}

/// Each window costs a sort, so calls share one where they can.
std::vector<logical::Window> mergeWindows(std::vector<logical::Window> windows) {
  std::ranges::stable_partition(
      windows, [](const logical::Window& window) { return !window.definition.orderBy.empty(); });
  std::vector<logical::Window> merged;
  for (logical::Window& window : windows) {
    window.definition.partitionBy = ColumnSet(window.definition.partitionBy).list();
    const auto host = std::ranges::find_if(merged, [&](const logical::Window& other) {
      return fitsInto(window.definition, other.definition);
    });
    if (host == merged.end()) {
      merged.push_back(std::move(window));
    } else {
      host->definition.calls.append_range(window.definition.calls);
      host->columns.append_range(window.columns);
    }
  }
  return merged;
}

}  // namespace

ExprPtr QueryBlock::addSubquery(logical::Join join, LogicalPlan subquery, ColumnId result) {
  pending_.emplace(result, Subquery{.join = std::move(join), .plan = std::move(subquery)});
  return workspace_.read(result);
}

ExprPtr QueryBlock::addAggregate(OrderedCall aggregate) {
  ColumnId column = aggregate.call.column;
  if (!aggregate.order.empty()) {
    grouping_.orderedCalls.push_back(std::move(aggregate));
  } else if (const size_t equal = findEqualCall(grouping_.calls, aggregate.call);
             equal < grouping_.calls.size()) {
    column = grouping_.calls[equal].column;
  } else {
    grouping_.calls.push_back(std::move(aggregate.call));
  }
  aggregateColumns_.insert(column);
  return workspace_.read(column);
}

ExprPtr QueryBlock::addGroupingCall(std::vector<ExprPtr> keys) {
  for (const GroupingCall& call : grouping_.groupingCalls) {
    if (haveSameValues(call.keys, keys)) {
      return workspace_.read(call.column);
    }
  }
  const ColumnId column = workspace_.addColumn("grouping", TypeKind::BigInt);
  grouping_.groupingCalls.emplace_back(column, std::move(keys));
  aggregateColumns_.insert(column);
  return workspace_.read(column);
}

ExprPtr QueryBlock::addWindow(WindowUse use) {
  for (const auto& [column, other] : windows_) {
    if (other.definition == use.definition && haveSameValues(other.operands, use.operands)) {
      return workspace_.read(column);
    }
  }
  const ColumnId column = workspace_.addColumn(use.definition.calls.front().function, use.type);
  windows_.emplace(column, std::move(use));
  return workspace_.read(column);
}

ExprPtr QueryBlock::addExpression(const ExprPtr& expr) {
  const ColumnId column = workspace_.addColumnFor(expr);
  pending_.emplace(column, expr);
  return workspace_.read(column);
}

bool QueryBlock::readsWindow(const ExprPtr& expr) const {
  return std::ranges::any_of(inputsOf(expr),
                             [&](ColumnId column) { return windows_.contains(column); });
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

std::vector<ExprPtr> QueryBlock::prepareAll(std::vector<ExprPtr> expressions) {
  for (ExprPtr& expr : expressions) {
    expr = prepare(expr);
  }
  return expressions;
}

void QueryBlock::addPending(ColumnId column) {
  auto entry = pending_.extract(column);
  if (entry.empty()) {
    return;
  }
  if (const auto* expr = std::get_if<ExprPtr>(&entry.mapped())) {
    const ExprPtr prepared = prepare(*expr);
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
  if (hiddenByGrouping_.contains(column)) {
    throwUser(ErrorCode::UngroupedColumn,
              "Column '{}' must be in GROUP BY or inside an aggregate function", nameOf(column));
  }
  if (hiddenByDistinct_.contains(column)) {
    throwUser(ErrorCode::UngroupedColumn,
              "ORDER BY reads '{}', which is not in the list of SELECT DISTINCT", nameOf(column));
  }
}

const std::string& QueryBlock::nameOf(ColumnId column) const {
  const auto named = std::ranges::find(names_, column, &NamedColumn::id);
  return named != names_.end() ? named->name : workspace_.column(column).name;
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
  const std::vector<ExprPtr> prepared = prepareAll(expressions);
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

void QueryBlock::group(const std::vector<ExprPtr>& keys, const std::vector<KeyPositions>& sets) {
  for (logical::AggregateCall& call : grouping_.calls) {
    call.arguments = prepareAll(call.arguments);
  }
  for (auto& [call, order] : grouping_.orderedCalls) {
    call.arguments = prepareAll(call.arguments);
    for (OrderKey& key : order) {
      key.expr = prepare(key.expr);
    }
  }
  const std::vector<ColumnId> columns = compute(keys);
  for (const KeyPositions& positions : sets) {
    ColumnSet& set = grouping_.sets.emplace_back();
    for (const size_t position : positions) {
      set.insert(columns[position]);
    }
  }
  for (GroupingCall& call : grouping_.groupingCalls) {
    call.keys = prepareAll(call.keys);
  }
  hiddenByGrouping_ = plan_->output - ColumnSet(columns);
  plan_ = makeGrouping(plan_, std::move(grouping_), workspace_);
}

void QueryBlock::computeWindows() {
  for (auto& [column, use] : windows_) {
    use.operands = prepareAll(use.operands);
  }
  Projection projection(plan_, workspace_);
  std::vector<logical::Window> windows;
  for (const auto& [column, use] : windows_) {
    const logical::Operator bound =
        renameColumns(logical::Window{.definition = use.definition},
                      [&](ColumnId operand) { return projection.add(use.operands[operand]); });
    windows.emplace_back(std::get<logical::Window>(bound).definition, std::vector{column});
  }
  plan_ = std::move(projection).finish();
  for (logical::Window& window : mergeWindows(std::move(windows))) {
    plan_ = makeNode(std::move(window), {plan_});
  }
}

void QueryBlock::distinct(const std::vector<ColumnId>& columns) {
  hiddenByDistinct_ = plan_->output - ColumnSet(columns);
  plan_ = makeDistinct(plan_, ColumnSet(columns));
}

}  // namespace tarn::planner
