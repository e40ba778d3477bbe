// Arrow Flight SQL.
//
//   flight_protocol   takes connections from the listener, and hands them to gRPC
//   grpc_server       sets gRPC up, and admits each call or refuses it
//   clients           knows all connections, calls and logins, and ends those that are overdue
//   sql_service       answers the calls, in Arrow's terms
//   client_session    one login's statements and results, in Tarn's terms
//
// gRPC does not listen by itself, since it cannot tell whose connection has logged in, nor hang up
// on one. It is started for the first client, so a server without any pays nothing for it.
#pragma once

#include <memory>
#include <mutex>

#include "server/listener.h"

namespace tarn {

class Engine;
struct TlsOptions;

namespace flight_sql {
class Clients;
class GrpcServer;
}  // namespace flight_sql

class FlightProtocol final : public Protocol {
 public:
  /// `engine` must outlive it, and so must `tls` unless that is null.
  FlightProtocol(Engine& engine, const TlsOptions* tls, size_t maxSessions);
  /// Cancels the statements that still run, and waits for them.
  ~FlightProtocol() override;

  std::unique_ptr<Conversation> begin(ClientSocket& socket) override;
  void refuse(ClientSocket& socket, const Error& reason) override;

  /// Refuses new statements, and hangs up on each client once it has fetched its result.
  void drain();

 private:
  class Handover;

  flight_sql::GrpcServer& server();

  const TlsOptions* const tls_;
  const std::unique_ptr<flight_sql::Clients> clients_;
  std::mutex mutex_;
  std::unique_ptr<flight_sql::GrpcServer> server_;
};

}  // namespace tarn
