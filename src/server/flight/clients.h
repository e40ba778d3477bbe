// The connections, calls and logins of the Flight port.
//
// A login is known by its bearer token, and not by its connection: gRPC's clients close connections
// that are idle and open others, and may hand a token and a ticket to another process.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "access/identity.h"
#include "base/error.h"
#include "server/client_socket.h"

namespace tarn {
class Engine;
}  // namespace tarn

namespace tarn::flight_sql {

class Call;
class ClientSession;

/// Thread-safe. It must outlive its presences and its calls, and `engine` must outlive it.
class Clients {
  struct Connection;
  /// A client's address, without any zone of IPv6, and its port.
  using Peer = std::pair<std::string, uint16_t>;
  using Connections = std::multimap<Peer, std::shared_ptr<Connection>>;

 public:
  /// While it lives, calls are taken from that socket.
  class Presence {
   public:
    Presence(Clients& clients, ClientSocket& socket, bool isEncrypted);
    Presence(const Presence&) = delete;
    Presence& operator=(const Presence&) = delete;
    ~Presence();

   private:
    Clients& clients_;
    Connections::iterator entry_;
  };

  /// What is known of a call as it begins.
  struct Request {
    std::string address;
    uint16_t port = 0;
    std::string_view authorization;
    /// A password then always opens a new session, and else continues that of its connection.
    bool isHandshake = false;
    /// As opposed to fetching, cancelling or closing what was begun before.
    bool beginsWork = false;
    /// Whether the client has given the call up. For any thread.
    std::function<bool()> isCancelled;
  };

  Clients(Engine& engine, size_t maxSessions) : engine_(engine), maxSessions_(maxSessions) {}

  size_t maxSessions() const { return maxSessions_; }

  /// Throws unless the request shows a password or a token that is good.
  std::unique_ptr<Call> admit(Request request);
  /// Its token is no longer good, and its work is cancelled.
  void logOut(const Call& call);
  void drain() { isDraining_ = true; }

 private:
  friend class Call;
  using Clock = std::chrono::steady_clock;
  using Sessions = std::map<std::string, std::shared_ptr<ClientSession>, std::less<>>;

  /// The members that change are guarded by `mutex_`.
  struct Connection {
    /// Null once it has ended.
    ClientSocket* socket;
    const std::string address;
    const bool isEncrypted;
    /// Of the session that a password last opened on it.
    std::string token;
    size_t calls = 0;
    /// When its last call began or ended. Zero until it has logged in.
    Clock::time_point calledAt;

    void hangUp() const;
  };

  std::shared_ptr<Connection> connectionOf(const Request& request);
  /// Null if there is none.
  std::shared_ptr<ClientSession> sessionOf(std::string_view token);
  std::shared_ptr<ClientSession> logIn(const Request& request, Connection& connection);
  /// Requires the lock. Returns the session that had to make room, if any.
  std::shared_ptr<ClientSession> makeRoom();

  void keepWatch(const std::stop_token& stop);
  void watchCalls();
  void watchSessions();

  Engine& engine_;
  const size_t maxSessions_;
  std::atomic<bool> isDraining_ = false;

  /// A session may wait for its query as it ends, so none is let go while this is held.
  std::mutex mutex_;
  Connections connections_;
  Sessions sessions_;
  std::set<Call*> calls_;
  /// It starts with the first connection.
  std::jthread watcher_;
};

/// One call of a client that has logged in, for as long as it runs. Used by that call's thread.
class Call {
 public:
  Call(Clients& clients, std::shared_ptr<Clients::Connection> connection,
       std::shared_ptr<ClientSession> session, std::function<bool()> isCancelled);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  ClientSession& session() const { return *session_; }
  /// If the client has given the call up.
  void throwIfCancelled() const;

  /// For a read or a write that gRPC is about to block in: the client is hung up on unless
  /// stopWaiting() is called in time.
  void awaitClient(std::chrono::seconds patience) { deadline_ = Clients::Clock::now() + patience; }
  void stopWaiting() { deadline_ = Clients::Clock::time_point::max(); }

 private:
  friend class Clients;

  Clients& clients_;
  const std::shared_ptr<Clients::Connection> connection_;
  const std::shared_ptr<ClientSession> session_;
  const std::function<bool()> isCancelled_;
  std::atomic<Clients::Clock::time_point> deadline_ = Clients::Clock::time_point::max();
};

}  // namespace tarn::flight_sql
