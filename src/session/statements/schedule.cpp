// Making and controlling scheduled jobs.
#include <algorithm>
#include <ranges>

#include "base/names.h"
#include "session/local_time.h"
#include "session/schedule/job_scheduler.h"
#include "session/statements/own_tables.h"
#include "session/statements/statements.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

/// Each node reads them all after every change to the metadata store.
constexpr size_t kMostJobs = 1000;

int64_t instantOrNow(const ast::JobTime& time, int64_t now, const std::string& zone) {
  return time.text ? instantOf(*time.text, zone) : now;
}

Schedule scheduleOf(const ast::CreateJob& statement, int64_t now, const std::string& zone) {
  const int64_t interval = std::chrono::microseconds(statement.interval).count();
  return {
      .startsAt = statement.starts ? instantOrNow(*statement.starts, now, zone) : now + interval,
      .interval = interval,
      .endsAt = statement.ends ? instantOrNow(*statement.ends, now, zone) : 0};
}

/// Those that the session has changed, and its zone, which another server may not start in.
Properties variablesToKeep(const Variables& session) {
  Properties kept{{"time_zone", session.settings.timeZone}};
  for (const auto& [name, variable] : allVariables()) {
    if (const Value value = variable.get(session); variable.set && value != variable.get({})) {
      kept[name] = value.toString();
    }
  }
  return kept;
}

[[noreturn]] void throwUnknownJob(const std::string& name, std::span<const ScheduledJob> jobs) {
  const auto names =
      std::ranges::to<std::vector>(jobs | std::views::transform(&ScheduledJob::name));
  throwUser(ErrorCode::General, "Unknown job '{}'{}", name, didYouMean(name, names));
}

/// False if the job has been dropped meanwhile.
bool control(const ast::ControlJob& statement, const ScheduledJob& job, ScheduleStore& store) {
  switch (statement.action) {
    case ast::ControlJob::Action::Pause:
      return store.pause(job.id);
    case ast::ControlJob::Action::Resume: {
      const bool repeats = job.schedule.interval != 0;
      return store.resume(job.id, repeats ? job.schedule.firstAfter(presentInstant()) : job.dueAt);
    }
    case ast::ControlJob::Action::Drop:
      return store.remove(job.id);
    case ast::ControlJob::Action::CancelTask:
      break;
  }
  const auto isNamed = [&](const JobRun& run) {
    return run.job == job.id && std::cmp_equal(run.id, statement.task);
  };
  if (std::ranges::none_of(store.openRuns(), isNamed) ||
      !store.askToCancel(static_cast<int64_t>(statement.task))) {
    throwUser(ErrorCode::General, "Job '{}' is not running a task {}", job.name, statement.task);
  }
  return true;
}

}  // namespace

Result run(const ast::CreateJob& statement, StatementContext& context) {
  requireWritable(context);
  requireName(statement.name, "A job");
  if (!statement.table.empty()) {
    context.tables().table(context.tables().qualify(statement.table));
  }
  const int64_t now = presentInstant();
  const SessionState& session = context.state();
  ScheduledJob job{.name = statement.name,
                   .comment = statement.comment,
                   .schedule = scheduleOf(statement, now, session.variables.settings.timeZone),
                   .createdAt = now,
                   .sql = statement.sql,
                   .user = session.identity.user,
                   .host = session.identity.host,
                   .account = session.identity.account,
                   .catalog = session.current.catalog,
                   .database = session.current.database,
                   .variables = variablesToKeep(session.variables)};
  // A time that is written in whole seconds may be the present one.
  job.dueAt = job.schedule.firstAfter(now - kMicrosPerSecond);

  JobScheduler& scheduler = context.engine().scheduler();
  const std::vector<ScheduledJob> jobs = scheduler.store().jobs();
  if (!std::ranges::contains(jobs, job.name, &ScheduledJob::name)) {
    if (job.dueAt == 0) {
      throwUser(ErrorCode::WrongArguments,
                "Job '{}' would never run: none of its times lies ahead. It is now {}", job.name,
                localDateTime(now, context.settings().timeZone).toString());
    }
    if (jobs.size() >= kMostJobs) {
      throwError(ErrorKind::Resource, ErrorCode::General,
                 "There are {} jobs already, which is the limit. Drop those that have finished",
                 kMostJobs);
    }
    if (scheduler.store().add(job)) {
      scheduler.wake();
      return {};
    }
  }
  if (!statement.ifNotExists) {
    throwUser(ErrorCode::General, "Job '{}' already exists", job.name);
  }
  return {};
}

Result run(const ast::ControlJob& statement, StatementContext& context) {
  requireWritable(context);
  JobScheduler& scheduler = context.engine().scheduler();
  const std::vector<ScheduledJob> jobs = scheduler.store().jobs();
  const auto job = std::ranges::find(jobs, statement.name, &ScheduledJob::name);
  if ((job == jobs.end() || !control(statement, *job, scheduler.store())) && !statement.ifExists) {
    throwUnknownJob(statement.name, jobs);
  }
  scheduler.wake();
  return {};
}

}  // namespace tarn
