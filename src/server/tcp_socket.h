// A client's socket, as its listener sees it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "server/client_socket.h"
#include "server/tls.h"
#include "server/wakeups.h"

namespace tarn {

/// Reads and writes simply block. One that is overdue ends when the listener notices, and hangs up.
class TcpSocket final : public ClientSocket {
 public:
  /// Takes over `descriptor`. `tls` is null, or outlives this.
  TcpSocket(int descriptor, std::string clientAddress, uint16_t clientPort, const TlsContext* tls);
  TcpSocket(const TcpSocket&) = delete;
  TcpSocket& operator=(const TcpSocket&) = delete;
  ~TcpSocket() override;

  void read(std::span<char> bytes, std::chrono::seconds patience) override;
  void write(std::string_view bytes, std::chrono::seconds patience) override;
  size_t readSome(std::span<char> bytes, std::chrono::seconds patience) override;

  bool hasRequest(std::chrono::seconds patience) override;
  void setBusy(bool isBusy) override;
  void noteLogin() override { isStranger_ = false; }
  void hangUp() override;

  std::string clientAddress() const override { return clientAddress_; }
  uint16_t clientPort() const override { return clientPort_; }

  TlsUse tlsUse() const override;
  bool opensWithTls() override;
  void startTls() override;
  bool isEncrypted() const override { return stream_.has_value(); }

  int lend() override;
  bool hasEnded() override;

  int descriptor() const { return descriptor_; }
  /// Once the conversation has returned: what it waits for, if it has only paused.
  std::optional<Wakeup> takePause() { return std::exchange(pause_, std::nullopt); }

  /// Drops what the client still sends, for a short while. To close with bytes unread would reset
  /// the connection, which could cost the client the last answer.
  void linger();

  // These are for any thread.

  /// Either it sees that the client is busy, or setBusy() sees that it was called.
  void hangUpWhenIdle();
  /// Whether a read, a write or the next request is.
  bool isOverdue() const { return Clock::now() > deadline_.load(); }
  /// By the client, or by hangUp().
  bool isClosed() const;
  /// Whether it came at least so long ago, has not logged in, and is not being served.
  bool isIdleStrangerOf(std::chrono::seconds age) const;

 private:
  using Clock = std::chrono::steady_clock;

  /// Throws Disconnected unless `operation` returns true.
  template <typename Operation>
  void within(std::chrono::seconds patience, Operation operation);
  /// These two return zero once the stream has ended.
  size_t receive(std::span<char> bytes);
  size_t send(std::string_view bytes);

  const int descriptor_;
  const std::string clientAddress_;
  const uint16_t clientPort_;
  const TlsContext* const tls_;
  const Clock::time_point cameAt_ = Clock::now();
  std::optional<TlsStream> stream_;
  std::optional<Wakeup> pause_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<bool> isStranger_ = true;
  std::atomic<bool> isBusy_ = false;
  std::atomic<bool> isDraining_ = false;
};

}  // namespace tarn
