#include "server/listener.h"

#include <algorithm>
#include <list>
#include <optional>
#include <thread>
#include <unordered_map>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_future.hpp>

#include "base/log.h"
#include "server/tcp_socket.h"

namespace tarn {
namespace {

using asio::ip::tcp;

/// How soon a dropped connection or a timeout is noticed, and a failed accept is tried again.
constexpr auto kWatchInterval = std::chrono::milliseconds(100);
/// A client that is logging in needs less than this, so one who has had it may be displaced.
constexpr auto kStrangersGrace = std::chrono::seconds(1);

std::optional<asio::ip::address> addressOf(const std::string& host) {
  std::error_code error;
  const asio::ip::address address =
      host == "localhost" ? asio::ip::address_v4::loopback() : asio::ip::make_address(host, error);
  return error ? std::nullopt : std::optional(address);
}

/// A socket of IPv6 also takes clients of IPv4, and calls them ::ffff:a.b.c.d.
asio::ip::address unmapped(const asio::ip::address& address) {
  return address.is_v6() && address.to_v6().is_v4_mapped()
             ? asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6())
             : address;
}

tcp::endpoint endpointOf(const ListenerOptions& options) {
  const std::optional<asio::ip::address> address = addressOf(options.host);
  if (!address) {
    throwUser(ErrorCode::WrongArguments,
              "Cannot listen on '{}': it is not an IP address, such as 127.0.0.1 or 0.0.0.0",
              options.host);
  }
  return {*address, options.port};
}

std::unique_ptr<TcpSocket> adopt(tcp::socket socket, const TlsContext* tls) {
  socket.set_option(tcp::no_delay(true));
  socket.set_option(tcp::socket::keep_alive(true));
  const tcp::endpoint client = socket.remote_endpoint();
  std::string address = unmapped(client.address()).to_string();
  return std::make_unique<TcpSocket>(socket.release(), std::move(address), client.port(), tls);
}

std::string describe(const tcp::endpoint& endpoint) {
  const std::string address = endpoint.address().to_string();
  return fmt::format("{}:{}", endpoint.address().is_v6() ? "[" + address + "]" : address,
                     endpoint.port());
}

tcp::acceptor listen(asio::io_context& io, const tcp::endpoint& endpoint) {
  try {
    return {io, endpoint};
  } catch (const std::system_error& error) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot listen on {}: {}",
               describe(endpoint), error.code().message());
  }
}

}  // namespace

bool isLoopback(const std::string& host) {
  const std::optional<asio::ip::address> address = addressOf(host);
  return address && unmapped(*address).is_loopback();
}

bool isWildcard(const std::string& host) {
  const std::optional<asio::ip::address> address = addressOf(host);
  return address && address->is_unspecified();
}

Error tlsRequiredError() {
  return {ErrorKind::User, ErrorCode::TlsRequired, "This server takes only connections by TLS"};
}

/// Only the accepting thread touches it, until the destructor has joined that thread.
class Listener::Impl {
 public:
  Impl(const ListenerOptions& options, Protocol& protocol)
      : protocol_(protocol),
        options_(options),
        acceptor_(listen(io_, endpointOf(options))),
        endpoint_(acceptor_.local_endpoint()) {}

  ~Impl() {
    io_.stop();
    thread_ = {};
    for (Client& client : clients_) {
      client.conversation->abort();
    }
  }

  const tcp::endpoint& endpoint() const { return endpoint_; }

  void open() {
    accept();
    awaitWakeups();
    watch();
    thread_ = std::jthread([this] { io_.run(); });
  }

  void drain() {
    onThread([this] {
      acceptor_.close();
      for (Client& client : clients_) {
        client.socket->hangUpWhenIdle();
      }
    });
  }

  bool hasClients() {
    bool hasAny = false;
    onThread([&] { hasAny = !clients_.empty(); });
    return hasAny;
  }

 private:
  struct Client {
    std::unique_ptr<TcpSocket> socket;
    std::unique_ptr<Conversation> conversation;
    /// It has lost its place, and is about to end.
    bool isDisplaced = false;
    /// None during a pause.
    std::jthread thread;
  };
  using Clients = std::list<Client>;

  /// Waits while the accepting thread runs `action`.
  void onThread(const std::function<void()>& action) {
    asio::post(io_, asio::use_future(action)).get();
  }

  void accept() {
    acceptor_.async_accept([this](std::error_code error, tcp::socket socket) {
      if (!acceptor_.is_open()) {
        return;
      }
      if (error) {
        // Most likely the process is out of descriptors, and to try again at once would spin.
        logError(fmt::format("Cannot accept a connection: {}", error.message()));
        retry_.expires_after(kWatchInterval);
        retry_.async_wait([this](std::error_code /*error*/) { accept(); });
        return;
      }
      try {
        admit(adopt(std::move(socket), options_.tls));
      } catch (...) {
        logError(fmt::format("Cannot serve a connection: {}", Error::current().what()));
      }
      accept();
    });
  }

