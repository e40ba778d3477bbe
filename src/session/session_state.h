#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "access/identity.h"
#include "base/error.h"
#include "catalog/statement_tables.h"
#include "session/variables.h"

namespace tarn {

/// One row of SHOW WARNINGS.
struct Diagnostic {
  enum class Level : uint8_t { Warning, Error };

  Level level = Level::Warning;
  ErrorCode code = ErrorCode::General;
  std::string message;
};

/// What a session's statements read and change.
struct SessionState {
  uint32_t id = 0;
  Identity identity;
  CurrentDatabase current;
  Variables variables;
  /// Of the latest statement, SHOW WARNINGS aside.
  std::vector<Diagnostic> diagnostics;
};

}  // namespace tarn
