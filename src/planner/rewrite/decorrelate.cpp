// Turns dependent joins, whose right input reads the left one, into ordinary joins. It works from
// the outermost in, so the left input never has free columns itself.
//
// It tries the cheap way first (correlated_predicates.h), and otherwise the general one
// (domain_join.h).
#include "planner/aggregate_calls.h"
#include "planner/building.h"
#include "planner/properties.h"
#include "planner/rewrite/correlated_predicates.h"
#include "planner/rewrite/domain_join.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

class Decorrelator {
 public:
  explicit Decorrelator(Workspace& workspace) : workspace_(workspace) {}

  LogicalPlan run(const LogicalPlan& plan, const ColumnSet& needed) {
    const auto runOnInput = [&](const LogicalPlan& input) {
      return run(input, neededFrom(input, *plan, needed));
    };
    const auto* join = plan->as<logical::Join>();
    if (join == nullptr) {
      return mapInputs(plan, runOnInput);
    }
    const LogicalPlan left = runOnInput(plan->left());
    const LogicalPlan& right = plan->right();
    logical::Join result = *join;
    if (join->kind == JoinKind::Single && join->conditions.empty() && hasExactlyOneRow(right)) {
      return appendOneRow(left, right);
    }
    if (join->kind == JoinKind::Single && hasAtMostOneRow(right)) {
      result.kind = JoinKind::Left;
    } else if (join->kind == JoinKind::Single && join->conditions.empty() && right->free.empty()) {
      // Its rows are counted once, as in Doris, which leaves a join that is free to move.
      return makeJoin(JoinKind::Inner, left,
                      makeJoin(JoinKind::Single, makeSingleRow(), run(right, right->output)));
    }
    return unnest(std::move(result), left, right, neededFrom(right, *plan, needed));
  }

 private:
  /// `left` is done already, and `needed` is what the join needs of `right`.
  LogicalPlan unnest(logical::Join join, const LogicalPlan& left, const LogicalPlan& right,
                     const ColumnSet& needed) {
    if (const auto lifted = liftCorrelatedPredicates(right, workspace_)) {
      return finish(std::move(join), left, lifted->plan, lifted->predicates, needed);
    }
    const DomainJoin domain = joinThroughDomain(left, right, needed, workspace_);
    return finish(std::move(join), domain.outer, domain.subquery, domain.conditions, needed);
  }

  LogicalPlan finish(logical::Join join, const LogicalPlan& left, const LogicalPlan& right,
                     const std::vector<ExprPtr>& conditions, ColumnSet needed) {
    for (const ExprPtr& condition : conditions) {
      needed |= ColumnSet::of(condition);
    }
    join.conditions.insert_range(join.conditions.begin(), conditions);
    return makeNode(std::move(join), {left, run(right, needed & right->output)});
  }

  /// Adds to each row of `left` the one row of a subquery. No row is padded, so projections can be
  /// computed above the join, where they see a count of no rows as 0.
  LogicalPlan appendOneRow(const LogicalPlan& left, const LogicalPlan& row) {
    if (const auto* values = row->as<logical::Values>()) {
      std::vector<logical::Assignment> assignments;
      assignments.reserve(values->columns.size());
      for (size_t i = 0; i < values->columns.size(); ++i) {
        assignments.emplace_back(values->columns[i], values->rows.front()[i]);
      }
      return makeProject(left, std::move(assignments));
    }
    if (row->free.empty()) {
      return makeJoin(JoinKind::Inner, left, run(row, row->output));
    }
    if (row->as<logical::Project>() != nullptr) {
      return withInputs(row, {appendOneRow(left, row->input())});
    }
    return appendAggregate(left, std::get<logical::Aggregate>(row->operation), row->input());
  }

  LogicalPlan appendAggregate(const LogicalPlan& left, logical::Aggregate aggregate,
                              const LogicalPlan& input) {
    std::vector<logical::Assignment> restored = deferValuesOverNoRows(aggregate.calls, workspace_);
    const logical::Join join{.kind = JoinKind::Left};
    if (const auto lifted = liftThroughAggregate(aggregate, input, workspace_)) {
      return makeProject(finish(join, left, lifted->plan, lifted->predicates, lifted->plan->output),
                         std::move(restored));
    }
    // This join pads the missing groups. A constant key keeps the domain join from doing so too.
    Projection projection(input, workspace_);
    aggregate.keys.insert(projection.add(makeLiteral(Value::boolean(true))));
    const LogicalPlan grouped = makeNode(std::move(aggregate), {std::move(projection).finish()});
    return makeProject(unnest(join, left, grouped, grouped->output), std::move(restored));
  }

  Workspace& workspace_;
};

}  // namespace

LogicalPlan decorrelate(const LogicalPlan& plan, Workspace& workspace) {
  return Decorrelator(workspace).run(plan, plan->output);
}

}  // namespace tarn::planner
