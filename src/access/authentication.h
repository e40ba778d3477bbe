// Who may log in. There is one user, root, who has no password; so servers listen only on loopback.
#pragma once

#include <string_view>

#include "access/identity.h"

namespace tarn {

inline constexpr std::string_view kRootUser = "root";

/// Throws an access-denied error unless the login is good.
void authenticate(const Identity& claimed, bool gavePassword);

}  // namespace tarn
