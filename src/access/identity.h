#pragma once

#include <string>

namespace tarn {

/// On whose behalf a statement runs.
struct Identity {
  std::string user;
  /// Where the client connected from.
  std::string host;
};

}  // namespace tarn
