// KILL.
#include "session/session.h"
#include "session/statements/statements.h"

namespace tarn {

Result run(const ast::Kill& statement, StatementContext& context) {
  const auto stop = statement.queryOnly ? &Session::interrupt : &Session::kill;
  if (!context.engine().sessions().visit(statement.connection, stop)) {
    throwUser(ErrorCode::UnknownConnection, "Unknown connection id: {}", statement.connection);
  }
  return {};
}

}  // namespace tarn
