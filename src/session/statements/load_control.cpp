// SHOW LOAD, SHOW LOAD WARNINGS and CANCEL LOAD, with Doris's columns.
#include <algorithm>
#include <functional>
#include <utility>

#include "access/authorizer.h"
#include "session/load/load_logs.h"
#include "session/statements/job_control.h"
#include "session/statements/listing.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

Schema loadColumns() {
  using enum TypeKind;
  return {{"JobId", BigInt},          {"Label", String},         {"State", String},
          {"Progress", String},       {"Type", String},          {"EtlInfo", String},
          {"TaskInfo", String},       {"ErrorMsg", String},      {"CreateTime", String},
          {"EtlStartTime", String},   {"EtlFinishTime", String}, {"LoadStartTime", String},
          {"LoadFinishTime", String}, {"URL", String},           {"JobDetails", String},
          {"TransactionId", BigInt},  {"ErrorTablets", String},  {"User", String},
          {"Comment", String}};
}

Result::Row loadRow(const Job& job, StatementContext& context) {
  const LoadRecord& record = *job.loaded;
  const LoadReport& report = record.report;
  const auto text = textOrNull;
  const auto time = std::bind_back(shownTime, context.settings().timeZone);
  return {Value::bigInt(static_cast<int64_t>(job.id)),
          text(job.label),
          text(std::string(stateOf(job))),
          text(job.state == Job::State::Finished ? "100%" : "0%"),
          text("BROKER"),
          text(fmt::format("unselected.rows={}; dpp.abnorm.ALL={}; dpp.norm.ALL={}",
                           report.unselected.load(), report.rejected(), report.loaded.load())),
          text(job.taskInfo),
          text(errorMessageOf(
              job, record.rejectedTooMany ? "ETL_QUALITY_UNSATISFIED" : "LOAD_RUN_FAIL")),
          time(job.createdAt),
          time(job.startedAt),
          time(job.startedAt),
          time(job.startedAt),
          time(job.endedAt),
          text(context.engine().loadLogs().urlOf(record)),
          text(fmt::format(R"({{"ScannedRows":{},"FileSize":{}}})", report.total(),
                           report.bytes.load())),
          Value::bigInt(record.transaction),
          text("{}"),
          text(record.user),
          text(record.comment)};
}

LoadRecordPtr recordFor(const ast::ShowLoadWarnings& statement, StatementContext& context) {
  const LoadLogs& logs = context.engine().loadLogs();
  if (!statement.url.empty()) {
    return logs.findById(statement.url.substr(statement.url.rfind('=') + 1));
  }
  return logs.findByLabel(context.tables().qualifyDatabase(statement.database).database,
                          statement.label);
}

/// As in Doris, -1 for a load that is no job.
int64_t jobOf(const LoadRecordPtr& record, StatementContext& context) {
  const std::vector<Job> jobs = context.engine().jobs().list();
  const auto found = std::ranges::find(jobs, record, &Job::loaded);
  return found == jobs.end() ? -1 : static_cast<int64_t>(found->id);
}

}  // namespace

Result run(const ast::ShowLoad& statement, StatementContext& context) {
  ast::ListingClauses clauses = statement.clauses;
  const ast::JobSelection selection{statement.database, std::exchange(clauses.where, nullptr)};
  std::vector<Result::Row> rows;
  for (const Job& job : chosenJobs(Job::Kind::Load, selection, context)) {
    rows.push_back(loadRow(job, context));
  }
  return selectFrom(loadColumns(), rows, clauses, context);
}

Result run(const ast::ShowLoadWarnings& statement, StatementContext& context) {
  std::vector<Result::Row> rows;
  if (const LoadRecordPtr record = recordFor(statement, context);
      record && context.access().oversees(record->owner)) {
    const Value job = Value::bigInt(jobOf(record, context));
    for (const std::string& row : record->report.rejectedRows()) {
      rows.push_back({job, Value::string(record->label), Value::string(row)});
    }
  }
  using enum TypeKind;
  return Result::ofRows({{"JobId", BigInt}, {"Label", String}, {"ErrorMsgDetail", String}}, rows);
}

Result run(const ast::CancelLoad& statement, StatementContext& context) {
  return cancelJobs(Job::Kind::Load, {statement.database, statement.where}, context);
}

}  // namespace tarn
