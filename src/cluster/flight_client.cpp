// Each call has a thread, which opens it and then reads a little ahead of the receiver. Flight
// cannot cancel a call before it has connected, so only thus can close() wake its user at once.
// Calls to many nodes also open side by side, and one that only sends learns of the callee's end.
#include "cluster/flight_client.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include <arrow/flight/client.h>
#include <grpc/impl/channel_arg_names.h>

#include "cluster/flight_wire.h"

namespace tarn::flight {
namespace {

using arrow::flight::FlightClient;
using Connection = std::shared_ptr<FlightClient>;

constexpr size_t kReadAheadBytes = 64 << 10;

arrow::flight::FlightClientOptions clientOptions(const TransportOptions& options) {
  auto result = arrow::flight::FlightClientOptions::Defaults();
  if (options.tls) {
    result.cert_chain = options.tls->certificate;
    result.private_key = options.tls->key.reveal();
    result.tls_root_certs = options.tls->authority;
  }
  const auto timeout = static_cast<int>(options.nodeTimeout.count());
  result.generic_options = {
      // Despite its name, this is the time that one attempt to connect may take.
      {GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, timeout},
      {GRPC_ARG_DNS_ARES_QUERY_TIMEOUT_MS, timeout},
      {GRPC_ARG_ENABLE_RETRIES, 0},
      // Neither DNS nor the environment has a say in how nodes connect.
      {GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1},
      {GRPC_ARG_ENABLE_HTTP_PROXY, 0},
      {"grpc.address_http_proxy_enabled_addresses", ""},
  };
  for (const auto& [name, value] : connectionSettings(options)) {
    result.generic_options.emplace_back(name, value);
  }
  return result;
}

/// What a channel shares with its thread.
class Call {
 public:
  explicit Call(std::string address) : address_(std::move(address)) {}

  ~Call() {
    if (exchange_.writer) {
      std::ignore = exchange_.writer->Close();
    }
  }

  const std::string& address() const { return address_; }

  /// For the thread: these two throw if the call breaks.
  void open(const Connection& connection, const Credentials& credentials,
            const std::string& service) {
    Introduction introduction(credentials, Introduction::Side::Caller);
    auto exchange = require(connection->DoExchange(
        arrow::flight::FlightDescriptor::Path({introduction.greeting(), service})));
    update([&] {
      connection_ = connection;
      exchange_ = std::move(exchange);
    });
    Wire& wire = wire_.emplace(*exchange_.reader, *exchange_.writer);
    if (const auto objection = introduction.hearGreeting(wire.receiveNote())) {
      throwBroken(*objection);
    }
    wire.sendNote(introduction.proof());
    if (const auto objection = introduction.hearProof(wire.receiveNote())) {
      throwBroken(*objection);
    }
    update([&] { state_ = std::max(state_, State::Open); });
  }

  void readToEnd() {
    while (std::optional<Buffer> message = wire_->receive()) {
      std::unique_lock lock(mutex_);
      arrivedBytes_ += message->size() + Buffer::kPadding;
      arrived_.push_back(std::move(*message));
      changed_.notify_all();
      changed_.wait(lock, [&] { return arrivedBytes_ < kReadAheadBytes || state_ != State::Open; });
    }
    update([&] { state_ = std::max(state_, State::Ended); });
  }

  void fail(const Error& error) {
    update([&] {
      if (state_ < State::Broken) {
        state_ = State::Broken;
        failure_ = error;
      }
    });
  }

