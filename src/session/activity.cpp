#include "session/activity.h"

#include "access/authorizer.h"
#include "session/session.h"
#include "session/statement_context.h"

namespace tarn {

std::vector<ConnectionActivity> connectionsSeenBy(StatementContext& context) {
  std::vector<ConnectionActivity> connections;
  context.engine().sessions().visitAll(
      [&](Session& session) { connections.push_back(session.activity()); });
  std::erase_if(connections, [&](const ConnectionActivity& connection) {
    return connection.account == 0 || !context.access().oversees(connection.account);
  });
  return connections;
}

}  // namespace tarn
