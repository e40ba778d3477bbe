// The loads that one node is running, and those that it ran last, of every kind.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace tarn {

struct LoadRecord;
class StatementContext;

struct LoadSummary {
  enum class State : uint8_t { Pending, Running, Prepared, Finished, Failed, Cancelled };

  /// Its user, its counts and its transaction.
  std::shared_ptr<const LoadRecord> record;
  /// A literal, such as "Stream Load".
  std::string_view kind;
  std::string label;
  std::string table;
  State state = State::Running;
  /// In microseconds since 1970.
  int64_t startedAt = 0;
  std::optional<int64_t> endedAt;
  std::string error;

  void fail(const Error& failure);
};

/// In lower case.
std::string_view nameOf(LoadSummary::State state);

/// Those that a client waits for; the others are jobs. Thread-safe.
class RecentLoads {
 public:
  /// Adds it, or replaces the summary of the same record.
  void put(LoadSummary load);
  /// For the second of two phases. Another node may have run the first.
  void settle(int64_t transaction, bool isCommitted);
  std::vector<LoadSummary> list() const;

 private:
  mutable std::mutex mutex_;
  /// The latest first.
  std::deque<LoadSummary> loads_;
};

/// Those that the statement's user oversees, jobs among them. The latest come first.
std::vector<LoadSummary> loadsSeenBy(StatementContext& context);

}  // namespace tarn
