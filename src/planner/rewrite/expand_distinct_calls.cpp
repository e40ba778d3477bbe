// An inner aggregate removes the repeats by grouping on the DISTINCT arguments too, and an outer
// one computes the calls.
//
// Plain sums, counts, minimums and maximums beside one list of DISTINCT arguments are computed in
// both aggregates.
//
// Otherwise, if the calls do not all take the same DISTINCT arguments, each row is first given once
// for every argument list, and once more for the plain calls. Each list has columns of its own,
// which are NULL in the other copies. Aggregates skip NULLs, so each call sees only its own copy
// and no tag is needed. The plain calls finish in the inner aggregate, in the group whose lists are
// all NULL.
//
// A few aggregates keep NULLs, or give a value over no rows that cannot be told from a result. With
// one of those, each list gets an aggregate of its own over the same rows, and these are joined.
#include <algorithm>

#include "planner/aggregate_calls.h"
#include "planner/building.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

using logical::AggregateCall;

/// Builds the Expand in which each copy of a row has only its own values.
class RowCopies {
 public:
  explicit RowCopies(Workspace& workspace) : workspace_(workspace) {}

  /// A column that holds `value` in one copy and NULL in the others.
  ColumnId add(size_t copy, const ExprPtr& value) {
    copies_ = std::max(copies_, copy + 1);
    const auto found = std::ranges::find_if(slots_, [&](const Slot& slot) {
      return slot.copy == copy && sameExpr(*slot.value, *value);
    });
    if (found != slots_.end()) {
      return found->column;
    }
    return slots_.emplace_back(copy, value, workspace_.addColumnFor(value)).column;
  }

  LogicalPlan finish(LogicalPlan input) const {
    logical::Expand expand{.projections = std::vector<std::vector<ExprPtr>>(copies_)};
    for (const Slot& slot : slots_) {
      expand.columns.push_back(slot.column);
      const ExprPtr null = makeLiteral(Value::null(slot.value->type));
      for (size_t copy = 0; copy < copies_; ++copy) {
        expand.projections[copy].push_back(copy == slot.copy ? slot.value : null);
      }
    }
    return makeNode(std::move(expand), {std::move(input)});
  }

 private:
  struct Slot {
    size_t copy;
    ExprPtr value;
    ColumnId column;
  };

  Workspace& workspace_;
  std::vector<Slot> slots_;
  size_t copies_ = 0;
};

/// For each call its DISTINCT arguments, which are columns by now; none for a plain call.
std::vector<ColumnSet> distinctLists(const logical::Aggregate& aggregate) {
  std::vector<ColumnSet> lists;
  for (const AggregateCall& call : aggregate.calls) {
    ColumnSet list;
    for (const ExprPtr& argument : call.arguments) {
      list.insert(argument->column);
    }
    lists.push_back(call.distinct ? list : ColumnSet());
  }
  return lists;
}

LogicalPlan expandMixedCalls(const logical::Aggregate& aggregate,
                             const std::vector<ColumnSet>& lists, const LogicalPlan& input,
                             Workspace& workspace) {
  RowCopies copies(workspace);
  std::vector<ColumnSet> copyLists;
  logical::Aggregate inner{.keys = aggregate.keys};
  logical::Aggregate outer{.keys = aggregate.keys};
  std::vector<logical::Assignment> results;
  for (size_t i = 0; i < lists.size(); ++i) {
    const size_t copy = std::ranges::find(copyLists, lists[i]) - copyLists.begin();
    if (copy == copyLists.size()) {
      copyLists.push_back(lists[i]);
    }
    AggregateCall call = aggregate.calls[i];
    if (call.arguments.empty()) {
      call.arguments.push_back(makeLiteral(Value::boolean(true)));
    }
    for (ExprPtr& argument : call.arguments) {
      argument = workspace.read(copies.add(copy, argument));
    }
    if (std::exchange(call.distinct, false)) {
      for (const ExprPtr& argument : call.arguments) {
        inner.keys.insert(argument->column);
      }
      outer.calls.push_back(std::move(call));
      continue;
    }
    // In the other inner groups a count is 0 and anything else is NULL.
    const bool isCount = call.function == "count";
    const ColumnId result = std::exchange(call.column, workspace.addColumnLike(call.column));
    outer.calls.push_back(makeAggregateCall(isCount ? "max" : "any_value",
                                            {workspace.read(call.column)}, false, workspace));
    const ExprPtr picked = workspace.read(outer.calls.back().column);
    results.emplace_back(result, isCount ? zeroIfNull(picked) : picked);
    inner.calls.push_back(std::move(call));
  }
  const LogicalPlan withoutRepeats = makeNode(std::move(inner), {copies.finish(input)});
  return makeProject(makeNode(std::move(outer), {withoutRepeats}), std::move(results));
}

