#include "server/http/logins.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <arpa/inet.h>

#include "base/names.h"
#include "base/random_bytes.h"
#include "base/strong_digest.h"
#include "server/basic_login.h"
#include "server/listener.h"
#include "session/access/access_control.h"

namespace tarn::http {
namespace {

constexpr size_t kTokenBytes = 32;

std::optional<std::string_view> tokenOf(const Request& request) {
  return credentialsIn(request.header("authorization"), "Bearer");
}

[[noreturn]] void askForLogin() {
  throwUser(ErrorCode::AccessDenied, "Log in with Basic authentication, as in: curl -u root: ...");
}

/// Whether the request may come from a page whose site has pointed a name of its own at this
/// server. It cannot have done so with an address, and would have no certificate that fits.
bool mayBeRebound(const Request& request) {
  const std::string name = toLowerAscii(request.hostName());
  in6_addr parsed{};
  return !request.isEncrypted && !isLoopback(name) &&
         inet_pton(name.contains(':') ? AF_INET6 : AF_INET, name.c_str(), &parsed) != 1;
}

}  // namespace

Identity Logins::identify(const Request& request) {
  const std::optional<std::string_view> token = tokenOf(request);
  return token ? byToken(*token, request) : byPassword(request);
}

Identity Logins::byPassword(const Request& request) {
  const std::optional<Identity> identity =
      logInByBasic(request.header("authorization"), request.clientAddress, access_.authenticator());
  if (!identity) {
    askForLogin();
  }
  if (mayBeRebound(request) &&
      access_.authenticator().passwordHashOf(identity->account).value_or("").empty()) {
    throwUser(ErrorCode::AccessDenied,
              "A login without a password must use TLS, or call the server by its IP address and "
              "not as '{}'",
              request.hostName());
  }
  return *identity;
}

Identity Logins::byToken(std::string_view token, const Request& request) {
  std::optional<Grant> grant;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = grants_.find(strongDigestOf(token)); found != grants_.end()) {
      grant = found->second;
    }
  }
  if (!grant || grant->end < Clock::now() || grant->identity.host != request.clientAddress ||
      grant->passwordHash != access_.authenticator().passwordHashOf(grant->identity.account)) {
    throwUser(ErrorCode::AccessDenied, "The login has ended. Log in again");
  }
  return grant->identity;
}

std::string Logins::issueToken(const Identity& identity, const Request& request) {
  // A token that could get another would never end.
  if (tokenOf(request)) {
    askForLogin();
  }
  Grant grant{.identity = identity,
              .passwordHash = access_.authenticator().passwordHashOf(identity.account).value_or(""),
              .end = Clock::now() + kTokenLife};
  std::string token = randomDigits(kTokenBytes);

  const std::scoped_lock lock(mutex_);
  std::erase_if(grants_, [now = Clock::now()](const auto& held) { return held.second.end < now; });
  auto own = grants_ | std::views::filter([&](const auto& held) {
               return held.second.identity.account == identity.account;
             });
  if (std::cmp_greater_equal(std::ranges::distance(own), kMaxTokensOfAccount)) {
    grants_.erase(
        std::ranges::min_element(own, {}, [](const auto& held) { return held.second.end; }).base());
  }
  grants_.emplace(strongDigestOf(token), std::move(grant));
  return token;
}

void Logins::withdrawToken(const Request& request) {
  const std::scoped_lock lock(mutex_);
  grants_.erase(strongDigestOf(tokenOf(request).value_or("")));
}

}  // namespace tarn::http
