#include "planner/rewrite/domain_join.h"

#include <algorithm>

#include "base/error.h"
#include "planner/aggregate_calls.h"
#include "planner/building.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

/// A plan that no longer reads the outer query.
struct Unnested {
  LogicalPlan plan;
  /// For each outer column, the column of `plan` that stands for it.
  Renaming domain;
};

class DomainPusher {
 public:
  /// `outer` is a SharedScan, so that the domain has just the values that the outer rows have.
  DomainPusher(LogicalPlan outer, ColumnSet outerColumns, Workspace& workspace)
      : outer_(std::move(outer)), outerColumns_(std::move(outerColumns)), workspace_(workspace) {}

  Unnested push(const LogicalPlan& plan, const ColumnSet& needed) {
    if (plan->free.empty()) {
      Unnested result = newDomain();
      result.plan = makeJoin(JoinKind::Inner, plan, result.plan);
      return result;
    }
    if (const auto* values = plan->as<logical::Values>()) {
      return over(newDomain(),
                  logical::Expand{.columns = values->columns, .projections = values->rows});
    }
    if (const auto* join = plan->as<logical::Join>()) {
      return pushIntoJoin(*join, plan, needed);
    }
    if (const auto* aggregate = plan->as<logical::Aggregate>()) {
      return pushIntoAggregate(*aggregate, plan);
    }
    if (const auto* all = plan->as<logical::UnionAll>()) {
      return pushIntoUnion(*all, plan);
    }
    if (const auto* limit = plan->as<logical::Limit>()) {
      return pushIntoLimit(*limit, plan->input(), needed);
    }
    return over(pushIntoInput(plan->input(), plan, needed), plan->operation);
  }

  /// Conditions that hold where two rows stand for the same outer values.
  std::vector<ExprPtr> sameDomain(const Renaming& left, const Renaming& right) const {
    std::vector<ExprPtr> conditions;
    for (const ColumnId column : outerColumns_) {
      conditions.push_back(makeCall(op::kNullSafeEqual, {workspace_.read(renamed(column, left)),
                                                         workspace_.read(renamed(column, right))}));
    }
    return conditions;
  }

 private:
  Unnested newDomain() {
    Renaming renaming;
    const LogicalPlan rows = copyPlan(outer_, renaming, workspace_);
    std::erase_if(renaming,
                  [&](const auto& entry) { return !outerColumns_.contains(entry.first); });
    return {.plan = makeDistinct(rows, columnsIn(renaming)), .domain = renaming};
  }

  static ColumnSet columnsIn(const Renaming& domain) {
    ColumnSet columns;
    for (const auto& [outer, column] : domain) {
      columns.insert(column);
    }
    return columns;
  }

  /// Puts an operator on top, reading the domain in place of the outer query.
  static Unnested over(Unnested input, logical::Operator operation, LogicalPlan right = nullptr) {
    std::vector<LogicalPlan> inputs = {input.plan};
    if (right) {
      inputs.push_back(std::move(right));
    }
    const auto rename = [&](ColumnId column) { return renamed(column, input.domain); };
    input.plan = makeNode(renameColumns(std::move(operation), rename), std::move(inputs));
    return input;
  }

  Unnested pushIntoInput(const LogicalPlan& input, const LogicalPlan& plan,
                         const ColumnSet& needed) {
    return push(input, neededFrom(input, *plan, needed));
  }

  /// The domain goes into one input only. If the other reads the outer query too, it now reads the
  /// first input instead, which makes a dependent join for the caller to unnest in its turn.
  Unnested pushIntoJoin(const logical::Join& join, const LogicalPlan& plan,
                        const ColumnSet& needed) {
    if (join.kind == JoinKind::Full) {
      return pushIntoFullJoin(join, plan, needed);
    }
    const bool swaps = join.kind == JoinKind::Inner && plan->left()->free.empty() &&
                       !plan->left()->output.intersects(plan->right()->free);
    const Unnested first = pushIntoInput(swaps ? plan->right() : plan->left(), plan, needed);
    return over(first, join, renamed(swaps ? plan->left() : plan->right(), first.domain));
  }

  Unnested pushIntoFullJoin(logical::Join join, const LogicalPlan& plan, const ColumnSet& needed) {
    const Unnested left = pushIntoInput(plan->left(), plan, needed);
    const Unnested right = pushIntoInput(plan->right(), plan, needed);
    join.conditions.insert_range(join.conditions.begin(), sameDomain(left.domain, right.domain));

    Projection projection(over(left, std::move(join), right.plan).plan, workspace_);
    Renaming domain;
    for (const ColumnId column : outerColumns_) {
      domain[column] = projection.add(makeCoalesce(
          {workspace_.read(left.domain.at(column)), workspace_.read(right.domain.at(column))}));
    }
    return {.plan = std::move(projection).finish(), .domain = std::move(domain)};
  }

  Unnested pushIntoAggregate(logical::Aggregate aggregate, const LogicalPlan& plan) {
    const Unnested input = pushIntoInput(plan->input(), plan, {});
    const bool alwaysHasRow = aggregate.keys.empty();
    aggregate.keys |= columnsIn(input.domain);
    if (!alwaysHasRow) {
      return over(input, std::move(aggregate));
    }
    std::vector<logical::Assignment> counts = deferCounts(aggregate, workspace_);
    Unnested result = newDomain();
    result.plan = makeJoin(JoinKind::Left, result.plan, over(input, std::move(aggregate)).plan,
                           sameDomain(result.domain, input.domain));
    result.plan = makeProject(result.plan, std::move(counts));
    return result;
  }

