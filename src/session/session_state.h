#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "access/identity.h"
#include "base/error.h"
#include "catalog/internal_catalog.h"
#include "catalog/statement_tables.h"
#include "session/variables.h"

namespace tarn {

class StatementRecord;

/// One row of SHOW WARNINGS.
struct Diagnostic {
  enum class Level : uint8_t { Warning, Error };

  Level level = Level::Warning;
  ErrorCode code = ErrorCode::General;
  std::string message;
};

/// What has happened since BEGIN.
struct OpenTransaction {
  bool readOnly = false;
  /// It has updated or deleted, so its writes depend on what it has read.
  bool changesRows = false;
  std::vector<PendingWritePtr> writes;
};

/// Asks the client for one of its files, and gives that to the function piece by piece.
using ClientFileReader =
    std::function<void(std::string_view path, const std::function<void(std::string_view)>&)>;

/// What a session's statements read and change.
struct SessionState {
  uint32_t id = 0;
  Identity identity;
  /// Empty if the client is this process, whose files can be read in place.
  ClientFileReader readClientFile;
  CurrentDatabase current;
  Variables variables;
  /// By name, in lower case.
  std::map<std::string, Value, std::less<>> userVariables;
  std::optional<OpenTransaction> transaction;
  /// A write has committed by itself while `autocommit` was off, since the last COMMIT or ROLLBACK.
  bool wroteWithoutBegin = false;
  /// Of the latest statement, SHOW WARNINGS aside.
  std::vector<Diagnostic> diagnostics;
  /// The latest statement was SHOW WARNINGS, so they are not its own.
  bool hasListedDiagnostics = false;
  /// The history's record of the statement that is running. Null if the history leaves it out.
  std::shared_ptr<StatementRecord> statement;
};

}  // namespace tarn
