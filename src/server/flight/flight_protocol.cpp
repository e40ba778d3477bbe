#include "server/flight/flight_protocol.h"

#include <optional>
#include <string>

#include "server/flight/clients.h"
#include "server/flight/grpc_server.h"

namespace tarn {
namespace {

/// A frame of HTTP/2 that concerns the whole connection, with under 256 bytes.
///
///   | size (3) | type (1) | flags (1) | stream (4) | payload |
std::string frame(char type, std::string_view payload) {
  return std::string{0, 0, static_cast<char>(payload.size()), type, 0, 0, 0, 0, 0}.append(payload);
}

}  // namespace

/// It pauses from the handover until the connection's end. The calls run on gRPC's threads.
class FlightProtocol::Handover final : public Conversation {
 public:
  Handover(FlightProtocol& protocol, ClientSocket& socket) : protocol_(protocol), socket_(socket) {}

  void run() override {
    if (!presence_) {
      const bool isEncrypted = socket_.opensWithTls();
      flight_sql::GrpcServer& server = protocol_.server();
      presence_.emplace(*protocol_.clients_, socket_, isEncrypted);
      server.adopt(socket_.lend(), isEncrypted);
    }
    if (socket_.hasEnded()) {
      socket_.hangUp();
      presence_.reset();
    }
  }

  void abort() override { socket_.hangUp(); }

 private:
  FlightProtocol& protocol_;
  ClientSocket& socket_;
  std::optional<flight_sql::Clients::Presence> presence_;
};

FlightProtocol::FlightProtocol(Engine& engine, const TlsOptions* tls, size_t maxSessions)
    : tls_(tls), clients_(std::make_unique<flight_sql::Clients>(engine, maxSessions)) {}

FlightProtocol::~FlightProtocol() = default;

std::unique_ptr<Conversation> FlightProtocol::begin(ClientSocket& socket) {
  return std::make_unique<Handover>(*this, socket);
}

void FlightProtocol::refuse(ClientSocket& socket, const Error& reason) {
  constexpr char kSettings = 4;
  constexpr char kGoAway = 7;
  constexpr char kRefusedStream = 7;
  const std::string noStreamServed{0, 0, 0, 0, 0, 0, 0, kRefusedStream};
  socket.write(frame(kSettings, "") + frame(kGoAway, noStreamServed + reason.what()), kLoginTime);
}

void FlightProtocol::drain() {
  clients_->drain();
}

flight_sql::GrpcServer& FlightProtocol::server() {
  const std::scoped_lock lock(mutex_);
  if (!server_) {
    server_ = flight_sql::GrpcServer::start(*clients_, tls_);
  }
  return *server_;
}

}  // namespace tarn
