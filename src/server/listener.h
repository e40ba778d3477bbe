// Accepting TCP clients, for any protocol.
//
// A client that is being served has a thread of its own, which is mostly blocked on the socket or
// on a query's next batch; the executor's workers do the computing. A slow reader so holds back its
// own query and nothing else. A client that is idle has none, as a thread's stack and its share of
// the heap would cost it half a megabyte. One more thread accepts clients, gives threads to those
// that speak again, and watches for those that hung up or timed out.
//
// A port has a fixed number of places. When all are taken, a newcomer gets that of the client who
// has gone longest without logging in, so strangers cannot keep users out.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/error.h"
#include "server/client_socket.h"

namespace tarn {

class TlsContext;

/// One client's exchange with a server.
class Conversation {
 public:
  virtual ~Conversation() = default;

  /// Talks until the client leaves, or until its socket calls for a pause. After a pause it is
  /// called again, on a new thread.
  virtual void run() = 0;
  /// Called from another thread, perhaps many times: stops all work and makes run() return soon.
  virtual void abort() = 0;
};

/// Called on the accepting thread, so it must not wait for a client.
class Protocol {
 public:
  virtual ~Protocol() = default;

  /// `socket` outlives the result.
  virtual std::unique_ptr<Conversation> begin(ClientSocket& socket) = 0;
  /// Tells a client, in one short write, why it will not be served.
  virtual void refuse(ClientSocket& socket, const Error& reason) = 0;
};

/// Whether `host` is an address on loopback, or "localhost".
bool isLoopback(const std::string& host);
/// Whether it stands for all of the machine's addresses, as "0.0.0.0" does.
bool isWildcard(const std::string& host);

/// What a client gets that comes without TLS where that is required.
Error tlsRequiredError();

struct ListenerOptions {
  /// An IP address, or "localhost".
  std::string host = "127.0.0.1";
  /// Zero takes any free port.
  uint16_t port = 0;
  size_t maxConnections = 1024;
  /// Null, or it must outlive the listener.
  const TlsContext* tls = nullptr;
  /// The protocol knows nothing of TLS, which begins with the first byte or never, as in HTTPS.
  bool startsTls = false;
  /// A client is hung up on unless it logs in within kLoginTime.
  bool demandsLogin = false;
};

/// The destructor aborts every conversation and waits for its end.
class Listener {
 public:
  /// `protocol` must outlive it. Throws if it cannot listen.
  Listener(const ListenerOptions& options, Protocol& protocol);
  ~Listener();

  /// The address and the port that it is bound to.
  std::string endpoint() const;
  uint16_t port() const;

  /// Once. Until then, clients wait.
  void open();
  /// These two require open(). The first gives up the port, and hangs up on each client once the
  /// request at hand is answered.
  void drain();
  bool hasClients() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tarn
