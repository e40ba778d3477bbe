// What is known of one statement, while it runs and afterwards. It holds no secrets.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "access/identity.h"
#include "base/cancellation.h"
#include "exec/scan/scan_progress.h"
#include "plan/profile.h"
#include "planner/explain/plan_outline.h"

namespace tarn {

enum class StatementState : uint8_t { Running, Finished, Failed, Cancelled, Denied };
inline constexpr size_t kStatementStates = 5;

/// Of what has ended, with this error or with none.
StatementState stateAfter(const std::optional<Error>& error);
/// In lower case.
std::string_view nameOf(StatementState state);

/// Of a statement, an error's message or a line of a plan, only so many bytes are kept.
inline constexpr size_t kMaxKeptText = 8192;

/// The beginning of `text`, with three dots if there was more.
std::string keptText(std::string_view text, size_t bytes = kMaxKeptText);
/// The same for SQL, with three stars for each secret. `parses` says whether it is well-formed.
std::string keptSql(std::string_view sql, bool parses);

struct StatementFacts {
  /// Unique on this node, until it restarts.
  uint64_t id = 0;
  uint32_t connection = 0;
  Identity identity;
  std::string catalog;
  std::string database;
  std::string text;
  /// In microseconds since 1970.
  int64_t startedAt = 0;
  StatementState state = StatementState::Running;
  std::chrono::microseconds elapsed{};
  /// Those that it gave, or else wrote or deleted.
  uint64_t rows = 0;
  std::optional<Error> error;
};

struct KeptPlan {
  PlanOutline operators;
  /// Nothing unless the plan has run to its end.
  std::optional<QueryProfile> profile;
};

/// Thread-safe.
class StatementRecord {
 public:
  StatementRecord(StatementFacts facts, std::shared_ptr<Cancellation> cancellation)
      : id_(facts.id),
        account_(facts.identity.account),
        facts_(std::move(facts)),
        cancellation_(std::move(cancellation)) {}

  uint64_t id() const { return id_; }
  int64_t account() const { return account_; }
  StatementFacts facts() const;
  /// The last that the statement started. It has no operators if there was none.
  KeptPlan plan() const;
  /// Nothing unless a plan is running, and all on this node.
  std::optional<ScanProgress::Report> progress() const;
  /// Roughly, the memory that it takes.
  size_t bytes() const;
  /// Does nothing to a statement that has ended.
  void cancel();

  void addRows(uint64_t rows);
  /// `progress` may be null.
  void beginPlan(PlanOutline operators, std::shared_ptr<ScanProgress> progress);
  void endPlan(QueryProfile profile);
  StatementFacts end(const std::optional<Error>& error);

 private:
  std::chrono::microseconds sinceStart() const;

  const uint64_t id_;
  const int64_t account_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

  mutable std::mutex mutex_;
  StatementFacts facts_;
  KeptPlan plan_;
  std::shared_ptr<Cancellation> cancellation_;
  std::shared_ptr<ScanProgress> progress_;
};

}  // namespace tarn
