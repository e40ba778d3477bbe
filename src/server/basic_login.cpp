#include "server/basic_login.h"

#include <simdutf.h>

#include "access/authentication.h"
#include "base/names.h"
#include "server/listener.h"

namespace tarn {

std::optional<std::string_view> credentialsIn(std::string_view header, std::string_view scheme) {
  const size_t space = header.find(' ');
  return space != std::string_view::npos && equalsIgnoreCase(header.substr(0, space), scheme)
             ? std::optional(header.substr(space + 1))
             : std::nullopt;
}

std::optional<Identity> logInByBasic(std::string_view header, const std::string& clientAddress,
                                     Authenticator& authenticator) {
  const std::string_view encoded = credentialsIn(header, "Basic").value_or("");
  std::string login(encoded.size(), '\0');
  const simdutf::result decoded =
      simdutf::base64_to_binary(encoded.data(), encoded.size(), login.data());
  login.resize(decoded.error == simdutf::SUCCESS ? decoded.count : 0);
  const size_t colon = login.find(':');
  if (colon == std::string::npos) {
    return std::nullopt;
  }
  return authenticator.byPassword(
      {login.substr(0, colon), clientAddress, isLoopback(clientAddress)},
      Secret(login.substr(colon + 1)));
}

}  // namespace tarn