/// The function that gives a plain call's result from its results on parts of the rows.
std::optional<std::string_view> combinerOf(const AggregateCall& call) {
  if (call.function == "count" || (call.function == "sum" && hasRoomToSum(call.arguments[0]))) {
    return "sum";
  }
  return call.function == "min" || call.function == "max"
             ? std::optional<std::string_view>(call.function)
             : std::nullopt;
}

/// Null unless all DISTINCT calls have one list, and all others can be combined.
LogicalPlan aggregateTwice(const logical::Aggregate& aggregate, const std::vector<ColumnSet>& lists,
                           const LogicalPlan& input, Workspace& workspace) {
  const ColumnSet& list = *std::ranges::find_if_not(lists, &ColumnSet::empty);
  for (const auto& [call, own] : std::views::zip(aggregate.calls, lists)) {
    if (call.distinct ? own != list : !combinerOf(call)) {
      return nullptr;
    }
  }
  logical::Aggregate inner{.keys = aggregate.keys | list};
  logical::Aggregate outer{.keys = aggregate.keys};
  std::vector<logical::Assignment> results;
  for (AggregateCall call : aggregate.calls) {
    if (std::exchange(call.distinct, false)) {
      outer.calls.push_back(std::move(call));
      continue;
    }
    const ColumnId result = std::exchange(call.column, workspace.addColumnLike(call.column));
    outer.calls.push_back(
        makeAggregateCall(*combinerOf(call), {workspace.read(call.column)}, false, workspace));
    const ExprPtr combined = workspace.read(outer.calls.back().column);
    results.emplace_back(result, call.function == "count" ? zeroIfNull(combined) : combined);
    inner.calls.push_back(std::move(call));
  }
  return makeProject(makeNode(std::move(outer), {makeNode(std::move(inner), {input})}),
                     std::move(results));
}

bool toleratesRowCopies(const AggregateCall& call) {
  const AggregateSignature signature = signatureOf(call);
  return signature.skipsNulls &&
         (call.distinct || call.function == "count" || signature.overNoRows.isNull());
}

LogicalPlan joinSeparateAggregates(const logical::Aggregate& aggregate,
                                   const std::vector<ColumnSet>& lists, const LogicalPlan& input,
                                   Workspace& workspace) {
  logical::Aggregate first{.keys = aggregate.keys};
  logical::Aggregate rest{.keys = aggregate.keys};
  for (size_t i = 0; i < lists.size(); ++i) {
    (lists[i] == lists.front() ? first : rest).calls.push_back(aggregate.calls[i]);
  }
  const LogicalPlan shared = sharePlan(input, workspace);
  Renaming copies;
  copyPlan(shared, copies, workspace);
  std::vector<ExprPtr> sameGroup;
  for (const ColumnId key : aggregate.keys) {
    sameGroup.push_back(
        makeCall(op::kNullSafeEqual, {workspace.read(key), workspace.read(copies.at(key))}));
  }
  const LogicalPlan joined =
      makeJoin(JoinKind::Inner, makeNode(std::move(first), {shared}),
               renamed(makeNode(std::move(rest), {shared}), copies), std::move(sameGroup));
  return expandDistinctCalls(joined, workspace);
}

LogicalPlan expand(logical::Aggregate aggregate, const LogicalPlan& plan, Workspace& workspace) {
  Projection projection(plan->input(), workspace);
  for (AggregateCall& call : aggregate.calls) {
    for (ExprPtr& argument : call.arguments) {
      argument = workspace.read(projection.add(argument));
    }
  }
  const LogicalPlan input = std::move(projection).finish();
  const std::vector<ColumnSet> lists = distinctLists(aggregate);
  if (!std::ranges::all_of(lists, [&](const ColumnSet& list) { return list == lists.front(); })) {
    if (LogicalPlan twice = aggregateTwice(aggregate, lists, input, workspace)) {
      return twice;
    }
    return std::ranges::all_of(aggregate.calls, toleratesRowCopies)
               ? expandMixedCalls(aggregate, lists, input, workspace)
               : joinSeparateAggregates(aggregate, lists, input, workspace);
  }
  for (AggregateCall& call : aggregate.calls) {
    call.distinct = false;
  }
  const LogicalPlan withoutRepeats = makeDistinct(input, aggregate.keys | lists.front());
  return makeNode(std::move(aggregate), {withoutRepeats});
}

}  // namespace

LogicalPlan expandDistinctCalls(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    const auto* aggregate = node->as<logical::Aggregate>();
    if (aggregate == nullptr || std::ranges::none_of(aggregate->calls, &AggregateCall::distinct)) {
      return node;
    }
    return expand(*aggregate, node, workspace);
  });
}

}  // namespace tarn::planner
