#include "session/statistics/analyze_jobs.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "base/log.h"
#include "base/work_scope.h"
#include "cluster/cluster_node.h"
#include "session/local_time.h"
#include "session/statistics/statistics_cache.h"

namespace tarn {
namespace {

constexpr size_t kMostWaiting = 10'000;
/// As Doris's analyze_timeout.
constexpr uint64_t kTimeoutSeconds = uint64_t{12} * 60 * 60;
constexpr uint64_t kAutomaticSampleRows = 1'000'000;
constexpr auto kPauseAfterFailure = std::chrono::hours(1);
constexpr std::string_view kStopped = "Its server was stopped";
constexpr std::string_view kKilled = "It was cancelled by KILL ANALYZE";

AnalyzeJob jobFor(const AnalyzeRequest& request) {
  const auto& [table, columns, partitions] = request.choice;
  return {.catalog = table.catalog,
          .database = table.database,
          .table = table.table,
          .columns = columns.empty() ? "*" : fmt::format("[{}]", fmt::join(columns, ",")),
          .isAutomatic = request.renewal == Renewal::Automatic,
          .createdAt = presentInstant()};
}

}  // namespace

AnalyzeJobs::~AnalyzeJobs() {
  thread_.request_stop();
  const std::scoped_lock lock(mutex_);
  cancellation_->cancel(Error(ErrorKind::User, ErrorCode::Cancelled, std::string(kStopped)));
}

void AnalyzeJobs::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

std::vector<AnalyzeJob> AnalyzeJobs::submit(std::span<const AnalyzeRequest> requests,
                                            StatementContext& context) {
  if (const std::scoped_lock lock(mutex_); queue_.size() >= kMostWaiting) {
    throwError(ErrorKind::Resource, ErrorCode::General,
               "Too many ANALYZE jobs are waiting: the limit is {}", kMostWaiting);
  }
  const int64_t self = runners().self;
  std::vector<AnalyzeJob> jobs;
  for (const AnalyzeRequest& request : requests) {
    jobs.emplace_back(jobFor(request)).runner = self;
  }
  engine_.statistics().store().addJobs(jobs);
  for (const auto& [job, request] : std::views::zip(jobs, requests)) {
    Task task{job, request, context.state().identity, context.variables()};
    if (!thread_.joinable()) {
      perform(task, context.cancellation());
      if (task.job.state == AnalyzeState::Failed) {
        throwUser(ErrorCode::General, "Cannot analyze '{}': {}", job.table, task.job.error);
      }
      continue;
    }
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(task));
    isWoken_ = true;
    woken_.notify_one();
  }
  return jobs;
}

void AnalyzeJobs::want(const TableName& table, const std::string& column, const Identity& identity,
                       std::chrono::seconds delay) {
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  const auto pause = pauses_.find(table);
  if (wishes_.size() >= kMostWaiting || (pause != pauses_.end() && now < pause->second)) {
    return;
  }
  const auto [wish, isNew] = wishes_.try_emplace(table);
  wish->second.columns.insert(column);
  if (isNew || now + delay < wish->second.dueAt) {
    wish->second.identity = identity;
    wish->second.dueAt = now + delay;
    isWoken_ = true;
    woken_.notify_one();
  }
}

std::vector<AnalyzeJob> AnalyzeJobs::list() {
  std::vector<AnalyzeJob> jobs = engine_.statistics().store().jobs();
  const std::vector<int64_t> present = runners().present;
  for (AnalyzeJob& job : jobs) {
    if (!job.hasEnded() && !std::ranges::contains(present, job.runner)) {
      job.state = AnalyzeState::Failed;
      job.error = kStopped;
    }
  }
  return jobs;
}

void AnalyzeJobs::kill(int64_t job) {
  std::vector<AnalyzeJob> jobs = list();
  const auto found = std::ranges::find(jobs, job, &AnalyzeJob::id);
  if (found == jobs.end() || found->hasEnded()) {
    throwUser(ErrorCode::General, "No ANALYZE job {} is waiting or running", job);
  }
  found->state = AnalyzeState::Failed;
  found->endedAt = presentInstant();
  found->error = kKilled;
  engine_.statistics().store().updateJob(*found);
  const std::scoped_lock lock(mutex_);
  if (runningJob_ == job) {
    cancellation_->interrupt();
  }
}

