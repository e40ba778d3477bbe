#include "planner/building.h"

#include <unordered_set>

#include "expr/traversal.h"

namespace tarn::planner {

LogicalPlan makeFilter(LogicalPlan input, const std::vector<ExprPtr>& predicates) {
  if (predicates.empty()) {
    return input;
  }
  logical::Filter filter;
  if (const auto* below = input->as<logical::Filter>()) {
    filter = *below;
    input = LogicalPlan(input->input());
  }
  std::unordered_set<ExprPtr, ExprHash, ExprEqual> seen(filter.conjuncts.begin(),
                                                        filter.conjuncts.end());
  for (const ExprPtr& predicate : predicates) {
    for (ExprPtr& conjunct : conjunctsOf(predicate)) {
      if (!conjunct->traits.deterministic || seen.insert(conjunct).second) {
        filter.conjuncts.push_back(std::move(conjunct));
      }
    }
  }
  return filter.conjuncts.empty() ? input : makeNode(std::move(filter), {std::move(input)});
}

LogicalPlan makeProject(LogicalPlan input, std::vector<logical::Assignment> assignments) {
  if (assignments.empty()) {
    return input;
  }
  return makeNode(logical::Project{std::move(assignments)}, {std::move(input)});
}

LogicalPlan makeJoin(JoinKind kind, LogicalPlan left, LogicalPlan right,
                     std::vector<ExprPtr> conditions) {
  return makeNode(logical::Join{.kind = kind, .conditions = std::move(conditions)},
                  {std::move(left), std::move(right)});
}

LogicalPlan makeDistinct(LogicalPlan input, ColumnSet columns) {
  return makeNode(logical::Aggregate{.keys = std::move(columns)}, {std::move(input)});
}

LogicalPlan makeRowNumbers(LogicalPlan input, const ColumnSet& partitionBy,
                           std::vector<SortKey> orderBy, ColumnId column) {
  return makeNode(logical::Window{.definition = {.partitionBy = partitionBy.list(),
                                                 .orderBy = std::move(orderBy),
                                                 .calls = {{.function = "row_number"}}},
                                  .columns = {column}},
                  {std::move(input)});
}

LogicalPlan makeSingleRow() {
  return makeNode(logical::Values{.rows = std::vector<std::vector<ExprPtr>>(1)});
}

LogicalPlan makeEmpty(const ColumnSet& columns) {
  return makeNode(logical::Values{.columns = columns.list()});
}

LogicalPlan swapInputs(const LogicalPlan& join, JoinKind kind) {
  using enum logical::BuildSide;
  logical::Join swapped = std::get<logical::Join>(join->operation);
  swapped.kind = kind;
  if (swapped.buildSide != Any) {
    swapped.buildSide = swapped.buildSide == Left ? Right : Left;
  }
  return makeNode(std::move(swapped), {join->right(), join->left()});
}

std::optional<JoinKind> mirrored(JoinKind kind) {
  switch (kind) {
    case JoinKind::Inner:
    case JoinKind::Full:
      return kind;
    case JoinKind::Left:
      return JoinKind::Right;
    case JoinKind::Right:
      return JoinKind::Left;
    case JoinKind::LeftSemi:
      return JoinKind::RightSemi;
    case JoinKind::RightSemi:
      return JoinKind::LeftSemi;
    case JoinKind::LeftAnti:
      return JoinKind::RightAnti;
    case JoinKind::RightAnti:
      return JoinKind::LeftAnti;
    default:
      return std::nullopt;
  }
}

ColumnId Projection::add(const ExprPtr& expr) {
  if (expr->is(ExprKind::Column) && input_->output.contains(expr->column)) {
    return expr->column;
  }
  if (const auto found = known_.find(expr); found != known_.end()) {
    return found->second;
  }
  const ColumnId column = workspace_.addColumnFor(expr);
  assignments_.emplace_back(column, expr);
  if (expr->traits.deterministic) {
    known_.emplace(expr, column);
  }
  return column;
}

LogicalPlan mapInputs(const LogicalPlan& plan,
                      const std::function<LogicalPlan(const LogicalPlan&)>& rewrite) {
  std::vector<LogicalPlan> inputs;
  inputs.reserve(plan->inputs.size());
  for (const LogicalPlan& input : plan->inputs) {
    inputs.push_back(rewrite(input));
  }
  return withInputs(plan, std::move(inputs));
}

LogicalPlan mapExpressions(const LogicalPlan& plan,
                           const std::function<ExprPtr(const ExprPtr&)>& rewrite) {
  bool changed = false;
  logical::Operator rewritten = rewriteExpressions(plan->operation, [&](const ExprPtr& expr) {
    ExprPtr result = rewrite(expr);
    changed = changed || result != expr;
    return result;
  });
  return changed ? makeNode(std::move(rewritten), plan->inputs) : plan;
}

LogicalPlan rewriteBottomUp(const LogicalPlan& plan,
                            const std::function<LogicalPlan(const LogicalPlan&)>& rewrite) {
  return rewrite(
      mapInputs(plan, [&](const LogicalPlan& input) { return rewriteBottomUp(input, rewrite); }));
}

ColumnSet neededFrom(const LogicalPlan& input, const LogicalNode& node, const ColumnSet& needed) {
  std::vector<ColumnId> columns;
  for (const ColumnId column : input->output) {
    if (needed.contains(column) || node.reads.contains(column) ||
        node.right()->free.contains(column)) {
      columns.push_back(column);
    }
  }
  return ColumnSet(std::move(columns));
}

ColumnId renamed(ColumnId column, const Renaming& renaming) {
  const auto found = renaming.find(column);
  return found == renaming.end() ? column : found->second;
}

ExprPtr renamed(const ExprPtr& expr, const Renaming& renaming) {
  return renumberColumns(expr, [&](ColumnId column) { return renamed(column, renaming); });
}

LogicalPlan renamed(const LogicalPlan& plan, const Renaming& renaming) {
  std::vector<LogicalPlan> inputs;
  inputs.reserve(plan->inputs.size());
  for (const LogicalPlan& input : plan->inputs) {
    inputs.push_back(renamed(input, renaming));
  }
  const auto rename = [&](ColumnId column) { return renamed(column, renaming); };
  return makeNode(renameColumns(plan->operation, rename), std::move(inputs));
}

namespace {

void nameCopies(const LogicalPlan& plan, Renaming& renaming, Workspace& workspace) {
  for (const LogicalPlan& input : plan->inputs) {
    nameCopies(input, renaming, workspace);
  }
  for (const ColumnId column : plan->output) {
    if (!renaming.contains(column)) {
      renaming.emplace(column, workspace.addColumnLike(column));
    }
  }
}

}  // namespace

LogicalPlan copyPlan(const LogicalPlan& plan, Renaming& renaming, Workspace& workspace) {
  nameCopies(plan, renaming, workspace);
  return renamed(plan, renaming);
}

LogicalPlan sharePlan(const LogicalPlan& plan, Workspace& workspace) {
  return sharePlan(plan, plan->output, workspace);
}

LogicalPlan sharePlan(const LogicalPlan& plan, const ColumnSet& columns, Workspace& workspace) {
  if (plan->as<logical::SharedScan>() != nullptr) {
    return plan;
  }
  Renaming renaming;
  logical::SharedScan scan{.sharedId = workspace.addShared(copyPlan(plan, renaming, workspace))};
  for (const ColumnId column : columns) {
    scan.columns.emplace_back(column, renaming.at(column));
  }
  return makeNode(std::move(scan));
}

}  // namespace tarn::planner
