// The byte stream between a server and one client.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tarn {

/// The client has gone, or was hung up on. It is not an Error, since nobody is left to tell.
class Disconnected : public std::runtime_error {
 public:
  Disconnected() : std::runtime_error("the connection has ended") {}
};

/// How long a client may take to log in, all steps together, and so also for a TLS handshake.
inline constexpr std::chrono::seconds kLoginTime(10);

enum class TlsUse : uint8_t { None, Offered, Required };

/// One thread reads and writes, and any thread may hang up.
class ClientSocket {
 public:
  virtual ~ClientSocket() = default;

  /// These block until all of `bytes` is done. They throw Disconnected if the stream ends, or if
  /// they take longer than `patience`.
  virtual void read(std::span<char> bytes, std::chrono::seconds patience) = 0;
  virtual void write(std::string_view bytes, std::chrono::seconds patience) = 0;
  /// Likewise, but only until there are some bytes. Returns how many.
  virtual size_t readSome(std::span<char> bytes, std::chrono::seconds patience) = 0;

  /// Waits a moment for the first byte of the next request, or for the stream's end. If this gives
  /// false, the conversation must pause. The client is hung up on if that lasts over `patience`.
  virtual bool hasRequest(std::chrono::seconds patience) = 0;

  /// Says whether a request is being served, from its arrival until its answer has been written.
  /// A server that drains hangs up only between requests: this then throws Disconnected.
  virtual void setBusy(bool isBusy) = 0;

  /// For any thread. Until then the client is a stranger, who may lose its place to a newcomer.
  virtual void noteLogin() = 0;

  /// Wakes a blocked read or write. What was written before still reaches the client.
  virtual void hangUp() = 0;

  /// An IPv4 address is given as one, also if it came mapped into IPv6.
  virtual std::string clientAddress() const = 0;
  virtual uint16_t clientPort() const = 0;

  virtual TlsUse tlsUse() const = 0;
  /// Waits for the client's first byte, and leaves it unread. Says whether that begins a handshake
  /// which this port would answer.
  virtual bool opensWithTls() = 0;
  /// Makes the handshake, and throws Disconnected if it fails. Requires that TLS is offered.
  virtual void startTls() = 0;
  /// Whether the bytes go by TLS.
  virtual bool isEncrypted() const = 0;

  /// For a library that reads and writes by itself: a descriptor that does not block, which the
  /// library must close. From then on, this end may only hang up, or ask hasEnded().
  virtual int lend() = 0;
  /// If this gives false, the conversation must pause.
  virtual bool hasEnded() = 0;
};

}  // namespace tarn
