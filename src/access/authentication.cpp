#include "access/authentication.h"

#include "base/error.h"

namespace tarn {

void authenticate(const Identity& claimed, bool gavePassword) {
  if (claimed.user != kRootUser || gavePassword) {
    throwUser(ErrorCode::AccessDenied, "Access denied for user '{}'@'{}' (using password: {})",
              claimed.user, claimed.host, gavePassword ? "YES" : "NO");
  }
}

}  // namespace tarn
