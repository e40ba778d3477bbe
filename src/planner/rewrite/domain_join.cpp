#include "planner/rewrite/domain_join.h"

#include <algorithm>

#include "base/error.h"
#include "expr/traversal.h"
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

/// The order in which a plan gives its rows.
std::vector<SortKey> orderOf(const LogicalPlan& plan) {
  if (const auto* sort = plan->as<logical::Sort>()) {
    return sort->keys;
  }
  const bool keepsOrder = plan->as<logical::Project>() != nullptr ||
                          plan->as<logical::Filter>() != nullptr ||
                          plan->as<logical::Limit>() != nullptr;
  return keepsOrder ? orderOf(plan->input()) : std::vector<SortKey>();
}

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
    if (const auto* window = plan->as<logical::Window>()) {
      return pushIntoWindow(*window, plan, needed);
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
    std::vector<logical::Assignment> restored = deferValuesOverNoRows(aggregate.calls, workspace_);
    Unnested result = newDomain();
    result.plan = makeJoin(JoinKind::Left, result.plan, over(input, std::move(aggregate)).plan,
                           sameDomain(result.domain, input.domain));
    result.plan = makeProject(result.plan, std::move(restored));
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

  Unnested pushIntoWindow(logical::Window window, const LogicalPlan& plan,
                          const ColumnSet& needed) {
    const Unnested input = pushIntoInput(plan->input(), plan, needed);
    window.definition.partitionBy.append_range(columnsIn(input.domain));
    return over(input, std::move(window));
  }

  /// The rows of each domain value are numbered in the order that reaches the limit.
  Unnested pushIntoLimit(const logical::Limit& limit, const LogicalPlan& input,
                         const ColumnSet& needed) {
    if (limit.offset == 0 && hasAtMostOneRow(input)) {
      return push(input, needed);
    }
    const ColumnId number = workspace_.addColumn("row_number", TypeKind::BigInt);
    const auto compare = [&](std::string_view comparison, uint64_t rows) {
      const auto bound = static_cast<int64_t>(std::min<uint64_t>(rows, INT64_MAX));
      return makeCall(comparison, {workspace_.read(number), makeLiteral(Value::bigInt(bound))});
    };
    std::vector<ExprPtr> tests;
    if (limit.offset > 0) {
      tests.push_back(compare(op::kGreater, limit.offset));
    }
    if (const std::optional<uint64_t> last = rowsRead(limit)) {
      tests.push_back(compare(op::kLessOrEqual, *last));
    }
    return push(makeFilter(makeRowNumbers(input, {}, orderOf(input), number), tests), needed);
  }

  LogicalPlan outer_;
  ColumnSet outerColumns_;
  Workspace& workspace_;
};

/// Grouping merges 0 and -0, which the subquery might tell apart. So it reads each floating-point
/// column of the outer query through its text, which is exact. Returns those texts.
std::vector<logical::Assignment> readFloatsAsText(LogicalPlan& subquery, Workspace& workspace) {
  std::vector<logical::Assignment> texts;
  std::unordered_map<ColumnId, ExprPtr> restored;
  for (const ColumnId column : subquery->free) {
    if (const ExprPtr number = workspace.read(column); number->type.isFloating()) {
      const ExprPtr text = makeCast(number, TypeKind::String);
      texts.emplace_back(workspace.addColumnFor(text), text);
      restored.emplace(column, makeCast(workspace.read(texts.back().column), number->type));
    }
  }
  const auto restore = [&](const ExprPtr& expr) {
    return substitute(expr, [&](const ExprPtr& node) {
      const auto found = node->is(ExprKind::Column) ? restored.find(node->column) : restored.end();
      return found == restored.end() ? nullptr : found->second;
    });
  };
  if (!texts.empty()) {
    subquery = rewriteBottomUp(
        subquery, [&](const LogicalPlan& node) { return mapExpressions(node, restore); });
  }
  return texts;
}

}  // namespace

DomainJoin joinThroughDomain(const LogicalPlan& outer, LogicalPlan subquery,
                             const ColumnSet& needed, Workspace& workspace) {
  for (const ColumnId column : subquery->free) {
    const auto& [name, type] = workspace.column(column);
    if (!type.isComparable()) {
      throwUser(ErrorCode::NotSupported,
                "A subquery that is correlated through '{}', of type {}, is not supported", name,
                type.toString());
    }
  }
  const LogicalPlan shared =
      sharePlan(makeProject(outer, readFloatsAsText(subquery, workspace)), workspace);
  DomainPusher pusher(shared, subquery->free, workspace);
  const Unnested unnested = pusher.push(subquery, needed);
  return {.outer = shared,
          .subquery = unnested.plan,
          .conditions = pusher.sameDomain({}, unnested.domain)};
}

}  // namespace tarn::planner
