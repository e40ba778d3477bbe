// What is remembered of loads, so that a user can look up the rows that they rejected.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/random_name.h"
#include "catalog/load_report.h"
#include "session/load/recent_loads.h"

namespace tarn {

/// The path on the HTTP port that serves them, and its parameter for a record's id.
inline constexpr std::string_view kLoadLogPath = "/api/_load_error_log";
inline constexpr std::string_view kLoadLogParameter = "file";

/// Its strings are set before another thread sees it.
struct LoadRecord {
  /// Sixteen digits that no other load has, before or after a restart.
  std::string id = randomName();
  std::string database;
  std::string label;
  std::string user;
  /// That user's account.
  int64_t owner = 0;
  std::string comment;

  /// As in Doris, -1 until it has begun to write.
  std::atomic<int64_t> transaction = -1;
  LoadReport report;
  /// It failed for the rows that it rejected.
  std::atomic<bool> rejectedTooMany = false;
};

using LoadRecordPtr = std::shared_ptr<const LoadRecord>;

/// The latest loads that rejected rows. They are kept in memory only. Thread-safe.
class LoadLogs {
 public:
  /// That of the HTTP listener, as in "http://127.0.0.1:8030".
  void serveAt(std::string origin);

  void add(LoadRecordPtr record);

  /// These two give the latest, or null.
  LoadRecordPtr findById(std::string_view id) const;
  LoadRecordPtr findByLabel(std::string_view database, std::string_view label) const;

  /// Nothing unless the record is here. `origin` is what a client calls the listener; without it,
  /// and with no listener, the URL is only a path.
  std::optional<std::string> urlOf(const LoadRecord& record, std::string_view origin = "") const;

  /// Also those that rejected none.
  RecentLoads& recent() { return recent_; }

 private:
  RecentLoads recent_;
  mutable std::mutex mutex_;
  std::string origin_;
  /// The latest first.
  std::deque<LoadRecordPtr> records_;
};

}  // namespace tarn