  Unnested pushIntoUnion(logical::UnionAll all, const LogicalPlan& plan) {
    Renaming domain;
    for (const ColumnId column : outerColumns_) {
      all.columns.push_back(domain[column] = workspace_.addColumnLike(column));
    }
    std::vector<LogicalPlan> inputs;
    for (size_t arm = 0; arm < plan->inputs.size(); ++arm) {
      const Unnested input = push(plan->inputs[arm], ColumnSet(all.sources[arm]));
      inputs.push_back(input.plan);
      for (const ColumnId column : outerColumns_) {
        all.sources[arm].push_back(input.domain.at(column));
      }
    }
    return {.plan = makeNode(std::move(all), std::move(inputs)), .domain = std::move(domain)};
  }

  /// LIMIT 1 narrows each domain value's rows to those that come first by each sort key in turn.
  /// Ties are broken by the needed columns, until any row's value will do for the last of them.
  Unnested pushIntoLimit(const logical::Limit& limit, const LogicalPlan& input,
                         const ColumnSet& needed) {
    if (limit.offset == 0 && hasAtMostOneRow(input)) {
      return push(input, needed);
    }
    if (limit.offset != 0 || limit.count != 1) {
      throwUser(
          ErrorCode::NotSupported,
          "A correlated subquery with OFFSET, or with a LIMIT other than 1, is not supported");
    }
    const auto* sort = input->as<logical::Sort>();
    std::vector<SortKey> keys = sort == nullptr ? std::vector<SortKey>() : sort->keys;
    ColumnSet sorted;
    for (const SortKey& key : keys) {
      sorted.insert(key.column);
    }
    Unnested rows = push(sort == nullptr ? input : input->input(), needed | sorted);
    const ColumnSet unsorted = needed - sorted;
    for (size_t i = 1; i < unsorted.size(); ++i) {
      keys.push_back({.column = unsorted.list()[i]});
    }
    for (const SortKey& key : keys) {
      rows.plan = keepFirst(rows, key);
    }
    return pickOneRow(std::move(rows), needed);
  }

  LogicalPlan keepFirst(const Unnested& rows, const SortKey& key) {
    const LogicalPlan shared = sharePlan(rows.plan, workspace_);
    Renaming copies;
    const LogicalPlan again = copyPlan(shared, copies, workspace_);
    Renaming domain = rows.domain;
    for (auto& [outer, column] : domain) {
      column = copies.at(column);
    }
    logical::Aggregate first{.keys = columnsIn(domain)};
    const auto call = [&](std::string_view name, const ExprPtr& argument) {
      first.calls.push_back(makeAggregateCall(name, {argument}, false, workspace_));
      return workspace_.read(first.calls.back().column);
    };
    const ExprPtr value = workspace_.read(copies.at(key.column));
    ExprPtr best = call(key.descending ? "max" : "min", value);
    if (key.nullsFirst) {
      const ExprPtr hasNull = call("max", makeCall(op::kIsNull, {value}));
      best = makeCase({hasNull, makeLiteral(Value::null(best->type))}, best);
    }
    std::vector<ExprPtr> conditions = sameDomain(rows.domain, domain);
    conditions.push_back(makeCall(op::kNullSafeEqual, {workspace_.read(key.column), best}));
    return makeJoin(JoinKind::LeftSemi, shared, makeNode(std::move(first), {again}),
                    std::move(conditions));
  }

  /// One row for each domain value, of rows that differ in at most one of `columns`.
  Unnested pickOneRow(Unnested rows, const ColumnSet& columns) {
    Renaming inputs;
    logical::Aggregate pick{.keys = columnsIn(rows.domain)};
    for (const ColumnId column : columns) {
      inputs[column] = workspace_.addColumnLike(column);
      pick.calls.push_back({.column = column,
                            .function = "any_value",
                            .arguments = {workspace_.read(inputs[column])}});
    }
    rows.plan = makeNode(std::move(pick), {renamed(rows.plan, inputs)});
    return rows;
  }

  LogicalPlan outer_;
  ColumnSet outerColumns_;
  Workspace& workspace_;
};

}  // namespace

DomainJoin joinThroughDomain(const LogicalPlan& outer, const LogicalPlan& subquery,
                             const ColumnSet& needed, Workspace& workspace) {
  for (const ColumnId column : subquery->free) {
    const auto& [name, type] = workspace.column(column);
    if (type.isNested()) {
      throwUser(ErrorCode::NotSupported,
                "A subquery that is correlated through '{}', of type {}, is not supported", name,
                type.toString());
    }
  }
  const LogicalPlan shared = sharePlan(outer, workspace);
  DomainPusher pusher(shared, subquery->free, workspace);
  const Unnested unnested = pusher.push(subquery, needed);
  return {.outer = shared,
          .subquery = unnested.plan,
          .conditions = pusher.sameDomain({}, unnested.domain)};
}

std::vector<logical::Assignment> deferCounts(logical::Aggregate& aggregate, Workspace& workspace) {
  std::vector<logical::Assignment> assignments;
  for (logical::AggregateCall& call : aggregate.calls) {
    if (call.function == "count") {
      const ColumnId result = std::exchange(call.column, workspace.addColumnLike(call.column));
      assignments.emplace_back(result, zeroIfNull(workspace.read(call.column)));
    }
  }
  return assignments;
}

}  // namespace tarn::planner
