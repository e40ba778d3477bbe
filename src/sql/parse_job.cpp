// CREATE, PAUSE, RESUME and DROP JOB, and CANCEL TASK.
#include <array>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

constexpr std::chrono::seconds kLongestInterval = std::chrono::years(100);

/// What follows DO. It gives the table that this names first.
ast::Name action(TokenCursor& in, bool repeats) {
  if (in.accept("INSERT")) {
    const ast::Insert statement = insert(in);
    if (repeats && !statement.label.empty()) {
      throwUser(ErrorCode::WrongArguments, "A label serves once, so a job that repeats takes none");
    }
    return statement.table;
  }
  if (in.accept("EXPORT")) {
    return exportTable(in).table;
  }
  if (!atQuery(in) || !outermostQuery(in)->outfile) {
    throwUser(ErrorCode::NotSupported,
              "A job runs an INSERT, an EXPORT TABLE, or a query with INTO OUTFILE");
  }
  return {};
}

}  // namespace

ast::JobTime jobTime(TokenCursor& in) {
  if (!in.acceptAny({"CURRENT_TIMESTAMP", "NOW"})) {
    return {in.expectString("CURRENT_TIMESTAMP, or a time")};
  }
  if (in.accept("(")) {
    in.expect(")");
  }
  return {};
}

std::chrono::seconds scheduleInterval(TokenCursor& in) {
  using namespace std::chrono;
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, seconds>>(
      {{"SECOND", 1s}, {"MINUTE", 1min}, {"HOUR", 1h}, {"DAY", days(1)}, {"WEEK", weeks(1)}});
  const uint64_t count = in.expectInteger("a number");
  for (const auto& [word, unit] : kUnits) {
    if (!in.accept(word)) {
      continue;
    }
    if (count == 0 || std::cmp_greater(count, kLongestInterval / unit)) {
      throwUser(ErrorCode::WrongArguments, "A schedule's interval is from a second to 100 years");
    }
    return unit * count;
  }
  in.fail("SECOND, MINUTE, HOUR, DAY or WEEK");
}

ast::CreateJob createJob(TokenCursor& in) {
  ast::CreateJob result{.ifNotExists = ifNotExists(in)};
  result.name = in.expectName("a job's name");
  in.expect("ON");
  in.expect("SCHEDULE");
  if (in.accept("AT")) {
    result.starts = jobTime(in);
  } else if (in.accept("EVERY")) {
    result.interval = scheduleInterval(in);
    result.starts = in.accept("STARTS") ? std::optional(jobTime(in)) : std::nullopt;
    result.ends = in.accept("ENDS") ? std::optional(jobTime(in)) : std::nullopt;
  } else {
    in.fail("AT or EVERY");
  }
  result.comment = comment(in);
  in.expect("DO");
  const char* const start = in.peek().text.data();
  result.table = action(in, result.interval.count() > 0);
  if (in.readsUserVariable()) {
    throwUser(ErrorCode::NotSupported, "A job has no @variables. Write their values into it");
  }
  result.sql = in.textSince(start);
  return result;
}

ast::ControlJob controlJob(TokenCursor& in, ast::ControlJob::Action action) {
  using enum ast::ControlJob::Action;
  ast::ControlJob result{.action = action, .ifExists = action == Drop && ifExists(in)};
  in.expect("WHERE");
  in.expect("JOBNAME");
  in.expect("=");
  result.name = in.expectString("a job's name");
  if (action == CancelTask) {
    in.expect("AND");
    in.expect("TASKID");
    in.expect("=");
    result.task = in.expectInteger("a task's id");
  }
  return result;
}

}  // namespace tarn::grammar
