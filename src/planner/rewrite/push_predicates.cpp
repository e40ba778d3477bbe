// Carries each movable conjunct as far down as it holds. The others stay where they are, after the
// movable ones, so they see no more rows than before.
//
// On the way, an outer join whose padded rows would be rejected becomes an inner one, and a mark
// join whose mark is tested becomes a semi or anti join.
#include <algorithm>
#include <ranges>

#include "expr/traversal.h"
#include "planner/building.h"
#include "planner/predicates.h"
#include "planner/rewrite/disjunctions.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

/// Inlining computed columns can double a predicate at each projection, so it stops at this many.
constexpr size_t kMaxInlinedColumns = 32;

/// What the plan above wants of a node's rows.
struct Demand {
  /// Movable conjuncts, which the node must now see to.
  std::vector<ExprPtr> predicates;
  /// Rows with a NULL in any of these will be dropped, here or further up.
  ColumnSet notNull;
};

LogicalPlan push(const LogicalPlan& plan, Demand demand);

/// Removes and returns the conjuncts that `wanted` picks. Both lists keep their order.
std::vector<ExprPtr> extractIf(std::vector<ExprPtr>& conjuncts,
                               const std::function<bool(const ExprPtr&)>& wanted) {
  std::vector<ExprPtr> picked;
  std::vector<ExprPtr> rest;
  for (ExprPtr& conjunct : conjuncts) {
    (wanted(conjunct) ? picked : rest).push_back(std::move(conjunct));
  }
  conjuncts = std::move(rest);
  return picked;
}

/// `a = b + 1` can overflow, so it would have to wait for all other tests, and could not be one of
/// a join's keys. But a sum that overflows equals no BIGINT, so it may as well be NULL.
ExprPtr withoutOverflow(const ExprPtr& conjunct) {
  if (!conjunct->isCall(op::kEqual) || ColumnSet::of(conjunct).size() < 2) {
    return conjunct;
  }
  std::vector<ExprPtr> sides = conjunct->children;
  const auto sum = std::ranges::find_if_not(sides, isMovable);
  if (sum == sides.end() || !(*sum)->type.is(TypeKind::BigInt) ||
      !((*sum)->isCall(op::kAdd) || (*sum)->isCall(op::kSubtract))) {
    return conjunct;
  }
  *sum =
      makeCall((*sum)->isCall(op::kAdd) ? "$add_or_null" : "$subtract_or_null", (*sum)->children);
  ExprPtr safe = withChildren(*conjunct, std::move(sides));
  return isMovable(safe) ? safe : conjunct;
}

/// Equal conjuncts, of which more can move.
std::vector<ExprPtr> loosened(const std::vector<ExprPtr>& conjuncts) {
  return std::ranges::to<std::vector>(factorDisjunctions(conjuncts) |
                                      std::views::transform(withoutOverflow));
}

bool isMovableOver(const ExprPtr& conjunct, const ColumnSet& columns) {
  return isMovable(conjunct) && columns.containsAll(ColumnSet::of(conjunct));
}

/// Takes from `conjuncts` what one input of a join can test, and adds what the rest imply for it.
void moveToInput(std::vector<ExprPtr>& conjuncts, const LogicalPlan& input, Demand& demand) {
  demand.notNull |= nullRejectedColumns(conjuncts) & input->output;
  demand.predicates.append_range(extractIf(
      conjuncts, [&](const ExprPtr& conjunct) { return isMovableOver(conjunct, input->output); }));
  for (const ExprPtr& conjunct : conjuncts) {
    demand.predicates.append_range(conjunctsOf(impliedOn(conjunct, input->output)));
  }
}

