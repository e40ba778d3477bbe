// KILL.
#include "access/authorizer.h"
#include "base/error.h"
#include "session/session.h"
#include "session/statements/statements.h"

namespace tarn {

Result run(const ast::Kill& statement, StatementContext& context) {
  const auto stop = [&](Session& session) {
    if (!context.access().oversees(session.account())) {
      throwUser(ErrorCode::KillDenied, "You are not owner of thread {}", statement.connection);
    }
    statement.queryOnly ? session.interrupt() : session.kill();
  };
  if (!context.engine().sessions().visit(statement.connection, stop)) {
    throwUser(ErrorCode::UnknownConnection, "Unknown connection id: {}", statement.connection);
  }
  return {};
}

}  // namespace tarn
