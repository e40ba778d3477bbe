// The byte stream between a server and one client.
#pragma once

#include <chrono>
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

  /// Says whether a request is being served, from its arrival until its answer has been written.
  /// A server that drains hangs up only between requests: this then throws Disconnected.
  virtual void setBusy(bool isBusy) = 0;

  /// Wakes a blocked read or write. What was written before still reaches the client.
  virtual void hangUp() = 0;

  virtual std::string clientAddress() const = 0;
  /// Whether the bytes go by TLS.
  virtual bool isEncrypted() const = 0;
};

}  // namespace tarn
