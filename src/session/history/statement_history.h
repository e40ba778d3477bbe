// The statements that one node is running, those that it ran last, and totals of all.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "session/history/statement_record.h"

namespace tarn {

class AuditLog;
class Authorizer;

/// Since the engine started.
struct StatementTotals {
  /// In seconds.
  static constexpr std::array kDurationBounds{0.001, 0.01, 0.1, 1.0, 10.0, 60.0, 600.0};

  /// By StatementState.
  std::array<uint64_t, kStatementStates> counts{};
  /// How many have ended within each bound.
  std::array<uint64_t, kDurationBounds.size()> within{};
  std::chrono::microseconds elapsed{};
  uint64_t rows = 0;
};

/// Thread-safe.
class StatementHistory {
 public:
  /// Beyond either, the statements that ended first are forgotten.
  static constexpr size_t kMaxEnded = 1000;
  static constexpr size_t kMaxEndedBytes = size_t{32} << 20;

  /// `audit` must outlive it, and is told of each statement as it ends.
  explicit StatementHistory(AuditLog& audit) : audit_(audit) {}

  /// Gives the statement its id. Each must end() once.
  std::shared_ptr<StatementRecord> begin(StatementFacts facts,
                                         std::shared_ptr<Cancellation> cancellation);
  void end(const std::shared_ptr<StatementRecord>& record, const std::optional<Error>& error);

  /// Those that the user oversees: first the running ones, and in each group the latest first.
  std::vector<std::shared_ptr<StatementRecord>> seenBy(const Authorizer& access) const;
  /// Null if it is forgotten, or the user does not oversee it.
  std::shared_ptr<StatementRecord> find(uint64_t id, const Authorizer& access) const;
  StatementTotals totals() const;

 private:
  struct Ended {
    uint64_t id;
    std::shared_ptr<StatementRecord> record;
    size_t bytes;
  };

  /// Requires the mutex.
  void count(const StatementFacts& facts);

  AuditLog& audit_;

  mutable std::mutex mutex_;
  uint64_t lastId_ = 0;
  std::map<uint64_t, std::shared_ptr<StatementRecord>> running_;
  std::deque<Ended> ended_;
  size_t endedBytes_ = 0;
  StatementTotals totals_;
};

}  // namespace tarn
