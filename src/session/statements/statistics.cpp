// ANALYZE, its jobs, and DROP STATS.
#include <algorithm>

#include "access/authorizer.h"
#include "session/local_time.h"
#include "session/statements/listing.h"
#include "session/statements/statements.h"
#include "session/statistics/analyze_jobs.h"
#include "session/statistics/statistics_cache.h"

namespace tarn {
namespace {

std::vector<AnalyzeRequest> requestsOf(const ast::Analyze& statement, StatementContext& context) {
  AnalyzeRequest request{.renewal = statement.isIncremental ? Renewal::Changed : Renewal::All,
                         .sampleRows = statement.sampleRows,
                         .samplePercent = statement.samplePercent};
  if (!statement.isOfDatabase) {
    request.choice = choiceOf(statement.target, context);
    // What is wrong with the statement fails that, and not its job.
    [[maybe_unused]] const AnalyzedTable checked(request.choice, context);
    return {request};
  }
  const auto [name, database] = context.tables().qualifyDatabase(statement.target.table);
  const Catalog& catalog = context.catalogs().catalogWithDatabase(name, database);
  const std::vector<std::string> views = catalog.views(database);
  std::vector<AnalyzeRequest> requests;
  for (const std::string& table : catalog.tables(database)) {
    if (!std::ranges::binary_search(views, table)) {
      request.choice.table = {name, database, table};
      requests.push_back(request);
    }
  }
  return requests;
}

/// A table that fails does not keep the others from their turn.
void analyzeNow(std::span<const AnalyzeRequest> requests, StatementContext& context) {
  std::optional<Error> first;
  for (const AnalyzeRequest& request : requests) {
    try {
      AnalyzedTable(request.choice, context).analyze(request, [](size_t, size_t) {});
    } catch (const Error& error) {
      context.cancellation()->throwIfCancelled();
      first = first.value_or(
          error.within(fmt::format("Cannot analyze '{}'", request.choice.table.table)));
    }
  }
  if (first) {
    throw Error(*first);
  }
}

void dropExpired(StatementContext& context) {
  StatisticsStore& store = context.engine().statistics().store();
  const SummaryChoice all;
  for (const StatisticsOwner& owner : store.owners()) {
    for (const CatalogSet::Entry& entry : context.catalogs().entries | std::views::values) {
      if (entry.record.id == owner.id &&
          !entry.catalog->findTable(owner.database, owner.table, context.settings())) {
        store.remove(owner, {&all, 1});
      }
    }
  }
}

std::string progressOf(const AnalyzeJob& job) {
  const bool isAtStep = job.finishedSteps < job.steps;
  return fmt::format("{} Finished  |  {:d} Failed  |  {:d} In Progress  |  {} Total",
                     job.finishedSteps, isAtStep && job.state == AnalyzeState::Failed,
                     isAtStep && job.state == AnalyzeState::Running, job.steps);
}

Result::Row analyzeRow(const AnalyzeJob& job, std::string_view zone) {
  constexpr auto kStates = std::to_array({"PENDING", "RUNNING", "FINISHED", "FAILED"});
  const auto timeOf = [&](int64_t instant) { return timeOrNull(instant, zone); };
  return {Value::bigInt(job.id),
          Value::string(job.catalog),
          Value::string(job.database),
          Value::string(job.table),
          Value::string(job.columns),
          Value::string(job.isAutomatic ? "SYSTEM" : "MANUAL"),
          Value::string("FUNDAMENTALS"),
          Value::string(asText(job.error)),
          timeOf(std::max({job.createdAt, job.startedAt, job.endedAt})),
          Value::string(kStates.at(std::to_underlying(job.state) - 1)),
          Value::string(progressOf(job)),
          Value::string(job.isAutomatic ? "AUTOMATIC" : "ONCE"),
          timeOf(job.startedAt),
          timeOf(job.endedAt)};
}

}  // namespace

Result run(const ast::Analyze& statement, StatementContext& context) {
  const std::vector<AnalyzeRequest> requests = requestsOf(statement, context);
  if (statement.isSync) {
    analyzeNow(requests, context);
    return {};
  }
  std::vector<Result::Row> rows;
  for (const AnalyzeJob& job : context.engine().analyzeJobs().submit(requests, context)) {
    rows.push_back({Value::bigInt(job.id), Value::string(job.catalog), Value::string(job.database),
                    Value::string(job.table), Value::string(job.columns)});
  }
  using enum TypeKind;
  return Result::ofRows({{"Job_Id", BigInt},
                         {"Catalog_Name", String},
                         {"DB_Name", String},
                         {"Table_Name", String},
                         {"Columns", String}},
                        rows);
}

Result run(const ast::DropStatistics& statement, StatementContext& context) {
  if (statement.target) {
    AnalyzedTable(choiceOf(*statement.target, context), context).drop();
  } else {
    dropExpired(context);
  }
  return {};
}

Result run(const ast::ShowAnalyze& statement, StatementContext& context) {
  const std::optional<TableName> table =
      statement.table.empty() ? std::nullopt
                              : std::optional(context.tables().qualify(statement.table));
  std::vector<Result::Row> rows;
  for (const AnalyzeJob& job : context.engine().analyzeJobs().list()) {
    if (!context.access().sees({job.catalog, job.database, job.table})) {
      continue;
    }
    if (statement.job ? std::cmp_equal(job.id, *statement.job)
                      : job.isAutomatic == statement.isAutomatic &&
                            (!table || *table == TableName{job.catalog, job.database, job.table})) {
      rows.push_back(analyzeRow(job, context.settings().timeZone));
    }
  }
  using enum TypeKind;
  return selectFrom({{"job_id", BigInt},
                     {"catalog_name", String},
                     {"db_name", String},
                     {"tbl_name", String},
                     {"col_name", String},
                     {"job_type", String},
                     {"analysis_type", String},
                     {"message", String},
                     {"last_exec_time_in_ms", DateTime},
                     {"state", String},
                     {"progress", String},
                     {"schedule_type", String},
                     {"start_time", DateTime},
                     {"end_time", DateTime}},
                    rows, statement.clauses, context);
}

Result run(const ast::KillAnalyze& statement, StatementContext& context) {
  context.engine().analyzeJobs().kill(std::min<uint64_t>(statement.job, INT64_MAX));
  return {};
}

}  // namespace tarn
