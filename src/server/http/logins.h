// Who a request is from: by a password, or by a token that was given for one.
//
// There are no cookies, which a browser would send on another site's behalf, and to every port of
// the host.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "access/identity.h"
#include "server/http/exchange.h"

namespace tarn {
class AccessControl;
}  // namespace tarn

namespace tarn::http {

/// Thread-safe. Tokens are kept in this node's memory.
class Logins {
 public:
  static constexpr std::chrono::hours kTokenLife{12};
  /// A further one ends the account's oldest.
  static constexpr size_t kMaxTokensOfAccount = 32;

  /// `access` must outlive it.
  explicit Logins(AccessControl& access) : access_(access) {}

  /// By the Basic scheme of RFC 7617 or by a Bearer token. Throws an access-denied error.
  Identity identify(const Request& request);

  /// For one who has just given the password. The token serves only the same client address, and
  /// ends when the password changes.
  std::string issueToken(const Identity& identity, const Request& request);
  /// Ends the request's own token, if it has one.
  void withdrawToken(const Request& request);

 private:
  struct Grant {
    Identity identity;
    std::string passwordHash;
    std::chrono::steady_clock::time_point end;
  };

  Identity byPassword(const Request& request);
  Identity byToken(std::string_view token, const Request& request);
  AccessControl& access_;
  std::mutex mutex_;
  /// By the digests of their tokens, so that the time of a search tells nothing about those.
  std::map<std::string, Grant> grants_;
};

}  // namespace tarn::http
