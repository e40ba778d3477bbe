// A client's socket as cpp-httplib wants it, with the limits on a request's head and its time.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

// A `columns` header names every column of a table, which may have thousands.
#define CPPHTTPLIB_HEADER_MAX_LENGTH 262144
#define CPPHTTPLIB_MAX_LINE_LENGTH CPPHTTPLIB_HEADER_MAX_LENGTH
#include <httplib.h>

#include "server/client_socket.h"

namespace tarn::http {

/// It throws Disconnected through the library, which can therefore never take a cut connection for
/// the end of a body.
class ClientStream final : public httplib::Stream {
 public:
  using Seconds = std::chrono::seconds;

  /// For the next request, and for the client to take more of a reply.
  static constexpr Seconds kIdlePatience{60};
  /// For all of a request's head, from its first byte.
  static constexpr Seconds kHeadTime{10};
  static constexpr size_t kMaxHeadBytes = size_t{1} << 20;

  explicit ClientStream(ClientSocket& socket) : socket_(socket) {}

  /// As ClientSocket::hasRequest().
  bool hasRequest(Seconds patience) {
    enter(Phase::RequestLine, kHeadTime, std::nullopt);
    headBytes_ = 0;
    if (!unread_.empty() || socket_.hasRequest(patience)) {
      return true;
    }
    buffer_.reset();
    return false;
  }

  /// `patience` is for each read, and `time` for all of them.
  void awaitBody(Seconds patience, std::optional<Seconds> time) {
    enter(Phase::Body, patience, time);
  }

  /// Drops what the client still sends, as to close at once could cost it its reply. From now on,
  /// reading ends only by throwing.
  void linger(std::optional<Seconds> time) { enter(Phase::Lingering, kLingerPatience, time); }

  ssize_t read(char* bytes, size_t size) override {
    while (phase_ == Phase::Lingering) {
      receive();
    }
    if (phase_ != Phase::Body) {
      *bytes = nextOfHead();
      return headBytes_ <= kMaxHeadBytes ? 1 : -1;
    }
    fill();
    const size_t count = unread_.copy(bytes, size);
    unread_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, size_t size) override {
    socket_.write({bytes, size}, kIdlePatience);
    return static_cast<ssize_t>(size);
  }

  bool is_readable() const override { return !unread_.empty(); }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }
  time_t duration() const override { return 0; }

 private:
  using Clock = std::chrono::steady_clock;
  enum class Phase : uint8_t { RequestLine, Headers, Body, Lingering };

  static constexpr Seconds kLingerPatience{2};
  static constexpr size_t kReadAheadBytes = 64 << 10;

  void enter(Phase phase, Seconds patience, std::optional<Seconds> time) {
    phase_ = phase;
    patience_ = patience;
    deadline_ = time ? Clock::now() + *time : Clock::time_point::max();
  }

  void receive() {
    const Seconds left = std::chrono::ceil<Seconds>(deadline_ - Clock::now());
    if (left <= Seconds::zero()) {
      throw Disconnected();
    }
    if (!buffer_) {
      buffer_ = std::make_unique_for_overwrite<char[]>(kReadAheadBytes);
    }
    const std::span buffer(buffer_.get(), kReadAheadBytes);
    unread_ = {buffer.data(), socket_.readSome(buffer, std::min(patience_, left))};
  }

  void fill() {
    if (unread_.empty()) {
      receive();
    }
  }

  /// The library undoes % escapes in headers, where HTTP has none: `where: a LIKE '%41%'` would
  /// look for an A. So it is shown each % as an escape.
  char nextOfHead() {
    if (escape_.empty()) {
      fill();
      if (headBytes_++ == 0) {
        enter(phase_, kHeadTime, kHeadTime);
      }
    }
    std::string_view& source = escape_.empty() ? unread_ : escape_;
    const char next = source.front();
    source.remove_prefix(1);
    if (phase_ == Phase::Headers && next == '%') {
      escape_ = "25";
    } else if (next == '\n') {
      phase_ = Phase::Headers;
    }
    return next;
  }

  ClientSocket& socket_;
  /// Null while the connection is idle.
  std::unique_ptr<char[]> buffer_;
  std::string_view unread_;
  /// What remains of the escape that stands for a %.
  std::string_view escape_;
  size_t headBytes_ = 0;
  Phase phase_ = Phase::RequestLine;
  Seconds patience_ = kIdlePatience;
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace tarn::http
