#include "meta/statistics_store.h"

#include <algorithm>
#include <utility>

#include "meta/sql_database.h"

namespace tarn {
namespace {

/// Beyond these, the jobs that have ended or were left by a stopped server are forgotten.
constexpr int64_t kJobsKept = 2000;
constexpr int64_t kAbandonedAfter = int64_t{7} * 24 * 60 * 60 * 1'000'000;

constexpr std::string_view kOfOwner = "owner_id = ?1 AND database_name = ?2 AND table_name = ?3";

/// A WHERE clause, and its parameters, which point into the arguments.
struct Selection {
  std::string condition{kOfOwner};
  std::vector<SqlParameter> parameters;

  Selection(const StatisticsOwner& owner, const SummaryChoice& choice)
      : parameters{owner.id, owner.database, owner.table} {
    require("partition_name", choice.partition);
    require("column_name", choice.column);
  }

  void require(std::string_view column, const std::optional<std::string>& value) {
    if (value) {
      parameters.emplace_back(*value);
      condition += fmt::format(" AND {} = ?{}", column, parameters.size());
    }
  }
};

bool hasOwner(SqlConnection& database, int64_t owner) {
  return !database
              .run("SELECT 1 FROM tables WHERE id = ?1 UNION SELECT 1 FROM catalogs WHERE id = ?1",
                   {owner})
              .empty();
}

void removeChosen(SqlConnection& database, const StatisticsOwner& owner,
                  const SummaryChoice& choice) {
  const Selection chosen(owner, choice);
  database.execute("DELETE FROM column_statistics WHERE " + chosen.condition, chosen.parameters);
}

void insertJobs(SqlConnection& database, std::span<AnalyzeJob> jobs) {
  for (AnalyzeJob& job : jobs) {
    job.id = newId(database);
    database.run(
        "INSERT INTO analyze_jobs (id, runner, catalog_name, database_name, table_name, "
        "column_names, is_automatic, created_at, state, finished_steps, steps, started_at, "
        "ended_at, error) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, '')",
        {job.id, job.runner, job.catalog, job.database, job.table, job.columns,
         int64_t{job.isAutomatic}, job.createdAt, int64_t{std::to_underlying(job.state)}});
  }
  if (!jobs.empty()) {
    database.run(
        "DELETE FROM analyze_jobs WHERE (ended_at > 0 OR created_at < ?) AND id <= "
        "(SELECT id FROM analyze_jobs ORDER BY id DESC LIMIT 1 OFFSET ?)",
        {jobs.front().createdAt - kAbandonedAfter, kJobsKept});
  }
}

}  // namespace

/// Writing a record raises the highest id, and removing one lowers the count.
int64_t StatisticsStore::revision(const StatisticsOwner& owner) {
  constexpr int64_t kMoreThanColumns = 1 << 16;
  const SqlRow row =
      database_
          .query(fmt::format("SELECT coalesce(max(id), 0), count(*) FROM column_statistics "
                             "WHERE {} AND partition_name = ''",
                             kOfOwner),
                 {owner.id, owner.database, owner.table})
          .at(0);
  return (row.integer(0) * kMoreThanColumns) + row.integer(1);
}

std::vector<SummaryRecord> StatisticsStore::summaries(const StatisticsOwner& owner,
                                                      const SummaryChoice& choice,
                                                      SummaryDetail detail) {
  const Selection chosen(owner, choice);
  const std::string sql = fmt::format(
      "SELECT partition_name, column_name, column_type, version, estimated_rows, is_automatic, "
      "collected_at, row_count, null_count, byte_count, distinct_count, read_rows, stretches{}{} "
      "FROM column_statistics WHERE {} ORDER BY partition_name, column_name",
      detail >= SummaryDetail::Spread ? ", spread" : "",
      detail >= SummaryDetail::Sketch ? ", sketch" : "", chosen.condition);
  std::vector<SummaryRecord> records;
  for (const SqlRow& row : database_.read(
           [&](SqlConnection& database) { return database.execute(sql, chosen.parameters); })) {
    records.push_back({.partition = row.text(0),
                       .column = row.text(1),
                       .type = row.text(2),
                       .version = row.text(3),
                       .estimatedRows = row.integer(4),
                       .isAutomatic = row.integer(5) != 0,
                       .collectedAt = row.integer(6),
                       .rows = row.integer(7),
                       .nulls = row.integer(8),
                       .bytes = row.integer(9),
                       .distinct = row.integer(10),
                       .readRows = row.integer(11),
                       .stretches = row.integer(12),
                       .spread = detail >= SummaryDetail::Spread ? row.text(13) : "",
                       .sketch = detail >= SummaryDetail::Sketch ? row.text(14) : ""});
  }
  return records;
}

void StatisticsStore::save(const StatisticsOwner& owner, std::span<const SummaryRecord> records) {
  database_.changeUnsynced([&](SqlConnection& database) {
    if (records.empty() || !hasOwner(database, owner.id)) {
      return false;
    }
    int64_t id = newIds(database, std::ssize(records));
    for (const SummaryRecord& one : records) {
      removeChosen(database, owner, {one.partition, one.column});
      database.run(
          "INSERT INTO column_statistics (owner_id, database_name, table_name, partition_name, "
          "column_name, id, column_type, version, estimated_rows, is_automatic, collected_at, "
          "row_count, null_count, byte_count, distinct_count, read_rows, stretches, spread, "
          "sketch) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {owner.id, owner.database, owner.table, one.partition, one.column, id++, one.type,
           one.version, one.estimatedRows, int64_t{one.isAutomatic}, one.collectedAt, one.rows,
           one.nulls, one.bytes, one.distinct, one.readRows, one.stretches, one.spread,
           one.sketch});
    }
    return true;
  });
}

