#include "server/listener.h"

#include <atomic>
#include <list>
#include <thread>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/post.hpp>
#include <asio/read.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_future.hpp>
#include <asio/write.hpp>
#include <poll.h>
#include <sys/socket.h>

#include "base/log.h"

namespace tarn {
namespace {

using asio::ip::tcp;
using Clock = std::chrono::steady_clock;

/// How soon a dropped connection or a timeout is noticed, and a failed accept is tried again.
constexpr auto kWatchInterval = std::chrono::milliseconds(100);

class TcpSocket final : public ClientSocket {
 public:
  explicit TcpSocket(tcp::socket socket)
      : socket_(std::move(socket)),
        descriptor_(socket_.native_handle()),
        clientAddress_(socket_.remote_endpoint().address().to_string()) {
    socket_.set_option(tcp::no_delay(true));
    socket_.set_option(tcp::socket::keep_alive(true));
  }

  void read(std::span<char> bytes, std::chrono::seconds patience) override {
    within(patience, [&](std::error_code& error) {
      asio::read(socket_, asio::buffer(bytes.data(), bytes.size()), error);
    });
  }

  size_t readSome(std::span<char> bytes, std::chrono::seconds patience) override {
    size_t count = 0;
    within(patience, [&](std::error_code& error) {
      count = socket_.read_some(asio::buffer(bytes.data(), bytes.size()), error);
    });
    return count;
  }

  void write(std::string_view bytes, std::chrono::seconds patience) override {
    within(patience,
           [&](std::error_code& error) { asio::write(socket_, asio::buffer(bytes), error); });
  }

  void setBusy(bool isBusy) override {
    isBusy_ = isBusy;
    if (isDraining_) {
      throw Disconnected();
    }
  }

  /// For any thread. Either it sees that the client is busy, or setBusy() sees that it was called.
  void hangUpWhenIdle() {
    isDraining_ = true;
    if (!isBusy_) {
      hangUp();
    }
  }

  // An Asio socket serves one thread, so other threads go by its descriptor.
  void hangUp() override { ::shutdown(descriptor_, SHUT_RDWR); }

  std::string clientAddress() const override { return clientAddress_; }
  bool isEncrypted() const override { return false; }

  /// Whether the client has closed its end, or a read or write is overdue. For any thread.
  bool isAbandoned() const {
    pollfd watched{.fd = descriptor_, .events = POLLRDHUP};
    return Clock::now() > deadline_.load() || ::poll(&watched, 1, 0) > 0;
  }

 private:
  template <typename Operation>
  void within(std::chrono::seconds patience, Operation operation) {
    std::error_code error;
    deadline_ = Clock::now() + patience;
    operation(error);
    deadline_ = Clock::time_point::max();
    if (error) {
      throw Disconnected();
    }
  }

  tcp::socket socket_;
  const int descriptor_;
  const std::string clientAddress_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<bool> isBusy_ = false;
  std::atomic<bool> isDraining_ = false;
};

/// What is no address comes back as the unspecified one.
asio::ip::address addressOf(const std::string& host) {
  std::error_code ignored;
  return host == "localhost" ? asio::ip::address_v4::loopback()
                             : asio::ip::make_address(host, ignored);
}

tcp::endpoint loopbackEndpoint(const ListenerOptions& options) {
  if (!isLoopback(options.host)) {
    throwUser(ErrorCode::AccessDenied,
              "Cannot listen on '{}': the user root has no password, so Tarn listens only on a "
              "loopback address, such as 127.0.0.1 or ::1",
              options.host);
  }
  return {addressOf(options.host), options.port};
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
  return addressOf(host).is_loopback();
}

/// Only the accepting thread touches it, until the destructor has joined that thread.
class Listener::Impl {
 public:
  Impl(const ListenerOptions& options, Protocol& protocol)
      : protocol_(protocol),
        maxConnections_(options.maxConnections),
        acceptor_(listen(io_, loopbackEndpoint(options))),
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
        admit(std::make_unique<TcpSocket>(std::move(socket)));
      } catch (...) {
        logError(fmt::format("Cannot serve a connection: {}", Error::current().what()));
      }
      accept();
    });
  }

  void admit(std::unique_ptr<TcpSocket> socket) {
    if (clients_.size() >= maxConnections_) {
      protocol_.refuse(*socket,
                       {ErrorKind::Resource, ErrorCode::TooManyConnections,
                        fmt::format("Too many connections: the limit is {}", maxConnections_)});
      return;
    }
    // It joins the list only once its thread has started.
    Clients newcomer(1);
    const auto client = newcomer.begin();
    client->socket = std::move(socket);
    client->conversation = protocol_.begin(*client->socket);
    client->thread = std::jthread([this, client] { serve(client); });
    clients_.splice(clients_.end(), newcomer);
  }

  /// Runs on the client's thread.
  void serve(Clients::iterator client) {
    try {
      client->conversation->run();
    } catch (const Disconnected&) {
      // An ordinary way for a conversation to end.
    } catch (...) {
      logError(fmt::format("A connection failed: {}", Error::current().what()));
    }
    asio::post(io_, [this, client] { clients_.erase(client); });
  }

  void watch() {
    watch_.expires_after(kWatchInterval);
    watch_.async_wait([this](std::error_code /*error*/) {
      for (Client& client : clients_) {
        if (client.socket->isAbandoned()) {
          client.conversation->abort();
        }
      }
      watch();
    });
  }

  Protocol& protocol_;
  const size_t maxConnections_;
  asio::io_context io_;
  tcp::acceptor acceptor_;
  const tcp::endpoint endpoint_;
  asio::steady_timer retry_{io_};
  asio::steady_timer watch_{io_};
  Clients clients_;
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
