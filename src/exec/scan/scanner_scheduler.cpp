#include "exec/scan/scanner_scheduler.h"

#include <utility>

namespace tarn {

void ScannerScheduler::submit(const void* scan, ThreadPool::Job job) {
  {
    const std::scoped_lock lock(mutex_);
    std::deque<ThreadPool::Job>& jobs = waiting_[scan];
    if (jobs.empty()) {
      turns_.push_back(scan);
    }
    jobs.push_back(std::move(job));
  }
  // The pool only learns that there is one more job. Which one is decided when a thread is free.
  threads_.submit([this] { takeNext()(); });
}

ThreadPool::Job ScannerScheduler::takeNext() {
  const std::scoped_lock lock(mutex_);
  const void* scan = turns_.front();
  turns_.pop_front();
  std::deque<ThreadPool::Job>& jobs = waiting_[scan];
  ThreadPool::Job job = std::move(jobs.front());
  jobs.pop_front();
  if (jobs.empty()) {
    waiting_.erase(scan);
  } else {
    turns_.push_back(scan);
  }
  return job;
}

}  // namespace tarn