void StatisticsStore::remove(const StatisticsOwner& owner, std::span<const SummaryChoice> choices) {
  database_.change([&](SqlConnection& database) {
    for (const SummaryChoice& choice : choices) {
      removeChosen(database, owner, choice);
    }
    return !choices.empty();
  });
}

std::vector<StatisticsOwner> StatisticsStore::owners() {
  std::vector<StatisticsOwner> owners;
  for (const SqlRow& row : database_.query(
           "SELECT DISTINCT owner_id, database_name, table_name FROM column_statistics")) {
    owners.push_back({row.integer(0), row.text(1), row.text(2)});
  }
  return owners;
}

void StatisticsStore::addJobs(std::span<AnalyzeJob> jobs) {
  database_.changeUnsynced([&](SqlConnection& database) {
    insertJobs(database, jobs);
    return true;
  });
}

bool StatisticsStore::addOnlyJob(AnalyzeJob& job, std::span<const int64_t> runners) {
  return database_.changeUnsynced([&](SqlConnection& database) {
    const std::vector<int64_t> busy = numbersIn(
        database.run("SELECT runner FROM analyze_jobs WHERE ended_at = 0 AND catalog_name = ? AND "
                     "database_name = ? AND table_name = ?",
                     {job.catalog, job.database, job.table}));
    if (std::ranges::find_first_of(busy, runners) != busy.end()) {
      return false;
    }
    insertJobs(database, {&job, 1});
    return true;
  });
}

bool StatisticsStore::updateJob(const AnalyzeJob& job) {
  return database_.changeUnsynced([&](SqlConnection& database) {
    return !database
                .run(
                    "UPDATE analyze_jobs SET state = ?, finished_steps = ?, steps = ?, "
                    "started_at = ?, ended_at = ?, error = ? WHERE id = ? AND ended_at = 0 "
                    "RETURNING id",
                    {int64_t{std::to_underlying(job.state)}, job.finishedSteps, job.steps,
                     job.startedAt, job.endedAt, job.error, job.id})
                .empty();
  });
}

std::vector<AnalyzeJob> StatisticsStore::jobs() {
  std::vector<AnalyzeJob> jobs;
  for (const SqlRow& row : database_.query(
           "SELECT id, runner, catalog_name, database_name, table_name, column_names, "
           "is_automatic, created_at, state, finished_steps, steps, started_at, ended_at, error "
           "FROM analyze_jobs ORDER BY id")) {
    jobs.push_back({.id = row.integer(0),
                    .runner = row.integer(1),
                    .catalog = row.text(2),
                    .database = row.text(3),
                    .table = row.text(4),
                    .columns = row.text(5),
                    .isAutomatic = row.integer(6) != 0,
                    .createdAt = row.integer(7),
                    .state = static_cast<AnalyzeState>(row.integer(8)),
                    .finishedSteps = row.integer(9),
                    .steps = row.integer(10),
                    .startedAt = row.integer(11),
                    .endedAt = row.integer(12),
                    .error = row.text(13)});
  }
  return jobs;
}

void forgetStatisticsIfGone(SqlConnection& database, int64_t owner) {
  if (!hasOwner(database, owner)) {
    database.run("DELETE FROM column_statistics WHERE owner_id = ?", {owner});
  }
}

}  // namespace tarn
