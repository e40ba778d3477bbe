// SET. As in MySQL, all values are worked out first, and either all are assigned or none.
#include <utility>

#include "session/statements/statements.h"

namespace tarn {
namespace {

Variable::Warning assign(const ast::Assignment& assignment, Variables& variables,
                         StatementContext& context) {
  const Variable& variable = findVariable(assignment.variable);
  if (!variable.set) {
    throwUser(ErrorCode::ReadOnlyVariable, "Variable '{}' is read-only", assignment.variable);
  }
  const Value value = assignment.value ? evaluateStandalone(*assignment.value, context.planning())
                                       : variable.get(context.engine().defaults());
  try {
    return variable.set(variables, value);
  } catch (const Error& error) {
    throw error.within(
        fmt::format("Variable '{}' cannot be set to '{}'", assignment.variable, value.toString()));
  }
}

}  // namespace

Result run(const ast::Set& statement, StatementContext& context) {
  Variables changed = context.state().variables;
  for (const ast::Assignment& assignment : statement.assignments) {
    if (Variable::Warning warning = assign(assignment, changed, context)) {
      context.state().diagnostics.push_back(
          {.code = ErrorCode::NotSupported, .message = std::move(*warning)});
    }
  }
  context.state().variables = std::move(changed);
  return {};
}

}  // namespace tarn
