// Eager aggregation. If all of an aggregate's arguments come from one input of the join below it,
// that input can first be grouped by the columns that the join and the keys read. The join repeats
// a partial group as often as it would have repeated each of its rows, and the aggregate above
// combines the partial results. The copies of each row for grouping sets are spared in the same
// way.
#include <algorithm>

#include "planner/aggregate_calls.h"
#include "planner/optimize/costs.h"
#include "planner/optimize/rules.h"
#include "planner/predicates.h"
#include "planner/properties.h"

namespace tarn::planner {
namespace {

/// Estimates are rough, so the saving must be this many times the cost.
constexpr double kRequiredPushGain = 1.25;

/// Whether a call's argument is CASE WHEN c THEN v END, where only v reads `input`. A sum may also
/// have ELSE 0. The rows of a partial group all take one branch, so its result can stand for v.
bool isChoice(const logical::AggregateCall& call, const LogicalPlan& input) {
  if (call.arguments.empty() || !call.arguments[0]->is(ExprKind::Case)) {
    return false;
  }
  const std::vector<ExprPtr>& parts = call.arguments[0]->children;
  const Value& otherwise = parts.back()->value;
  return parts.size() == 3 && isMovable(parts[0]) &&
         !input->output.intersects(ColumnSet::of(parts[0])) &&
         parts.back()->is(ExprKind::Literal) &&
         (otherwise.isNull() || (call.function == "sum" && asNumber(otherwise) == 0));
}

bool canRunInSteps(const logical::AggregateCall& call, const LogicalPlan& input, bool isPadded) {
  // A padded row has no partial result, so the call must skip such a row as well.
  const auto fits = [&](const ExprPtr& argument) {
    return isMovable(argument) && input->output.containsAll(ColumnSet::of(argument)) &&
           !(isPadded && nullPropagatingColumns(argument).empty());
  };
  return hasCombinableResults(call) &&
         (call.function != "sum" || hasRoomToSum(call.arguments.front())) &&
         (isChoice(call, input) ? fits(call.arguments[0]->children[1])
                                : std::ranges::all_of(call.arguments, fits));
}

class AggregatePusher {
 public:
  AggregatePusher(Workspace& workspace, Estimator& estimator)
      : workspace_(workspace), estimator_(estimator) {}

  LogicalPlan push(const LogicalPlan& plan) {
    const auto* aggregate = plan->as<logical::Aggregate>();
    if (aggregate != nullptr && plan->input()->as<logical::Expand>() != nullptr) {
      return pushBelowExpand(*aggregate, plan);
    }
    const auto* join = aggregate == nullptr ? nullptr : plan->input()->as<logical::Join>();
    if (join == nullptr || !operatorTraits(*plan->input()).deterministic ||
        (join->kind != JoinKind::Inner && join->kind != JoinKind::Left &&
         join->kind != JoinKind::Right)) {
      return plan;
    }
    for (const size_t side : {0, 1}) {
      const LogicalPlan& input = plan->input()->inputs[side];
      const bool isPadded = side == 0 ? padsLeft(join->kind) : padsRight(join->kind);
      const ColumnSet keys = (aggregate->keys | plan->input()->reads) & input->output;
      const auto fits = [&](const auto& call) { return canRunInSteps(call, input, isPadded); };
      if (canGroupBy(keys) && std::ranges::all_of(aggregate->calls, fits) &&
          pays(plan, input, keys)) {
        return split(*aggregate, plan->input(), side, keys, isPadded);
      }
    }
    return plan;
  }

 private:
  LogicalPlan pushBelowExpand(const logical::Aggregate& aggregate, const LogicalPlan& plan) {
    const LogicalPlan& expand = plan->input();
    const LogicalPlan& input = expand->input();
    const ColumnSet keys = (aggregate.keys | expand->reads) & input->output;
    const auto fits = [&](const auto& call) { return canRunInSteps(call, input, false); };
    if (!canGroupBy(keys) || !operatorTraits(*expand).deterministic ||
        !std::ranges::all_of(aggregate.calls, fits)) {
      return plan;
    }
    const double rows = estimator_.rows(input);
    const double saved = estimator_.rows(expand) * (1 - (estimator_.groups(input, keys) / rows));
    return saved > rows * kRequiredPushGain ? split(aggregate, expand, 0, keys, false) : plan;
  }