LogicalPlan pushIntoFilter(const logical::Filter& filter, const LogicalPlan& plan, Demand demand) {
  std::vector<ExprPtr> pinned = loosened(filter.conjuncts);
  demand.notNull |= nullRejectedColumns(pinned);
  demand.predicates.insert_range(demand.predicates.begin(), extractIf(pinned, isMovable));
  const LogicalPlan input = push(plan->input(), std::move(demand));

  // As an inner join's last conditions they see the same rows, and one may serve as its key.
  const auto* join = input->as<logical::Join>();
  const auto deterministic = [](const ExprPtr& expr) { return expr->traits.deterministic; };
  if (join == nullptr || join->kind != JoinKind::Inner || pinned.empty() ||
      !std::ranges::all_of(pinned, deterministic)) {
    return makeFilter(input, pinned);
  }
  logical::Join extended = *join;
  extended.conditions.append_range(pinned);
  return makeNode(std::move(extended), input->inputs);
}

LogicalPlan pushIntoProject(const logical::Project& project, const LogicalPlan& plan,
                            const Demand& demand) {
  std::unordered_map<ColumnId, ExprPtr> definitions;
  Demand below{.notNull = demand.notNull & plan->input()->output};
  for (const auto& [column, expr] : project.assignments) {
    definitions.emplace(column, expr);
    if (demand.notNull.contains(column)) {
      below.notNull |= nullPropagatingColumns(expr);
    }
  }
  std::vector<ExprPtr> staying;
  for (const ExprPtr& predicate : demand.predicates) {
    size_t inlinedColumns = 0;
    const ExprPtr inlined = substitute(predicate, [&](const ExprPtr& expr) -> ExprPtr {
      if (!expr->is(ExprKind::Column) || !definitions.contains(expr->column)) {
        return nullptr;
      }
      ++inlinedColumns;
      return definitions.at(expr->column);
    });
    if (isMovable(inlined) && inlinedColumns <= kMaxInlinedColumns) {
      below.predicates.append_range(conjunctsOf(inlined));
    } else {
      staying.push_back(predicate);
    }
  }
  return makeFilter(withInputs(plan, {push(plan->input(), std::move(below))}), staying);
}

LogicalPlan pushIntoUnion(const logical::UnionAll& all, const LogicalPlan& plan,
                          const Demand& demand) {
  std::vector<LogicalPlan> inputs;
  for (size_t arm = 0; arm < plan->inputs.size(); ++arm) {
    Renaming renaming;
    Demand below;
    for (size_t i = 0; i < all.columns.size(); ++i) {
      renaming.emplace(all.columns[i], all.sources[arm][i]);
      if (demand.notNull.contains(all.columns[i])) {
        below.notNull.insert(all.sources[arm][i]);
      }
    }
    for (const ExprPtr& predicate : demand.predicates) {
      below.predicates.push_back(renamed(predicate, renaming));
    }
    inputs.push_back(push(plan->inputs[arm], std::move(below)));
  }
  return withInputs(plan, std::move(inputs));
}

/// The semi or anti join that a test of the mark amounts to; null if there is none.
LogicalPlan withoutMark(const logical::Join& join, const LogicalPlan& plan, Demand& demand) {
  if (!join.mark) {
    return nullptr;
  }
  const auto isMark = [&](const ExprPtr& expr) {
    return expr->is(ExprKind::Column) && expr->column == join.mark;
  };
  // An uncorrelated NOT IN would be left with no key, so it keeps its NULL-aware mark join.
  const bool mayNegate = !join.markTest || !join.conditions.empty();
  const auto test = std::ranges::find_if(demand.predicates, [&](const ExprPtr& predicate) {
    return isMark(predicate) ||
           (mayNegate && predicate->isCall(op::kNot) && isMark(predicate->children.front()));
  });
  if (test == demand.predicates.end()) {
    return nullptr;
  }
  const bool wanted = isMark(*test);
  demand.predicates.erase(test);

  std::vector<ExprPtr> conditions = join.conditions;
  if (join.markTest) {
    conditions.push_back(wanted ? join.markTest
                                : makeCoalesce({join.markTest, makeLiteral(Value::boolean(true))}));
  }
  const JoinKind kind = wanted ? JoinKind::LeftSemi : JoinKind::LeftAnti;
  return makeProject(makeJoin(kind, plan->left(), plan->right(), std::move(conditions)),
                     {{.column = *join.mark, .expr = makeLiteral(Value::boolean(wanted))}});
}

