#include "meta/schedule_store.h"

#include <algorithm>
#include <utility>

#include "meta/sql_database.h"

namespace tarn {
namespace {

/// The states up to this one are open.
constexpr int64_t kLastOpenState = std::to_underlying(RunState::Cancelling);

std::vector<JobRun> runsUpTo(RunState lastState, SqlDatabase& database) {
  std::vector<JobRun> runs;
  for (const SqlRow& row :
       database.query("SELECT id, job_id, node_id, state, started_at, ended_at, row_count, error "
                      "FROM job_runs WHERE state <= ? ORDER BY id",
                      {int64_t{std::to_underlying(lastState)}})) {
    runs.push_back({.id = row.integer(0),
                    .job = row.integer(1),
                    .node = row.integer(2),
                    .state = static_cast<RunState>(row.integer(3)),
                    .startedAt = row.integer(4),
                    .endedAt = row.integer(5),
                    .rows = row.integer(6),
                    .error = row.text(7)});
  }
  return runs;
}

ScheduledJob jobIn(const SqlRow& row) {
  return {.id = row.integer(0),
          .name = row.text(1),
          .comment = row.text(2),
          .schedule = {row.integer(3), row.integer(4), row.integer(5)},
          .createdAt = row.integer(6),
          .sql = row.text(7),
          .user = row.text(8),
          .host = row.text(9),
          .account = row.integer(17),
          .catalog = row.text(10),
          .database = row.text(11),
          .dueAt = row.integer(12),
          .isPaused = row.integer(13) != 0,
          .successes = row.integer(14),
          .failures = row.integer(15),
          .cancellations = row.integer(16)};
}

/// Runs one statement, and says whether that returned a row.
bool changesRow(SqlDatabase& database, std::string_view sql, SqlParameters parameters) {
  return database.change(
      [&](SqlConnection& connection) { return !connection.run(sql, parameters).empty(); });
}

}  // namespace

int64_t Schedule::firstAfter(int64_t time) const {
  if (time >= startsAt && interval == 0) {
    return 0;
  }
  const int64_t next =
      time < startsAt ? startsAt : startsAt + ((((time - startsAt) / interval) + 1) * interval);
  return endsAt != 0 && next > endsAt ? 0 : next;
}

std::vector<ScheduledJob> ScheduleStore::jobs() {
  return database_.read([&](SqlConnection& connection) {
    std::vector<ScheduledJob> jobs;
    for (const SqlRow& row : connection.run(
             "SELECT id, name, comment, starts_at, repeats_after, ends_at, created_at, statement, "
             "user_name, user_host, catalog_name, database_name, due_at, is_paused, successes, "
             "failures, cancellations, account_id FROM jobs ORDER BY id")) {
      jobs.push_back(jobIn(row));
      jobs.back().sql = database_.secrets().open(connection, jobs.back().sql);
    }
    auto job = jobs.begin();
    for (const SqlRow& row :
         connection.run("SELECT job_id, name, value FROM job_variables ORDER BY job_id")) {
      job = std::ranges::find(job, jobs.end(), row.integer(0), &ScheduledJob::id);
      check(job != jobs.end(), "a variable belongs to a job");
      job->variables.emplace(row.text(1), row.text(2));
    }
    return jobs;
  });
}

std::vector<JobRun> ScheduleStore::runs() {
  return runsUpTo(RunState::Cancelled, database_);
}

std::vector<JobRun> ScheduleStore::openRuns() {
  return runsUpTo(RunState::Cancelling, database_);
}

bool ScheduleStore::add(const ScheduledJob& job) {
  return database_.change([&](SqlConnection& connection) {
    if (!connection.run("SELECT 1 FROM jobs WHERE name = ?", {job.name}).empty()) {
      return false;
    }
    const int64_t id = newId(connection);
    connection.run(
        "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, ?)",
        {id, job.name, job.comment, job.schedule.startsAt, job.schedule.interval,
         job.schedule.endsAt, job.createdAt, database_.secrets().sealIfSecret(connection, job.sql),
         job.user, job.host, job.catalog, job.database, job.dueAt, job.account});
    for (const auto& [name, value] : job.variables) {
      connection.run("INSERT INTO job_variables VALUES (?, ?, ?)", {id, name, value});
    }
    return true;
  });
}

bool ScheduleStore::remove(int64_t job) {
  return changesRow(database_, "DELETE FROM jobs WHERE id = ? RETURNING 1", {job});
}

bool ScheduleStore::pause(int64_t job) {
  return changesRow(database_, "UPDATE jobs SET is_paused = 1 WHERE id = ? RETURNING 1", {job});
}

bool ScheduleStore::resume(int64_t job, int64_t dueAt) {
  return changesRow(database_,
                    "UPDATE jobs SET due_at = CASE WHEN is_paused = 1 THEN ?2 ELSE due_at END, "
                    "is_paused = 0 WHERE id = ?1 RETURNING 1",
                    {job, dueAt});
}

std::optional<int64_t> ScheduleStore::beginRun(const ScheduledJob& job, int64_t node, int64_t now) {
  int64_t id = 0;
  const bool hasBegun = database_.change([&](SqlConnection& connection) {
    const SqlRows claimed = connection.run(
        "UPDATE jobs SET due_at = ?3 WHERE id = ?1 AND due_at = ?2 AND is_paused = 0 AND NOT "
        "EXISTS "
        "(SELECT 1 FROM job_runs WHERE job_id = ?1 AND state <= ?4) RETURNING 1",
        {job.id, job.dueAt, job.schedule.firstAfter(now), kLastOpenState});
    if (claimed.empty()) {
      return false;
    }
    id = newId(connection);
    connection.run("INSERT INTO job_runs VALUES (?, ?, ?, ?, ?, 0, 0, '')",
                   {id, job.id, node, int64_t{std::to_underlying(RunState::Running)}, now});
    connection.run(
        "DELETE FROM job_runs WHERE job_id = ?1 AND id NOT IN "
        "(SELECT id FROM job_runs WHERE job_id = ?1 ORDER BY id DESC LIMIT ?2)",
        {job.id, kKeptRuns});
    return true;
  });
  return hasBegun ? std::optional(id) : std::nullopt;
}

bool ScheduleStore::askToCancel(int64_t run) {
  return changesRow(database_,
                    "UPDATE job_runs SET state = ?2 WHERE id = ?1 AND state <= ?2 RETURNING 1",
                    {run, kLastOpenState});
}

void ScheduleStore::endRun(const JobRun& run) {
  const auto countIf = [&](RunState state) { return int64_t{run.state == state ? 1 : 0}; };
  database_.change([&](SqlConnection& connection) {
    const SqlRows ended = connection.run(
        "UPDATE job_runs SET state = ?, ended_at = ?, row_count = ?, error = ? "
        "WHERE id = ? AND state <= ? RETURNING 1",
        {int64_t{std::to_underlying(run.state)}, run.endedAt, run.rows, run.error, run.id,
         kLastOpenState});
    connection.run(
        "UPDATE jobs SET successes = successes + ?, failures = failures + ?, "
        "cancellations = cancellations + ? WHERE id = ?",
        {countIf(RunState::Succeeded), countIf(RunState::Failed), countIf(RunState::Cancelled),
         run.job});
    return !ended.empty();
  });
}

}  // namespace tarn
