// The loads that a client waits for, Stream Load and LOAD DATA, and the second of two phases.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "catalog/load_source.h"
#include "session/load/load_logs.h"
#include "session/load/load_options.h"
#include "sql/load_statements.h"

namespace tarn {

class StatementContext;

/// A load that its statement waits for.
struct ImmediateLoad {
  /// For listings.
  std::string_view kind = "LOAD DATA";
  ast::LoadRows rows;
  /// For rows without paths.
  ByteStream stream;
  LoadOptions options;
  /// May be empty.
  std::string label;
  /// It only prepares its write, for settleLoad().
  bool isTwoPhase = false;
  /// An empty stream may stand for a file that the client could not open, so it uses up no label.
  bool mayLackStream = false;
};

/// How far such a load has come, which is of interest also if it throws.
struct LoadProgress {
  using Clock = std::chrono::steady_clock;

  std::shared_ptr<LoadRecord> record = std::make_shared<LoadRecord>();
  /// The write that has the label already.
  std::optional<LabelRecord> rival;
  /// What each step took.
  Clock::duration beginning{};
  Clock::duration opening{};
  Clock::duration writing{};
  Clock::duration committing{};
};

void runLoad(ImmediateLoad load, LoadProgress& progress, StatementContext& context);

struct Settlement {
  std::string database;
  /// If it is empty, the transaction counts.
  std::string label;
  int64_t transaction = 0;
  /// Or else aborts.
  bool commits = false;
};

/// Throws unless this very call has done it, in words that Doris's connectors tell apart.
void settleLoad(const Settlement& settlement, StatementContext& context);

}  // namespace tarn