  /// Grouping would merge 0 and -0, which a join's condition might tell apart.
  bool canGroupBy(const ColumnSet& keys) const {
    return !keys.empty() && std::ranges::none_of(keys, [&](ColumnId key) {
      const Type& type = workspace_.column(key).type;
      return type.isNested() || type.isFloating();
    });
  }

  double costOfGroupingRow(const ColumnSet& keys, double groups) const {
    double total = cost::lookUp(groups);
    for (const ColumnId key : keys) {
      total += workspace_.column(key).type.isBytes() ? cost::kStringKey : cost::kFixedKey;
    }
    return total;
  }

  bool pays(const LogicalPlan& plan, const LogicalPlan& input, const ColumnSet& keys) {
    const LogicalPlan& join = plan->input();
    const double rows = estimator_.rows(input);
    const double groups = estimator_.groups(input, keys);
    const double perJoinedRow =
        cost::lookUp(estimator_.rows(join->right())) +
        (static_cast<double>(plan->reads.size()) * cost::kCopyValue) +
        costOfGroupingRow(std::get<logical::Aggregate>(plan->operation).keys,
                          estimator_.rows(plan));
    const double saved = estimator_.rows(join) * (1 - (groups / rows)) * perJoinedRow;
    const double spent = (rows * costOfGroupingRow(keys, groups)) + (groups * cost::kNewGroup);
    return saved > spent * kRequiredPushGain;
  }

  /// `join` may also be an Expand.
  LogicalPlan split(const logical::Aggregate& aggregate, const LogicalPlan& join, size_t side,
                    const ColumnSet& keys, bool isPadded) {
    logical::Aggregate partial{.keys = keys};
    logical::Aggregate total{.keys = aggregate.keys};
    std::vector<logical::Assignment> counts;
    for (logical::AggregateCall call : aggregate.calls) {
      const ColumnId result = std::exchange(call.column, workspace_.addColumnLike(call.column));
      std::vector<ExprPtr> choice;
      if (isChoice(call, join->inputs[side])) {
        choice = call.arguments[0]->children;
        call.arguments = {choice[1]};
      }
      // Calls that choose among one value's rows all take the same partial result.
      const size_t index = findEqualCall(partial.calls, call);
      if (index == partial.calls.size()) {
        partial.calls.push_back(call);
      }
      ExprPtr step = workspace_.read(partial.calls[index].column);
      if (!choice.empty()) {
        step = makeCase({choice[0], step},
                        choice[2]->value.isNull() ? nullptr : makeCast(choice[2], step->type));
      } else if (isPadded && call.arguments.empty()) {
        // count(*) counts a padded row.
        step = makeCoalesce({step, makeLiteral(Value::bigInt(1))});
      }
      total.calls.push_back(combineResults(call, step, workspace_));
      if (call.function == "count") {
        counts.emplace_back(result, zeroIfNull(workspace_.read(total.calls.back().column)));
      } else {
        total.calls.back().column = result;
      }
    }
    std::vector<LogicalPlan> inputs = join->inputs;
    inputs[side] = push(makeNode(std::move(partial), {inputs[side]}));
    LogicalPlan joined = withInputs(join, std::move(inputs));
    if (workspace_.settings().enableJoinReorder && joined->as<logical::Join>() != nullptr) {
      joined = buildSmallerInput(joined, estimator_);
    }
    return makeProject(makeNode(std::move(total), {joined}), std::move(counts));
  }

  Workspace& workspace_;
  Estimator& estimator_;
};

}  // namespace

LogicalPlan pushAggregates(const LogicalPlan& plan, Workspace& workspace, Estimator& estimator) {
  AggregatePusher pusher(workspace, estimator);
  return rewriteBottomUp(plan, [&](const LogicalPlan& node) { return pusher.push(node); });
}

}  // namespace tarn::planner
