#include "base/thread_pool.h"

#include <utility>

namespace tarn {
namespace {

/// A stream of urgent jobs leaves ordinary ones a turn after this many.
constexpr size_t kMostOvertakes = 7;

}  // namespace

ThreadPool::ThreadPool(size_t threads) {
  threads_.reserve(threads);
  for (size_t i = 0; i < threads; ++i) {
    threads_.emplace_back([this] { work(); });
  }
}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

void ThreadPool::submit(Job job, Urgency urgency) {
  {
    const std::scoped_lock lock(mutex_);
    (urgency == Urgency::Urgent ? urgent_ : ordinary_).push_back(std::move(job));
  }
  changed_.notify_one();
}

bool ThreadPool::hasBacklog(Urgency least) const {
  const std::scoped_lock lock(mutex_);
  return !urgent_.empty() || (least == Urgency::Ordinary && !ordinary_.empty());
}

ThreadPool::Job ThreadPool::takeNext() {
  const bool overtakes = !urgent_.empty() && (ordinary_.empty() || overtakes_ < kMostOvertakes);
  overtakes_ = overtakes ? overtakes_ + 1 : 0;
  std::deque<Job>& jobs = overtakes ? urgent_ : ordinary_;
  Job job = std::move(jobs.front());
  jobs.pop_front();
  return job;
}

void ThreadPool::work() {
  const auto hasJobs = [this] { return !ordinary_.empty() || !urgent_.empty(); };
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopping_ || hasJobs(); });
    if (!hasJobs()) {
      return;
    }
    Job job = takeNext();
    lock.unlock();
    job();
  }
}

}  // namespace tarn