  bool findPlace() {
    if (clients_.size() - displaced_ < options_.maxConnections) {
      return true;
    }
    const auto stranger = std::ranges::find_if(clients_, [](const Client& client) {
      return !client.isDisplaced && client.socket->isIdleStrangerOf(kStrangersGrace);
    });
    if (stranger == clients_.end()) {
      return false;
    }
    stranger->conversation->abort();
    stranger->isDisplaced = true;
    ++displaced_;
    return true;
  }

  void admit(std::unique_ptr<TcpSocket> socket) {
    if (!findPlace()) {
      protocol_.refuse(
          *socket, {ErrorKind::Resource, ErrorCode::TooManyConnections,
                    fmt::format("Too many connections: the limit is {}", options_.maxConnections)});
      return;
    }
    // It joins the list only once its thread has started.
    Clients newcomer(1);
    const auto client = newcomer.begin();
    client->socket = std::move(socket);
    client->conversation = protocol_.begin(*client->socket);
    client->thread = std::jthread([this, client] { serve(client, /*isNew=*/true); });
    clients_.splice(clients_.end(), newcomer);
  }

  /// Whether the conversation may begin.
  bool settleTls(TcpSocket& socket) {
    if (!options_.startsTls || socket.tlsUse() == TlsUse::None) {
      return true;
    }
    if (socket.opensWithTls()) {
      socket.startTls();
    } else if (socket.tlsUse() == TlsUse::Required) {
      protocol_.refuse(socket, tlsRequiredError());
      socket.linger();
      return false;
    }
    return true;
  }

  /// Runs on the client's thread.
  void serve(Clients::iterator client, bool isNew) {
    try {
      if (!isNew || settleTls(*client->socket)) {
        client->conversation->run();
      }
    } catch (const Disconnected&) {
      // An ordinary way for a conversation to end.
    } catch (...) {
      logError(fmt::format("A connection failed: {}", Error::current().what()));
    }
    asio::post(io_, [this, client] {
      client->thread.join();
      const std::optional<Wakeup> when = client->socket->takePause();
      when ? pause(client, *when) : remove(client);
    });
  }

  void pause(Clients::iterator client, Wakeup when) {
    keepIfAble(client, [&] {
      wakeups_.add(client->socket->descriptor(), when);
      paused_[client->socket->descriptor()] = client;
    });
  }

  void awaitWakeups() {
    wakeupSignal_.async_wait(asio::posix::descriptor_base::wait_read, [this](std::error_code) {
      while (const std::optional<int> socket = wakeups_.takeNext()) {
        const Clients::iterator client = paused_.extract(*socket).mapped();
        keepIfAble(client, [&] {
          client->thread = std::jthread([this, client] { serve(client, /*isNew=*/false); });
        });
      }
      awaitWakeups();
    });
  }

  /// `step` may fail for want of memory or threads.
  void keepIfAble(Clients::iterator client, const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      logError(fmt::format("Cannot go on serving a connection: {}", Error::current().what()));
      client->conversation->abort();
      remove(client);
    }
  }

  void remove(Clients::iterator client) {
    displaced_ -= client->isDisplaced ? 1 : 0;
    clients_.erase(client);
  }

  void watch() {
    watch_.expires_after(kWatchInterval);
    watch_.async_wait([this](std::error_code /*error*/) {
      for (Client& client : clients_) {
        const TcpSocket& socket = *client.socket;
        if (socket.isOverdue() || (client.thread.joinable() && socket.isClosed()) ||
            (options_.demandsLogin && socket.isIdleStrangerOf(kLoginTime))) {
          client.conversation->abort();
        }
      }
      watch();
    });
  }

  Protocol& protocol_;
  const ListenerOptions options_;
  asio::io_context io_;
  tcp::acceptor acceptor_;
  const tcp::endpoint endpoint_;
  asio::steady_timer retry_{io_};
  asio::steady_timer watch_{io_};
  Wakeups wakeups_;
  asio::posix::stream_descriptor wakeupSignal_{io_, wakeups_.makeSignal()};
  /// In the order in which they came.
  Clients clients_;
  /// By their sockets.
  std::unordered_map<int, Clients::iterator> paused_;
  size_t displaced_ = 0;
  std::jthread thread_;
};

Listener::Listener(const ListenerOptions& options, Protocol& protocol)
    : impl_(std::make_unique<Impl>(options, protocol)) {}

Listener::~Listener() = default;

std::string Listener::endpoint() const {
  return describe(impl_->endpoint());
}

uint16_t Listener::port() const {
  return impl_->endpoint().port();
}

void Listener::open() {
  impl_->open();
}

void Listener::drain() {
  impl_->drain();
}

bool Listener::hasClients() const {
  return impl_->hasClients();
}

}  // namespace tarn
