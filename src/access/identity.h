#pragma once

#include <cstdint>
#include <string>

namespace tarn {

/// On whose behalf a statement runs.
struct Identity {
  std::string user;
  /// Where the client connected from.
  std::string host;
  /// The id of the account that it logged in to. Zero is nobody's, and may do nothing.
  int64_t account = 0;
};

/// For whoever runs this process, and so has its files anyway, and for the engine's own upkeep.
Identity localRoot();

}  // namespace tarn
