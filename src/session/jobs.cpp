#include "session/jobs.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/names.h"
#include "session/history/audit_log.h"
#include "session/local_time.h"

namespace tarn {
namespace {

using State = Job::State;

/// One job can use every worker, so more at once would only share them and take more memory.
constexpr size_t kMostRunning = 4;
constexpr size_t kMostQueued = 1000;
constexpr size_t kMostRemembered = 1000;

std::string withdrawalOf(const Job& job) {
  return fmt::format("The job was cancelled by CANCEL {}", toUpperAscii(job.noun()));
}

/// The label of a load that has committed is held by its database, and ends with that.
bool holdsLabel(const Job& job) {
  return job.kind == Job::Kind::Load ? !job.hasEnded() : job.state != State::Cancelled;
}

}  // namespace

Jobs::Jobs(AuditLog& audit) : audit_(audit), threads_(kMostRunning) {}

Jobs::~Jobs() {
  interruptAll();
}

void Jobs::submit(Job job, std::shared_ptr<Cancellation> cancellation, Work work) {
  const auto entry = std::make_shared<Entry>(std::move(job), std::move(cancellation));
  {
    const std::scoped_lock lock(mutex_);
    requireRoomFor(entry->job);
    entry->job.id = ++lastId_;
    entry->job.createdAt = presentInstant();
    entries_.emplace(lastId_, entry);
    ++queued_;
  }
  // A job that is still waiting has nothing to undo, so it ends at once.
  entry->cancellation->event().subscribe([this, weak = std::weak_ptr(entry)] {
    const EntryPtr cancelled = weak.lock();
    const std::scoped_lock lock(mutex_);
    if (cancelled && cancelled->job.state == State::Pending) {
      end(*cancelled, cancelled->cancellation->reason());
    }
  });
  threads_.submit(
      [this, entry, work = std::move(work)]() mutable { run(*entry, std::move(work)); });
}

void Jobs::requireRoomFor(const Job& job) const {
  if (queued_ >= kMostQueued) {
    throwError(ErrorKind::Resource, ErrorCode::General,
               "{} jobs are waiting already, which is the limit", kMostQueued);
  }
  for (const EntryPtr& entry : std::views::values(entries_)) {
    const Job& other = entry->job;
    if (other.kind == job.kind && other.label == job.label &&
        other.table.catalog == job.table.catalog && other.table.database == job.table.database &&
        holdsLabel(other)) {
      throwUser(ErrorCode::General, "Label [{}] has already been used, by the {} job {}", job.label,
                job.noun(), other.id);
    }
  }
}

void Jobs::run(Entry& entry, Work work) {
  {
    const std::scoped_lock lock(mutex_);
    --queued_;
    if (entry.job.hasEnded()) {
      return;
    }
    entry.job.state = State::Running;
    entry.job.startedAt = presentInstant();
  }
  std::optional<Error> error;
  try {
    std::exchange(work, nullptr)();
  } catch (...) {
    error = Error::current();
  }
  const std::scoped_lock lock(mutex_);
  end(entry, std::move(error));
}

void Jobs::end(Entry& entry, std::optional<Error> error) {
  Job& job = entry.job;
  job.state = error ? State::Cancelled : State::Finished;
  job.endedAt = presentInstant();
  job.wasWithdrawn = error && error->what() == withdrawalOf(job);
  job.error = std::move(error);
  failures_ += job.hasFailed() ? 1 : 0;
  audit_.noteJob(job);
  ended_.notify_all();

  auto ended = entries_ | std::views::filter([&](const auto& other) {
                 return other.second->job.hasEnded() && other.first != job.id;
               });
  if (std::cmp_greater_equal(std::ranges::distance(ended), kMostRemembered)) {
    entries_.erase(ended.begin().base());
  }
}

std::vector<Job> Jobs::list() const {
  const std::scoped_lock lock(mutex_);
  return entries_ | std::views::values | std::views::transform(&Entry::job) |
         std::ranges::to<std::vector>();
}

uint64_t Jobs::failures() const {
  const std::scoped_lock lock(mutex_);
  return failures_;
}

std::vector<std::pair<Job, Jobs::EntryPtr>> Jobs::unfinished() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<Job, EntryPtr>> jobs;
  // The newest come first, so that to cancel a running job does not start one that is to follow it.
  for (const EntryPtr& entry : entries_ | std::views::values | std::views::reverse) {
    if (!entry->job.hasEnded()) {
      jobs.emplace_back(entry->job, entry);
    }
  }
  return jobs;
}

size_t Jobs::withdraw(const Filter& isChosen) {
  std::vector<EntryPtr> chosen;
  for (const auto& [job, entry] : unfinished()) {
    if (isChosen(job)) {
      entry->cancellation->cancel({ErrorKind::User, ErrorCode::Cancelled, withdrawalOf(job)});
      chosen.push_back(entry);
    }
  }
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [&] { return std::ranges::all_of(chosen, &Job::hasEnded, &Entry::job); });
  return std::ranges::count_if(chosen, &Job::wasWithdrawn, &Entry::job);
}

void Jobs::interruptAll() {
  for (const auto& [job, entry] : unfinished()) {
    entry->cancellation->interrupt();
  }
}

void Jobs::awaitAll() {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] {
    return std::ranges::all_of(std::views::values(entries_), &Job::hasEnded, &Entry::job);
  });
}

}  // namespace tarn
