// UNION, INTERSECT, EXCEPT and VALUES: rows from several places, brought to common types.
#include <algorithm>

#include "base/error.h"
#include "function/coercion.h"
#include "planner/analyze/analyzer.h"
#include "planner/analyze/expression_binder.h"

namespace tarn::planner {
namespace {

/// One arm of a set operation, or one row of VALUES.
struct Arm {
  LogicalPlan plan;
  std::vector<ExprPtr> values;
};

std::string_view keywordOf(ast::SetOp op) {
  if (op == ast::SetOp::Intersect) {
    return "INTERSECT";
  }
  return op == ast::SetOp::Except ? "EXCEPT" : "UNION";
}

/// Casts the values of every arm to the types that they have in common.
void unifyTypes(std::vector<Arm>& arms, std::string_view keyword) {
  for (size_t i = 0; i < arms.front().values.size(); ++i) {
    Type type = arms.front().values[i]->type;
    for (const Arm& arm : arms) {
      const std::optional<Type> common = commonType(type, arm.values[i]->type);
      if (!common) {
        throwUser(ErrorCode::WrongArguments, "Column {} of {} cannot be both {} and {}", i + 1,
                  keyword, type.toString(), arm.values[i]->type.toString());
      }
      type = *common;
    }
    for (Arm& arm : arms) {
      arm.values[i] = makeCast(arm.values[i], type);
    }
  }
}

/// Makes the arm's values columns of its plan.
std::vector<ColumnId> computeValues(Arm& arm, Workspace& workspace) {
  Projection projection(arm.plan, workspace);
  std::vector<ColumnId> columns;
  for (ExprPtr& value : arm.values) {
    value = workspace.read(columns.emplace_back(projection.add(value)));
  }
  arm.plan = std::move(projection).finish();
  return columns;
}

std::vector<ColumnId> idsOf(const std::vector<NamedColumn>& columns) {
  return std::ranges::to<std::vector>(columns | std::views::transform(&NamedColumn::id));
}

/// Gives `columns` new ids, and the union that defines them.
LogicalPlan unite(std::vector<Arm>& arms, std::vector<NamedColumn>& columns, Workspace& workspace) {
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].id = workspace.addColumn(columns[i].name, arms.front().values[i]->type);
  }
  logical::UnionAll all{.columns = idsOf(columns)};
  std::vector<LogicalPlan> inputs;
  for (Arm& arm : arms) {
    all.sources.push_back(computeValues(arm, workspace));
    inputs.push_back(arm.plan);
  }
  return makeNode(std::move(all), std::move(inputs));
}

/// The rows of the first arm that are in every other arm, or for an anti join in none.
LogicalPlan matchArms(JoinKind kind, std::vector<Arm>& arms, std::vector<NamedColumn>& columns,
                      Workspace& workspace) {
  Arm& first = arms.front();
  const std::vector<ColumnId> ids = computeValues(first, workspace);
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].id = ids[i];
  }
  LogicalPlan plan = first.plan;
  for (Arm& arm : std::span(arms).subspan(1)) {
    computeValues(arm, workspace);
    std::vector<ExprPtr> conditions;
    conditions.reserve(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) {
      conditions.push_back(makeCall(op::kNullSafeEqual, {first.values[i], arm.values[i]}));
    }
    plan = makeJoin(kind, plan, arm.plan, std::move(conditions));
  }
  return plan;
}

}  // namespace

NamedRows analyzeSetOperation(const ast::SetOperation& operation, const Environment& environment) {
  Workspace& workspace = environment.workspace;
  const std::string_view keyword = keywordOf(operation.op);
  std::vector<NamedColumn> columns;
  std::vector<Arm> arms;
  for (const ast::QueryPtr& query : operation.arms) {
    const NamedRows rows = analyzeQuery(*query, environment);
    if (arms.empty()) {
      columns = rows.columns;
    } else if (rows.columns.size() != columns.size()) {
      throwUser(ErrorCode::ColumnCountMismatch,
                "The queries of {} have different numbers of columns: {} and {}", keyword,
                columns.size(), rows.columns.size());
    }
    Arm& arm = arms.emplace_back(rows.plan);
    for (const NamedColumn& column : rows.columns) {
      arm.values.push_back(workspace.read(column.id));
    }
  }
  unifyTypes(arms, keyword);
  if (operation.op == ast::SetOp::UnionAll) {
    return {.plan = unite(arms, columns, workspace), .columns = columns};
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    requireComparable({columns[i].name, arms.front().values[i]->type}, keyword);
  }
  const JoinKind kind =
      operation.op == ast::SetOp::Except ? JoinKind::LeftAnti : JoinKind::LeftSemi;
  const LogicalPlan plan = operation.op == ast::SetOp::UnionDistinct
                               ? unite(arms, columns, workspace)
                               : matchArms(kind, arms, columns, workspace);
  return {.plan = makeDistinct(plan, ColumnSet(idsOf(columns))), .columns = columns};
}

NamedRows analyzeValues(const ast::Values& values, const Environment& environment) {
  Workspace& workspace = environment.workspace;
  const LogicalPlan singleRow = makeSingleRow();
  std::vector<Arm> rows;
  for (const std::vector<ast::ExprPtr>& written : values.rows) {
    QueryBlock block(singleRow, workspace);
    ExpressionBinder binder({.name = "values list"}, {}, block, environment);
    Arm& row = rows.emplace_back();
    for (const ast::ExprPtr& value : written) {
      row.values.push_back(block.prepare(binder.bind(*value)));
    }
    row.plan = block.plan();
  }
  unifyTypes(rows, "VALUES");

  std::vector<NamedColumn> columns;
  for (const ExprPtr& value : rows.front().values) {
    const std::string name = fmt::format("column_{}", columns.size());
    columns.push_back({.name = name, .id = workspace.addColumn(name, value->type)});
  }
  const bool hasSubqueries =
      std::ranges::any_of(rows, [&](const Arm& row) { return row.plan != singleRow; });
  if (hasSubqueries) {
    return {.plan = unite(rows, columns, workspace), .columns = columns};
  }
  logical::Values result{.columns = idsOf(columns)};
  result.rows.append_range(rows | std::views::transform(&Arm::values));
  return {.plan = makeNode(std::move(result)), .columns = columns};
}

}  // namespace tarn::planner