  void send(std::string message) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return state_ != State::Opening; });
      if (state_ != State::Open) {
        throwEnd();
      }
    }
    try {
      wire_->send(std::move(message));
    } catch (...) {
      throw currentLoss(address_);
    }
  }

  std::optional<Buffer> receive() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !arrived_.empty() || state_ > State::Open; });
    if (arrived_.empty() && state_ == State::Ended) {
      return std::nullopt;
    }
    if (arrived_.empty() || state_ == State::Closed) {
      throwEnd();
    }
    Buffer message = std::move(arrived_.front());
    arrived_.pop_front();
    arrivedBytes_ -= message.size() + Buffer::kPadding;
    changed_.notify_all();
    return message;
  }

  void close() {
    update([&] { state_ = State::Closed; });
  }

  /// Whether close() has cancelled it, so that its failure says nothing of the connection.
  bool wasCancelled() {
    const std::scoped_lock lock(mutex_);
    return state_ == State::Closed && exchange_.reader;
  }

 private:
  /// It only moves forward.
  enum class State : uint8_t { Opening, Open, Ended, Broken, Closed };

  template <typename Change>
  void update(Change change) {
    const std::scoped_lock lock(mutex_);
    change();
    if (state_ > State::Open && exchange_.reader) {
      exchange_.reader->Cancel();
    }
    changed_.notify_all();
  }

  [[noreturn]] void throwEnd() const {
    if (failure_) {
      throw Error(*failure_);
    }
    throwError(ErrorKind::External, ErrorCode::NodeLost, "The channel to the node at {} has closed",
               address_);
  }

  const std::string address_;
  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::Opening;
  std::optional<Error> failure_;
  std::deque<Buffer> arrived_;
  size_t arrivedBytes_ = 0;
  /// These three are set once, before it is Open.
  Connection connection_;
  FlightClient::DoExchangeResult exchange_;
  std::optional<Wire> wire_;
};

class CallingChannel final : public OutgoingChannel {
 public:
  explicit CallingChannel(std::shared_ptr<Call> call) : call_(std::move(call)) {}
  ~CallingChannel() override { call_->close(); }

  void send(std::string message) override { call_->send(std::move(message)); }
  std::optional<Buffer> receive() override { return call_->receive(); }
  void close() override { call_->close(); }

 private:
  const std::shared_ptr<Call> call_;
};

class PooledClient final : public Client {
 public:
  explicit PooledClient(const TransportOptions& options) : options_(options) {}

  std::unique_ptr<OutgoingChannel> call(const std::string& address,
                                        const std::string& service) override {
    auto call = std::make_shared<Call>(address);
    auto channel = std::make_unique<CallingChannel>(call);
    // The future keeps the function, which must not keep the call.
    auto thread = std::async(std::launch::async, [this, call, service]() mutable {
      run(*std::exchange(call, nullptr), service);
    });
    const std::scoped_lock lock(mutex_);
    std::erase_if(threads_, [](const std::future<void>& earlier) {
      return earlier.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    threads_.push_back(std::move(thread));
    return channel;
  }

 private:
  void run(Call& call, const std::string& service) {
    Connection connection;
    try {
      connection = connectionTo(call.address());
      call.open(connection, options_.credentials, service);
      call.readToEnd();
    } catch (...) {
      // gRPC waits ever longer before it dials again, whereas a new connection dials at once.
      if (!call.wasCancelled()) {
        forget(connection);
      }
      call.fail(currentLoss(call.address()));
    }
  }

  /// It does no I/O: gRPC dials with the first call.
  Connection connectionTo(const std::string& address) {
    const std::scoped_lock lock(mutex_);
    Connection& connection = connections_[address];
    if (!connection) {
      connection =
          require(FlightClient::Connect(locationOf(address, options_), clientOptions(options_)));
    }
    return connection;
  }

  void forget(const Connection& connection) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(connections_, [&](const auto& entry) { return entry.second == connection; });
  }

  const TransportOptions& options_;
  std::mutex mutex_;
  std::map<std::string, Connection> connections_;
  /// Last, as destroying them waits for threads that use the rest.
  std::vector<std::future<void>> threads_;
};

}  // namespace

std::unique_ptr<Client> Client::make(const TransportOptions& options) {
  return std::make_unique<PooledClient>(options);
}

}  // namespace tarn::flight
