// avg(x) becomes sum(x) and count(x), which the query often has anyway, and which can be computed
// in steps below a join. Then equal calls are computed once.
#include "planner/aggregate_calls.h"
#include "planner/building.h"
#include "planner/properties.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

class CallMerger {
 public:
  CallMerger(const LogicalPlan& plan, Workspace& workspace) : plan_(plan), workspace_(workspace) {}

  LogicalPlan merge(const logical::Aggregate& aggregate) && {
    std::vector<logical::Assignment> results;
    for (const logical::AggregateCall& call : aggregate.calls) {
      const ExprPtr result = isSplittableAverage(call) ? splitAverage(call) : add(call);
      if (!result->is(ExprKind::Column) || result->column != call.column) {
        results.emplace_back(call.column, result);
      }
    }
    return makeProject(
        makeNode(logical::Aggregate{.keys = aggregate.keys, .calls = std::move(calls_)},
                 plan_->inputs),
        std::move(results));
  }

 private:
  static bool isSplittableAverage(const logical::AggregateCall& call) {
    return call.function == "avg" && call.arguments.front()->traits.deterministic &&
           hasRoomToSum(call.arguments.front());
  }

  ExprPtr splitAverage(const logical::AggregateCall& call) {
    const bool countsAllRows =
        !call.distinct && !mayBeNull(call.arguments.front(), *plan_, workspace_);
    const std::vector<ExprPtr> counted = countsAllRows ? std::vector<ExprPtr>() : call.arguments;
    const ExprPtr sum = add(makeAggregateCall("sum", call.arguments, call.distinct, workspace_));
    const ExprPtr count = add(makeAggregateCall("count", counted, call.distinct, workspace_));
    return makeCast(makeCall(op::kAverageOf, {sum, count}), workspace_.column(call.column).type);
  }

  ExprPtr add(const logical::AggregateCall& call) {
    const size_t index = findEqualCall(calls_, call);
    if (index == calls_.size()) {
      calls_.push_back(call);
    }
    return workspace_.read(calls_[index].column);
  }

  const LogicalPlan& plan_;
  Workspace& workspace_;
  std::vector<logical::AggregateCall> calls_;
};

}  // namespace

LogicalPlan mergeAggregateCalls(const LogicalPlan& plan, Workspace& workspace) {
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) {
    const auto* aggregate = node->as<logical::Aggregate>();
    return aggregate == nullptr ? node : CallMerger(node, workspace).merge(*aggregate);
  });
}

}  // namespace tarn::planner
