// The part of the metadata store that holds scheduled jobs and their runs. Times are microseconds
// since 1970, and zero stands for none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"

namespace tarn {

class SqlDatabase;

struct Schedule {
  int64_t startsAt = 0;
  /// Zero if it runs once.
  int64_t interval = 0;
  int64_t endsAt = 0;

  /// The first of its times that is later than `time`.
  int64_t firstAfter(int64_t time) const;
};

struct ScheduledJob {
  /// Given by the store.
  int64_t id = 0;
  std::string name;
  std::string comment;
  Schedule schedule;
  int64_t createdAt = 0;

  /// The statement, and the session that it runs in.
  std::string sql;
  std::string user;
  std::string host;
  int64_t account = 0;
  std::string catalog;
  std::string database;
  Properties variables;

  int64_t dueAt = 0;
  bool isPaused = false;
  /// Of all its runs, including those that are no longer kept.
  int64_t successes = 0;
  int64_t failures = 0;
  int64_t cancellations = 0;
};

/// The numbers are stored.
enum class RunState : uint8_t {
  Running = 1,
  Cancelling = 2,  ///< It is still running, and its node is to stop it.
  Succeeded = 3,
  Failed = 4,
  Cancelled = 5,
};

struct JobRun {
  int64_t id = 0;
  int64_t job = 0;
  /// Zero on a single node.
  int64_t node = 0;
  RunState state = RunState::Running;
  int64_t startedAt = 0;
  int64_t endedAt = 0;
  int64_t rows = 0;
  std::string error;
};

/// Thread-safe. Each call is one transaction.
class ScheduleStore {
 public:
  /// The latest of each job's runs that are kept.
  static constexpr int64_t kKeptRuns = 100;

  /// `database` must outlive it.
  explicit ScheduleStore(SqlDatabase& database) : database_(database) {}

  /// These three are in order of id.
  std::vector<ScheduledJob> jobs();
  std::vector<JobRun> runs();
  std::vector<JobRun> openRuns();

  /// False if the name is taken.
  bool add(const ScheduledJob& job);
  /// These three give false if there is no such job. Its runs are removed with it.
  bool remove(int64_t job);
  bool pause(int64_t job);
  bool resume(int64_t job, int64_t dueAt);

  /// Gives the run's id, and makes the job due at its first time after the run's start. Nothing if
  /// it has an open run, or is no longer due as `job` says. So each time goes to one node.
  std::optional<int64_t> beginRun(const ScheduledJob& job, int64_t node, int64_t now);
  /// False unless it is open.
  bool askToCancel(int64_t run);
  /// Does nothing unless it is open.
  void endRun(const JobRun& run);

 private:
  SqlDatabase& database_;
};

}  // namespace tarn
