#include "server/flight/clients.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/sleep.h"
#include "server/basic_login.h"
#include "server/flight/client_session.h"
#include "server/listener.h"
#include "session/access/access_control.h"
#include "session/engine.h"

namespace tarn::flight_sql {
namespace {

/// How soon a cancelled call, a stalled client or an idle session is noticed.
constexpr auto kWatchInterval = std::chrono::milliseconds(100);
/// A node that drains waits so long for a client's next call, which may fetch a result.
constexpr auto kDrainGrace = std::chrono::seconds(1);

/// Asio gives a zone by its name, and gRPC by its number.
std::string withoutZone(const std::string& address) {
  return address.substr(0, address.find('%'));
}

}  // namespace

void Clients::Connection::hangUp() const {
  if (socket != nullptr) {
    socket->hangUp();
  }
}

Clients::Presence::Presence(Clients& clients, ClientSocket& socket, bool isEncrypted)
    : clients_(clients) {
  const std::scoped_lock lock(clients_.mutex_);
  if (!clients_.watcher_.joinable()) {
    clients_.watcher_ = std::jthread(std::bind_front(&Clients::keepWatch, &clients_));
  }
  entry_ = clients_.connections_.emplace(
      Peer(withoutZone(socket.clientAddress()), socket.clientPort()),
      std::make_shared<Connection>(Connection{
          .socket = &socket, .address = socket.clientAddress(), .isEncrypted = isEncrypted}));
}

Clients::Presence::~Presence() {
  bool hasLoggedIn = false;
  {
    const std::scoped_lock lock(clients_.mutex_);
    hasLoggedIn = entry_->second->calledAt != Clock::time_point();
    entry_->second->socket = nullptr;
    clients_.connections_.erase(entry_);
  }
  if (hasLoggedIn) {
    // The user may be about to connect again, and to need the seat.
    clients_.watchSessions();
  }
}

std::unique_ptr<Call> Clients::admit(Request request) {
  const std::shared_ptr<Connection> connection = connectionOf(request);
  if (request.beginsWork && isDraining_) {
    throwError(ErrorKind::External, ErrorCode::ServerStopping, "This node is stopping");
  }
  const std::optional<std::string_view> token = credentialsIn(request.authorization, "Bearer");
  const std::shared_ptr<ClientSession> session =
      token ? sessionOf(*token) : logIn(request, *connection);
  if (!session) {
    throwUser(ErrorCode::AccessDenied,
              "The token is not that of a session of this server: it was closed or killed, or was "
              "idle for longer than wait_timeout. Log in again");
  }
  session->attend(connection);
  return std::make_unique<Call>(*this, connection, session, std::move(request.isCancelled));
}

void Clients::logOut(const Call& call) {
  call.session().cancelAll();
  const std::scoped_lock lock(mutex_);
  sessions_.erase(call.session().token());
}

std::shared_ptr<Clients::Connection> Clients::connectionOf(const Request& request) {
  const std::scoped_lock lock(mutex_);
  const auto found = connections_.find({withoutZone(request.address), request.port});
  if (found == connections_.end()) {
    throwUser(ErrorCode::Cancelled, "The connection has ended");
  }
  const Connection& connection = *found->second;
  if (!connection.isEncrypted && connection.socket->tlsUse() == TlsUse::Required) {
    throw tlsRequiredError();
  }
  return found->second;
}

std::shared_ptr<ClientSession> Clients::sessionOf(std::string_view token) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(token);
  return found == sessions_.end() || found->second->isKilled() ? nullptr : found->second;
}

std::shared_ptr<ClientSession> Clients::logIn(const Request& request, Connection& connection) {
  const std::optional<Identity> identity =
      logInByBasic(request.authorization, connection.address, engine_.access().authenticator());
  if (!identity) {
    throwUser(ErrorCode::AccessDenied, "Log in with a user's name and password, such as root's");
  }
  std::unique_lock lock(mutex_);
  if (const auto earlier = sessions_.find(connection.token);
      !request.isHandshake && earlier != sessions_.end() && !earlier->second->isKilled() &&
      earlier->second->account() == identity->account) {
    return earlier->second;
  }
  lock.unlock();

  auto session = std::make_shared<ClientSession>(engine_, *identity);
  std::shared_ptr<ClientSession> displaced;
  const std::scoped_lock again(mutex_);
  displaced = makeRoom();
  connection.token = session->token();
  sessions_.emplace(session->token(), session);
  return session;
}

std::shared_ptr<ClientSession> Clients::makeRoom() {
  if (sessions_.size() < maxSessions_) {
    return nullptr;
  }
  const auto oldest = std::ranges::min_element(
      sessions_, {}, [](const auto& entry) { return entry.second->awaySince(); });
  if (oldest->second->awaySince() == Clock::time_point::max()) {
    throwError(ErrorKind::Resource, ErrorCode::TooManyConnections,
               "Too many sessions: the limit is {}", maxSessions_);
  }
  return std::move(sessions_.extract(oldest).mapped());
}

void Clients::keepWatch(const std::stop_token& stop) {
  while (sleepUnlessStopped(stop, kWatchInterval)) {
    watchCalls();
    watchSessions();
  }
}

void Clients::watchCalls() {
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  for (const Call* call : calls_) {
    if (now > call->deadline_.load() || call->session().isKilled()) {
      call->connection_->hangUp();
    }
    if (call->isCancelled_()) {
      call->session().interrupt(*call);
    }
  }
  for (const auto& connection : std::views::values(connections_)) {
    if (isDraining_ && connection->calls == 0 && now > connection->calledAt + kDrainGrace) {
      connection->hangUp();
    }
  }
}

void Clients::watchSessions() {
  std::unique_lock lock(mutex_);
  const auto sessions = std::ranges::to<std::vector>(std::views::values(sessions_));
  lock.unlock();
  for (const std::shared_ptr<ClientSession>& session : sessions) {
    if (!session->tidyUp()) {
      const std::scoped_lock again(mutex_);
      sessions_.erase(session->token());
    }
  }
}

Call::Call(Clients& clients, std::shared_ptr<Clients::Connection> connection,
           std::shared_ptr<ClientSession> session, std::function<bool()> isCancelled)
    : clients_(clients),
      connection_(std::move(connection)),
      session_(std::move(session)),
      isCancelled_(std::move(isCancelled)) {
  const std::scoped_lock lock(clients_.mutex_);
  if (connection_->socket != nullptr && connection_->calledAt == Clients::Clock::time_point()) {
    connection_->socket->noteLogin();
    // The listener cannot tell when gRPC is idle, so draining is left to watchCalls().
    connection_->socket->setBusy(true);
  }
  clients_.calls_.insert(this);
  connection_->calledAt = Clients::Clock::now();
  ++connection_->calls;
}

Call::~Call() {
  session_->noteUse();
  const std::scoped_lock lock(clients_.mutex_);
  clients_.calls_.erase(this);
  connection_->calledAt = Clients::Clock::now();
  --connection_->calls;
}

void Call::throwIfCancelled() const {
  if (isCancelled_()) {
    throwUser(ErrorCode::Cancelled, "The client cancelled the call");
  }
}

}  // namespace tarn::flight_sql
