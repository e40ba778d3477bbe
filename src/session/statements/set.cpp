// SET. As in MySQL, all values are worked out first, and either all are assigned or none.
#include <utility>

#include "session/statements/statements.h"

namespace tarn {
namespace {

Variable::Warning assign(const ast::Assignment& assignment, Variables& variables,
                         StatementContext& context) {
  const Value value = assignment.value
                          ? evaluateStandalone(*assignment.value, context.planning())
                          : findVariable(assignment.variable).get(context.engine().defaults());
  return assignVariable(variables, assignment.variable, value);
}

/// By a query, since it may hold subqueries.
Value valueOf(const ast::ExprPtr& expr, StatementContext& context) {
  const ast::Query query{.body = ast::Select{.items = {ast::SelectExpr{.expr = expr}}}, .limit = 1};
  Result result = run(ast::QueryStatement{std::make_shared<const ast::Query>(query)}, context);
  return result.next().value().columns.front()->valueAt(0);
}

}  // namespace

Result run(const ast::Set& statement, StatementContext& context) {
  Variables changed = context.state().variables;
  std::map<std::string, Value> users;
  for (const ast::Assignment& assignment : statement.assignments) {
    if (assignment.isUsers) {
      users[assignment.variable] = valueOf(assignment.value, context);
    } else if (Variable::Warning warning = assign(assignment, changed, context)) {
      context.state().diagnostics.push_back(
          {.code = ErrorCode::NotSupported, .message = std::move(*warning)});
    }
  }
  context.state().variables = std::move(changed);
  for (auto& [name, value] : users) {
    context.state().userVariables[name] = std::move(value);
  }
  return {};
}

}  // namespace tarn
