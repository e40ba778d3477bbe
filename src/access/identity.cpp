#include "access/identity.h"

#include "access/authentication.h"

namespace tarn {

Identity localRoot() {
  return {.user = std::string(kRootUser), .host = "localhost", .account = kRootAccount};
}

}  // namespace tarn
