// BEGIN, COMMIT, ROLLBACK and KILL.
#include "session/session.h"
#include "session/statements/statements.h"

namespace tarn {

/// No statement writes to a table, and as in MySQL a change to a catalog commits at once. So a
/// transaction is always empty, and there is nothing to commit or to undo.
Result run(const ast::Transaction& /*statement*/, StatementContext& /*context*/) {
  return {};
}

Result run(const ast::Kill& statement, StatementContext& context) {
  const auto stop = statement.queryOnly ? &Session::interrupt : &Session::kill;
  if (!context.engine().sessions().visit(statement.connection, stop)) {
    throwUser(ErrorCode::UnknownConnection, "Unknown connection id: {}", statement.connection);
  }
  return {};
}

}  // namespace tarn
