// TLS between a server and its clients, by OpenSSL: version 1.2 or later.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/secret.h"

struct ssl_ctx_st;
struct ssl_st;

namespace tarn {

struct TlsOptions {
  /// In PEM: the server's certificate, and then those that lead to its authority.
  std::string certificates;
  Secret key;
  /// Clients that come without TLS are refused.
  bool isRequired = false;
};

/// What all connections share. Thread-safe.
class TlsContext {
 public:
  /// Throws a user error if the certificates or the key cannot be used, or do not belong together.
  explicit TlsContext(TlsOptions options);

  const TlsOptions& options() const { return options_; }

 private:
  friend class TlsStream;

  const TlsOptions options_;
  const std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

/// The server's end, over a socket that blocks. Used by one thread.
class TlsStream {
 public:
  /// `descriptor` must stay open for as long as this lives.
  TlsStream(const TlsContext& context, int descriptor);

  /// Whether the handshake succeeded.
  bool accept();
  /// These return how many bytes they moved, which is zero once the stream has ended or failed.
  size_t readSome(std::span<char> bytes);
  size_t writeSome(std::string_view bytes);
  /// Whether it holds bytes that it has taken from the socket.
  bool hasUnread() const;

 private:
  const std::unique_ptr<ssl_st, void (*)(ssl_st*)> stream_;
};

}  // namespace tarn
