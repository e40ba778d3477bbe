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