AnalyzeJobs::Runners AnalyzeJobs::runners() {
  ClusterNode* cluster = engine_.clusterNode();
  if (cluster == nullptr) {
    return {engine_.self().startedAt, {engine_.self().startedAt}};
  }
  Runners found;
  for (const Member& member : cluster->membership().refresh()) {
    found.self = member.record.address == engine_.self().address ? member.record.id : found.self;
    if (member.isAlive) {
      found.present.push_back(member.record.id);
    }
  }
  return found;
}

void AnalyzeJobs::run(const std::stop_token& stop) {
  while (std::optional<Task> task = next(stop)) {
    // Only this thread replaces it.
    perform(*task, cancellation_);
    if (task->job.isAutomatic && task->job.state == AnalyzeState::Failed) {
      const Clock::time_point now = Clock::now();
      const std::scoped_lock lock(mutex_);
      std::erase_if(pauses_, [&](const auto& pause) { return pause.second < now; });
      pauses_[task->request.choice.table] = now + kPauseAfterFailure;
    }
  }
}

std::optional<AnalyzeJobs::Task> AnalyzeJobs::next(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    cancellation_ = std::make_shared<Cancellation>();
    runningJob_ = 0;
    if (!queue_.empty()) {
      Task task = std::move(queue_.front());
      queue_.pop_front();
      return task;
    }
    const auto first =
        std::ranges::min_element(wishes_, {}, [](const auto& wish) { return wish.second.dueAt; });
    const auto wakes = [this] { return std::exchange(isWoken_, false); };
    if (first == wishes_.end()) {
      woken_.wait(lock, stop, wakes);
    } else if (const Clock::time_point dueAt = first->second.dueAt; dueAt > Clock::now()) {
      woken_.wait_until(lock, stop, dueAt, wakes);
    } else {
      const auto wish = wishes_.extract(first);
      return taskFor(wish.key(), wish.mapped());
    }
  }
  return std::nullopt;
}

AnalyzeJobs::Task AnalyzeJobs::taskFor(const TableName& table, const Wish& wish) const {
  const AnalyzeRequest request{
      .choice = {.table = table, .columns = {std::from_range, wish.columns}},
      .renewal = Renewal::Automatic,
      .sampleRows = kAutomaticSampleRows};
  return {jobFor(request), request, wish.identity, engine_.defaults()};
}

/// It does not throw.
void AnalyzeJobs::perform(Task& task, const std::shared_ptr<Cancellation>& cancellation) {
  AnalyzeJob& job = task.job;
  try {
    analyze(task, cancellation);
    job.state = AnalyzeState::Finished;
    job.finishedSteps = job.steps;
  } catch (...) {
    job.error = Error::current().what();
    // An automatic job that never began lost its table or its turn, and the next query asks again.
    job.state = job.id == 0 ? job.state : AnalyzeState::Failed;
  }
  job.endedAt = presentInstant();
  if (job.id != 0) {
    runOrLog("SHOW ANALYZE will not show the end of job", std::to_string(job.id),
             [&] { engine_.statistics().store().updateJob(job); });
  }
}

void AnalyzeJobs::analyze(Task& task, const std::shared_ptr<Cancellation>& cancellation) {
  SessionState state{.identity = task.identity, .variables = task.variables};
  state.variables.settings.queryTimeout = kTimeoutSeconds;
  StatementContext context(engine_, state, cancellation);
  const WorkScope scope(*cancellation);
  if (!task.job.isAutomatic) {
    report(task.job, 0, 0);
  }
  AnalyzedTable table(task.request.choice, context);
  // Without versions it would read another server's table again and again.
  if (task.job.isAutomatic && table.table().rowsVersion().empty()) {
    return;
  }
  table.analyze(task.request,
                [&](size_t finished, size_t steps) { report(task.job, finished, steps); });
}

void AnalyzeJobs::report(AnalyzeJob& job, size_t finished, size_t steps) {
  StatisticsStore& store = engine_.statistics().store();
  if (job.id == 0) {
    const Runners known = runners();
    AnalyzeJob claimed = job;
    claimed.runner = known.self;
    if (!store.addOnlyJob(claimed, known.present)) {
      throwUser(ErrorCode::Cancelled, "Another job is analyzing the table");
    }
    job = std::move(claimed);
  }
  job.state = AnalyzeState::Running;
  job.startedAt = job.startedAt == 0 ? presentInstant() : job.startedAt;
  job.finishedSteps = static_cast<int64_t>(finished);
  job.steps = static_cast<int64_t>(steps);
  {
    const std::scoped_lock lock(mutex_);
    runningJob_ = job.id;
  }
  if (!store.updateJob(job)) {
    throwUser(ErrorCode::Cancelled, "{}", kKilled);
  }
}

}  // namespace tarn
