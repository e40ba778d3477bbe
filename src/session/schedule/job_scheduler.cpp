#include "session/schedule/job_scheduler.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/log.h"
#include "cluster/cluster_node.h"
#include "session/engine.h"
#include "session/local_time.h"
#include "session/schedule/job_runner.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

/// One statement can use every worker, so more at once would only share them.
constexpr size_t kMostRuns = 4;
/// How soon it notices what another node has changed, or that the store is back.
constexpr int64_t kLookInterval = kMicrosPerSecond / 2;
/// A single node is woken for every change, so this matters only if its clock is set.
constexpr int64_t kLongestSleep = kMicrosPerMinute;
/// By then a silent node's writes to Tarn's own tables have been aborted.
constexpr int64_t kLongestSilence = 40 * kMicrosPerSecond;

}  // namespace

JobScheduler::JobScheduler(Engine& engine, MetadataStore& store)
    : engine_(engine), metadata_(store), schedules_(store.schedules()) {}

JobScheduler::~JobScheduler() {
  thread_ = {};
  for (JobRunner& runner : runners_) {
    runner.cancel("The server was stopped");
  }
  std::ranges::for_each(runners_, &JobRunner::awaitEnd);
  runOrLog("The end of a job's run is not recorded", [this] { recordOutcomes(); });
}

void JobScheduler::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void JobScheduler::wake() {
  const std::scoped_lock lock(mutex_);
  isWoken_ = true;
  woken_.notify_one();
}

void JobScheduler::run(const std::stop_token& stop) {
  bool hasFailed = false;
  while (!stop.stop_requested()) {
    int64_t nextLook = 0;
    try {
      nextLook = look();
      hasFailed = false;
    } catch (...) {
      if (!std::exchange(hasFailed, true) && !jobs_.empty()) {
        logError(fmt::format("Scheduled jobs must wait: {}", Error::current().what()));
      }
      nextLook = presentInstant() + kLookInterval;
    }
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, std::chrono::microseconds(nextLook - presentInstant()),
                    [this] { return std::exchange(isWoken_, false); });
  }
}

int64_t JobScheduler::look() {
  recordOutcomes();
  if (const int64_t change = metadata_.changeCount(); change != seenChange_) {
    jobs_ = schedules_.jobs();
    openRuns_ = schedules_.openRuns();
    seenChange_ = change;
  }
  passOnCancellations();
  const int64_t now = presentInstant();
  const auto isDueNow = [&](const ScheduledJob& job) { return isDue(job, now); };
  if (!openRuns_.empty() || std::ranges::any_of(jobs_, isDueNow)) {
    if (const std::optional<int64_t> node = endAbandonedRuns()) {
      beginDueRuns(*node);
    }
  }
  int64_t nextLook = now + (engine_.clusterNode() != nullptr ? kLookInterval : kLongestSleep);
  for (const ScheduledJob& job : jobs_) {
    nextLook = job.dueAt > now && !job.isPaused ? std::min(nextLook, job.dueAt) : nextLook;
  }
  return nextLook;
}

void JobScheduler::recordOutcomes() {
  for (auto runner = runners_.begin(); runner != runners_.end();) {
    const std::optional<JobRun> outcome = runner->outcome();
    if (outcome) {
      schedules_.endRun(*outcome);
    }
    runner = outcome ? runners_.erase(runner) : std::next(runner);
    runnerCount_ = runners_.size();
  }
}

void JobScheduler::passOnCancellations() {
  for (JobRunner& runner : runners_) {
    // One that is not open has been dropped with its job, or was taken for abandoned.
    const auto run = std::ranges::find(openRuns_, runner.id(), &JobRun::id);
    if (run == openRuns_.end() || run->state == RunState::Cancelling) {
      runner.cancel("It was cancelled by CANCEL TASK");
    }
  }
}

std::optional<int64_t> JobScheduler::endAbandonedRuns() {
  std::optional<int64_t> self = 0;
  std::vector<int64_t> present;
  if (ClusterNode* cluster = engine_.clusterNode()) {
    self.reset();
    for (const Member& member : cluster->membership().refresh()) {
      if (member.record.address == engine_.self().address) {
        self = member.record.id;
      } else if (member.isAlive || member.record.silentFor < kLongestSilence) {
        present.push_back(member.record.id);
      }
    }
  }
  for (JobRun run : openRuns_) {
    if (!std::ranges::contains(present, run.node) &&
        !std::ranges::contains(runners_, run.id, &JobRunner::id)) {
      run.state = RunState::Failed;
      run.endedAt = presentInstant();
      run.error = "Its node stopped, and it is not known whether the statement had committed";
      schedules_.endRun(run);
      wake();
    }
  }
  return self;
}

void JobScheduler::beginDueRuns(int64_t node) {
  // The longest overdue goes first, so that busy jobs cannot starve another.
  std::ranges::stable_sort(jobs_, {}, &ScheduledJob::dueAt);
  for (const ScheduledJob& job : jobs_) {
    const int64_t now = presentInstant();
    if (isDraining_ || runners_.size() == kMostRuns || !isDue(job, now)) {
      continue;
    }
    if (const std::optional<int64_t> id = schedules_.beginRun(job, node, now)) {
      runners_.emplace_back(engine_, job, JobRun{.id = *id, .job = job.id}, [this] { wake(); });
      runnerCount_ = runners_.size();
      wake();
    }
  }
}

bool JobScheduler::isDue(const ScheduledJob& job, int64_t time) const {
  return job.dueAt != 0 && job.dueAt <= time && !job.isPaused &&
         !std::ranges::contains(openRuns_, job.id, &JobRun::job);
}

}  // namespace tarn
