#include "planner/rewrite/correlated_predicates.h"

#include <algorithm>

#include "planner/building.h"
#include "planner/predicates.h"
#include "planner/properties.h"
#include "planner/rewrite/disjunctions.h"

namespace tarn::planner {
namespace {

/// Adds to the lifted predicates the conjuncts that read more than `local`, and those that must
/// come after a lifted one. Returns the rest.
std::vector<ExprPtr> liftFrom(const std::vector<ExprPtr>& conjuncts, const ColumnSet& local,
                              std::vector<ExprPtr>& lifted) {
  std::vector<ExprPtr> staying;
  for (const ExprPtr& conjunct : factorDisjunctions(conjuncts)) {
    const bool lifts = !local.containsAll(ColumnSet::of(conjunct)) ||
                       (conjunct->traits.canFail && !lifted.empty());
    (lifts ? lifted : staying).push_back(conjunct);
  }
  return staying;
}

std::optional<LiftedPredicates> liftFromInnerJoin(logical::Join join, const LogicalPlan& plan,
                                                  Workspace& workspace) {
  if (plan->left()->output.intersects(plan->right()->free)) {
    return std::nullopt;
  }
  auto left = liftCorrelatedPredicates(plan->left(), workspace);
  const auto right = liftCorrelatedPredicates(plan->right(), workspace);
  if (!left || !right) {
    return std::nullopt;
  }
  left->predicates.append_range(right->predicates);
  join.conditions = liftFrom(join.conditions, plan->output, left->predicates);
  left->plan = makeNode(std::move(join), {left->plan, right->plan});
  return left;
}

/// Whether the node works on each row of its first input alone, reading nothing of the outer query,
/// so that it may as well see rows that are dropped afterwards.
bool isHarmlessPerRow(const LogicalNode& node) {
  if (const auto* join = node.as<logical::Join>()) {
    const ColumnSet local = node.left()->output | node.right()->output;
    const bool isDependent = !node.right()->free.empty();
    return join->kind != JoinKind::Full && local.containsAll(node.reads | node.right()->free) &&
           !operatorTraits(node).canFail && !(isDependent && canFail(node.right()));
  }
  return (node.as<logical::Project>() != nullptr || node.as<logical::Sort>() != nullptr) &&
         node.input()->output.containsAll(node.reads) && !operatorTraits(node).canFail;
}

}  // namespace

std::optional<LiftedPredicates> liftCorrelatedPredicates(const LogicalPlan& subquery,
                                                         Workspace& workspace) {
  if (subquery->free.empty()) {
    return LiftedPredicates{.plan = subquery};
  }
  const auto* join = subquery->as<logical::Join>();
  if (join != nullptr && join->kind == JoinKind::Inner) {
    return liftFromInnerJoin(*join, subquery, workspace);
  }
  const auto* aggregate = subquery->as<logical::Aggregate>();
  if (aggregate != nullptr && !aggregate->keys.empty()) {
    return liftThroughAggregate(*aggregate, subquery->input(), workspace);
  }
  const auto* filter = subquery->as<logical::Filter>();
  if (filter == nullptr && !isHarmlessPerRow(*subquery)) {
    return std::nullopt;
  }
  auto lifted = liftCorrelatedPredicates(subquery->input(), workspace);
  if (!lifted) {
    return std::nullopt;
  }
  if (filter != nullptr) {
    lifted->plan =
        makeFilter(lifted->plan, liftFrom(filter->conjuncts, subquery->output, lifted->predicates));
  } else {
    std::vector<LogicalPlan> inputs = subquery->inputs;
    inputs.front() = lifted->plan;
    lifted->plan = withInputs(subquery, std::move(inputs));
  }
  return lifted;
}

std::optional<LiftedPredicates> liftThroughAggregate(logical::Aggregate aggregate,
                                                     const LogicalPlan& input,
                                                     Workspace& workspace) {
  const auto isLocalAndSafe = [&](const ExprPtr& argument) {
    return !argument->traits.canFail && input->output.containsAll(ColumnSet::of(argument));
  };
  for (const logical::AggregateCall& call : aggregate.calls) {
    if (!std::ranges::all_of(call.arguments, isLocalAndSafe)) {
      return std::nullopt;
    }
  }
  auto lifted = liftCorrelatedPredicates(input, workspace);
  if (!lifted) {
    return std::nullopt;
  }
  const ColumnSet ungrouped = lifted->plan->output - aggregate.keys;
  Projection projection(lifted->plan, workspace);
  for (ExprPtr& predicate : lifted->predicates) {
    if (predicate->traits.deterministic && !ungrouped.intersects(ColumnSet::of(predicate))) {
      continue;
    }
    const auto equality = asEqualityAcross(predicate, lifted->plan->output);
    if (!equality || !isMovable(equality->left)) {
      return std::nullopt;
    }
    const ColumnId key = projection.add(equality->left);
    aggregate.keys.insert(key);
    predicate = withChildren(*predicate, {workspace.read(key), equality->right});
  }
  lifted->plan = makeNode(std::move(aggregate), {std::move(projection).finish()});
  return lifted;
}

}  // namespace tarn::planner