/// The outer join without the padded rows that `notNull` rejects; null if it rejects none.
LogicalPlan withoutPadding(logical::Join join, const LogicalPlan& plan, const ColumnSet& notNull) {
  const bool isFull = join.kind == JoinKind::Full;
  const bool needsRight = plan->right()->output.intersects(notNull);
  if (isFull && needsRight) {
    return swapInputs(plan, JoinKind::Left);
  }
  if (isFull ? plan->left()->output.intersects(notNull)
             : join.kind == JoinKind::Left && needsRight) {
    join.kind = isFull ? JoinKind::Left : JoinKind::Inner;
    return makeNode(std::move(join), plan->inputs);
  }
  return nullptr;
}

LogicalPlan pushIntoJoin(logical::Join join, const LogicalPlan& plan, Demand demand) {
  if (const LogicalPlan simpler = withoutMark(join, plan, demand)) {
    return push(simpler, std::move(demand));
  }
  if (const LogicalPlan simpler = withoutPadding(join, plan, demand.notNull)) {
    return push(simpler, std::move(demand));
  }
  join.conditions = loosened(join.conditions);
  Demand left;
  Demand right;
  if (join.kind == JoinKind::Inner) {
    join.conditions.append_range(std::exchange(demand.predicates, {}));
    right.notNull = demand.notNull & plan->right()->output;
  }
  if (join.kind != JoinKind::Full) {
    left.notNull = demand.notNull & plan->left()->output;
    moveToInput(demand.predicates, plan->left(), left);
    moveToInput(join.conditions, plan->right(), right);
  }
  if (join.kind == JoinKind::Inner || join.kind == JoinKind::LeftSemi) {
    moveToInput(join.conditions, plan->left(), left);
  }
  std::ranges::stable_partition(join.conditions, isMovable);
  return makeFilter(makeNode(std::move(join), {push(plan->left(), std::move(left)),
                                               push(plan->right(), std::move(right))}),
                    demand.predicates);
}

/// The columns by which dropping input rows drops just the same output rows, if there are any such.
std::optional<ColumnSet> filterableColumns(const LogicalNode& node) {
  if (const auto* window = node.as<logical::Window>()) {
    return ColumnSet(window->definition.partitionBy);
  }
  const auto* aggregate = node.as<logical::Aggregate>();
  const auto* sort = node.as<logical::Sort>();
  const bool commutes =
      (aggregate != nullptr && !aggregate->keys.empty()) || (sort != nullptr && !sort->limit) ||
      node.as<logical::Expand>() != nullptr || node.as<logical::Unnest>() != nullptr;
  return commutes ? std::optional(node.input()->output) : std::nullopt;
}

LogicalPlan push(const LogicalPlan& plan, Demand demand) {
  if (const auto* filter = plan->as<logical::Filter>()) {
    return pushIntoFilter(*filter, plan, std::move(demand));
  }
  if (const auto* project = plan->as<logical::Project>()) {
    return pushIntoProject(*project, plan, demand);
  }
  if (const auto* join = plan->as<logical::Join>()) {
    return pushIntoJoin(*join, plan, std::move(demand));
  }
  if (const auto* all = plan->as<logical::UnionAll>()) {
    return pushIntoUnion(*all, plan, demand);
  }
  Demand below;
  if (const std::optional<ColumnSet> columns = filterableColumns(*plan)) {
    // A test of a group's key must keep all of the group's rows, or none.
    const bool groups =
        plan->as<logical::Aggregate>() != nullptr || plan->as<logical::Window>() != nullptr;
    below.predicates = extractIf(demand.predicates, [&](const ExprPtr& predicate) {
      return isMovableOver(predicate, *columns) && !(groups && mayTellZerosApart(predicate));
    });
    below.notNull = demand.notNull & *columns;
  }
  return makeFilter(mapInputs(plan, [&](const LogicalPlan& input) { return push(input, below); }),
                    demand.predicates);
}

}  // namespace

LogicalPlan pushPredicates(const LogicalPlan& plan, Workspace& /*workspace*/) {
  return push(plan, {});
}

}  // namespace tarn::planner
