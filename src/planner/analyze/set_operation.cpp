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

bool intersects(ast::SetOp op) {
  return op == ast::SetOp::Intersect || op == ast::SetOp::IntersectAll;
}

bool unites(ast::SetOp op) {
  return op == ast::SetOp::UnionAll || op == ast::SetOp::UnionDistinct;
}

std::string_view keywordOf(ast::SetOp op) {
  if (unites(op)) {
    return "UNION";
  }
  return intersects(op) ? "INTERSECT" : "EXCEPT";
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

/// Tells equal rows apart by a number, so that each is matched by at most one of another arm.
Arm withNumberedRepeats(Arm arm, Workspace& workspace) {
  const ColumnSet columns(computeValues(arm, workspace));
  const ColumnId number = workspace.addColumn("repeat", TypeKind::BigInt);
  arm.plan = makeRowNumbers(arm.plan, columns, {}, number);
  arm.values.push_back(workspace.read(number));
  return arm;
}

LogicalPlan matchRows(JoinKind kind, const Arm& left, const Arm& right) {
  std::vector<ExprPtr> conditions;
  conditions.reserve(left.values.size());
  for (size_t i = 0; i < left.values.size(); ++i) {
    conditions.push_back(makeCall(op::kNullSafeEqual, {left.values[i], right.values[i]}));
  }
  return makeJoin(kind, left.plan, right.plan, std::move(conditions));
}

/// The rows of the first arm that are in every other arm, or for EXCEPT in none.
LogicalPlan matchArms(ast::SetOp op, std::vector<Arm>& arms, std::vector<NamedColumn>& columns,
                      Workspace& workspace) {
  const JoinKind kind = intersects(op) ? JoinKind::LeftSemi : JoinKind::LeftAnti;
  const bool countsRepeats = op == ast::SetOp::IntersectAll || op == ast::SetOp::ExceptAll;
  Arm& first = arms.front();
  const std::vector<ColumnId> ids = computeValues(first, workspace);
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].id = ids[i];
  }
  if (!countsRepeats) {
    first.plan = makeDistinct(first.plan, ColumnSet(ids));
  }
  for (Arm& arm : std::span(arms).subspan(1)) {
    computeValues(arm, workspace);
    first.plan = countsRepeats ? matchRows(kind, withNumberedRepeats(first, workspace),
                                           withNumberedRepeats(arm, workspace))
                               : matchRows(kind, first, arm);
  }
  return first.plan;
}

}  // namespace

NamedRows combineRows(ast::SetOp op, std::vector<NamedRows> inputs, Workspace& workspace) {
  const std::string_view keyword = keywordOf(op);
  std::vector<NamedColumn> columns = inputs.front().columns;
  std::vector<Arm> arms;
  for (NamedRows& rows : inputs) {
    if (rows.columns.size() != columns.size()) {
      throwUser(ErrorCode::ColumnCountMismatch,
                "The queries of {} have different numbers of columns: {} and {}", keyword,
                columns.size(), rows.columns.size());
    }
    Arm& arm = arms.emplace_back(std::move(rows.plan));
    for (const NamedColumn& column : rows.columns) {
      arm.values.push_back(workspace.read(column.id));
    }
  }
  unifyTypes(arms, keyword);
  for (size_t i = 0; op != ast::SetOp::UnionAll && i < columns.size(); ++i) {
    requireComparable(arms.front().values[i], keyword, workspace);
  }
  LogicalPlan plan =
      unites(op) ? unite(arms, columns, workspace) : matchArms(op, arms, columns, workspace);
  if (op == ast::SetOp::UnionDistinct) {
    plan = makeDistinct(plan, ColumnSet(idsOf(columns)));
  }
  return {.plan = plan, .columns = columns};
}

NamedRows analyzeSetOperation(const ast::SetOperation& operation, const Environment& environment) {
  std::vector<NamedRows> arms;
  arms.reserve(operation.arms.size());
  for (const ast::QueryPtr& query : operation.arms) {
    arms.push_back(analyzeQuery(*query, environment));
  }
  return combineRows(operation.op, std::move(arms), environment.workspace);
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
