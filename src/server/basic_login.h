// The Authorization header, which HTTP and gRPC have in common.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "access/identity.h"

namespace tarn {

class Authenticator;

/// What follows the scheme, such as "Bearer". Nothing if the header is of another.
std::optional<std::string_view> credentialsIn(std::string_view header, std::string_view scheme);

/// By the Basic scheme of RFC 7617. Nothing if the header is not of it. Throws if the user may not
/// log in.
std::optional<Identity> logInByBasic(std::string_view header, const std::string& clientAddress,
                                     Authenticator& authenticator);

}  // namespace tarn
