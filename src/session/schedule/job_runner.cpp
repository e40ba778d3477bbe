#include "session/schedule/job_runner.h"

#include <utility>

#include "session/local_time.h"
#include "session/statements/statements.h"
#include "sql/parser.h"

namespace tarn {
namespace {

/// Of the one row that INTO OUTFILE gives.
constexpr size_t kTotalRowsColumn = 1;

}  // namespace

JobRunner::JobRunner(Engine& engine, ScheduledJob job, JobRun run, std::function<void()> onEnd)
    : job_(std::move(job)), run_(std::move(run)), session_(engine, [] {}) {
  thread_ = std::jthread([this, onEnd = std::move(onEnd)] {
    try {
      run_.rows = static_cast<int64_t>(execute());
      run_.state = RunState::Succeeded;
    } catch (...) {
      const Error error = Error::current();
      run_.state = error.code() == ErrorCode::Cancelled ? RunState::Cancelled : RunState::Failed;
      run_.error = asText(error.what());
    }
    run_.endedAt = presentInstant();
    hasEnded_ = true;
    hasEnded_.notify_all();
    onEnd();
  });
}

std::optional<JobRun> JobRunner::outcome() const {
  if (!hasEnded_) {
    return std::nullopt;
  }
  JobRun run = run_;
  if (run.state == RunState::Cancelled && !reason_.empty()) {
    run.error = reason_;
  }
  return run;
}

void JobRunner::cancel(std::string_view reason) {
  if (reason_.empty()) {
    reason_ = reason;
    session_.kill();
  }
}

uint64_t JobRunner::execute() {
  session_.actFor({job_.user, job_.host, job_.account});
  session_.perform([this](StatementContext& context) {
    context.state().current = {job_.catalog, job_.database};
    for (const auto& [name, value] : job_.variables) {
      assignVariable(context.state().variables, name, Value::string(value));
    }
  });
  const auto [statement, hints] =
      parseStatement(job_.sql, {}, SqlMode::of(session_.state().variables.sqlMode));
  // By itself it would return before its work had begun.
  if (const auto* exported = std::get_if<ast::ExportTable>(&statement)) {
    uint64_t rows = 0;
    session_.perform([&](StatementContext& context) { rows = exportNow(*exported, context); },
                     hints, job_.sql);
    return rows;
  }
  Result result = session_.execute(statement, hints, job_.sql);
  const std::optional<Batch> summary = result.next();
  // Only a result that is read to its end counts as finished.
  result.next();
  return summary ? static_cast<uint64_t>(summary->columns[kTotalRowsColumn]->valueAt(0).asInteger())
                 : result.effect().rows;
}

}  // namespace tarn
