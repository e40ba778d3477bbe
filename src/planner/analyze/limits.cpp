#include "planner/analyze/limits.h"

#include <ranges>
#include <utility>

#include "access/authorizer.h"
#include "planner/access_checks.h"
#include "planner/analyze/expression_binder.h"
#include "planner/analyze/home_resolver.h"
#include "planner/building.h"
#include "planner/securable.h"
#include "sql/parser.h"

namespace tarn::planner {
namespace {

/// Binds texts that an administrator wrote over one table. They see nothing of the query around
/// it, whose author could otherwise give their names another meaning.
class Guard {
 public:
  Guard(const NamedRows& rows, const Environment& environment)
      : columns_(rows.columns),
        environment_(environment),
        access_(environment.context.access.unchecked()),
        block_(rows.plan, environment.workspace) {}

  void filter(std::span<const RowPolicyRecord> policies) {
    std::vector<ExprPtr> permissions;
    for (const RowPolicyRecord& policy : policies) {
      ExprPtr condition = bind(policy, &ExpressionBinder::bindCondition);
      policy.isRestrictive ? block_.filter(condition) : permissions.push_back(std::move(condition));
    }
    if (!permissions.empty()) {
      block_.filter(makeOr(std::move(permissions)));
    }
  }

  /// Only after the filters.
  ExprPtr mask(const std::string& text, const TableName& table) {
    return block_.prepare(
        bind({.condition = text, .catalog = table.catalog, .database = table.database},
             &ExpressionBinder::bind));
  }

  LogicalPlan plan() const { return block_.plan(); }

 private:
  ExprPtr bind(const RowPolicyRecord& source, ExprPtr (ExpressionBinder::*how)(const ast::Expr&)) {
    HomeResolver tables(source.catalog, source.database, environment_.context.tables);
    const PlanningContext context = environment_.context.with(tables).with(access_);
    const Environment own{.context = context, .workspace = environment_.workspace};
    ExpressionBinder binder({.name = "row policy"}, columns_, block_, own);
    return (binder.*how)(*parseExpression(source.condition, SqlMode::of(source.sqlMode)));
  }

  const std::vector<NamedColumn> columns_;
  const Environment& environment_;
  const Authorizer access_;
  QueryBlock block_;
};

/// An unreadable column is also made NULL, so that even a path that missed its denial shows
/// nothing.
NamedRows apply(const TableLimits& limits, NamedRows rows, const TableName& name,
                const Environment& environment) {
  Workspace& workspace = environment.workspace;
  Guard guard(rows, environment);
  for (const std::vector<RowPolicyRecord>& policies : limits.policySets) {
    guard.filter(policies);
  }
  std::vector<logical::Assignment> replacements;
  for (const auto& [verdict, column] : std::views::zip(limits.columns, rows.columns)) {
    if (verdict.isReadable && verdict.mask.empty()) {
      continue;
    }
    ExprPtr value = verdict.isReadable ? guard.mask(verdict.mask, name) : nullptr;
    if (!value || value->type.is(TypeKind::Null)) {
      value = makeLiteral(Value::null(workspace.column(column.id).type));
    }
    if (!verdict.isReadable) {
      column.denial = environment.context.access.columnDenial(securable(name), column.name);
    }
    column.id = workspace.addColumn(column.name, value->type);
    replacements.push_back({column.id, std::move(value)});
  }
  return {makeProject(guard.plan(), std::move(replacements)), std::move(rows.columns)};
}

}  // namespace

void requireSight(const TableName& name, const Environment& environment) {
  if (const Authorizer& access = environment.context.access; !access.sees(securable(name))) {
    access.require(Privilege::Select, securable(name));
  }
}

NamedRows withinLimits(NamedRows rows, const TableName& name, const Table& table,
                       const Environment& environment) {
  const PlanningContext& context = environment.context;
  const TableLimits limits = context.access.limitsOn(
      securable(name),
      std::ranges::to<std::vector>(rows.columns | std::views::transform(&NamedColumn::name)));
  requireNoPolicyBehind(name, table, context);
  if (limits.empty()) {
    return rows;
  }
  try {
    return apply(limits, std::move(rows), name, environment);
  } catch (const Error& error) {
    throw error.within(fmt::format("A row policy or a mask on {}", textOf(securable(name))));
  }
}

}  // namespace tarn::planner

namespace tarn {

void checkRowPolicy(const RowPolicyRecord& policy, const PlanningContext& context) {
  const auto& [catalog, database, table] = policy.table;
  planner::Workspace workspace(context.settings, context.cancellation);
  const Authorizer access = context.access.unchecked();
  const PlanningContext own = context.with(access);
  const planner::Environment environment{.context = own, .workspace = workspace};
  const planner::NamedRows rows = planner::analyzeFrom(
      {.node = ast::NamedTable{.name = {catalog, database, table}}}, environment);
  planner::Guard(rows, environment).filter({&policy, 1});
}

}  // namespace tarn
