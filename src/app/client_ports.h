// A frontend's listeners.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "app/command_line.h"
#include "server/flight/flight_protocol.h"
#include "server/http/http_protocol.h"
#include "server/listener.h"
#include "server/mysql/mysql_protocol.h"
#include "server/tls.h"
#include "session/engine.h"

namespace tarn {

/// The ports are bound at once, and serve from open() on. `engine` must outlive them.
class ClientPorts {
 public:
  /// Gives root its first password if the flags say so. Throws, before it binds anything, if other
  /// machines could connect while root has none.
  ClientPorts(const ServeCommand& command, Engine& engine);

  /// Where clients find them.
  ServerRole role() const;

  void open();
  /// Takes no more clients or jobs, and hangs up on each client once it has its answer.
  void drain();
  /// Whether nothing that a client asked for is still running.
  bool isIdle() const;

 private:
  Engine& engine_;
  const std::string host_;
  const std::optional<TlsContext> tls_;
  MysqlProtocol mysqlProtocol_;
  HttpProtocol httpProtocol_;
  FlightProtocol flightProtocol_;
  std::unique_ptr<Listener> mysql_;
  /// These two are null if they were not asked for and their usual port is taken, as it is for a
  /// machine's second server.
  std::unique_ptr<Listener> http_;
  std::unique_ptr<Listener> flight_;
};

}  // namespace tarn
