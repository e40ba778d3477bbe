// Which queries may run, and how much each may keep in memory before it spills.
//
// A running query holds a promise of memory, and the promises never add up to more than the node
// has. A query whose promise does not fit waits its turn. One that outgrows its promise may raise
// it from what is left, or else spills. Promises are not reservations: what a query has not yet
// used still serves the page cache. Long queries leave a share unpromised, so a short one never
// waits for them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include "base/cancellation.h"
#include "exec/admission/demand.h"

namespace tarn {

/// Thread-safe. It must outlive its promises, and the cancellations that they were given.
class Admission {
 public:
  explicit Admission(size_t memoryLimit);

  /// Thread-safe.
  class Promise {
   public:
    /// Blocks until the query may run. Throws if it is cancelled first. `queryLimit` is the most
    /// that it may ever have.
    Promise(Admission& admission, const Demand& demand, size_t queryLimit,
            Cancellation& cancellation);
    Promise(const Promise&) = delete;
    Promise& operator=(const Promise&) = delete;
    ~Promise();

    /// The most that it could be raised to.
    size_t limit() const { return limit_; }
    /// Whether the query may keep this much beside its working memory. Raises the promise if need
    /// be.
    bool covers(size_t keptBytes);

   private:
    friend class Admission;

    Admission& admission_;
    bool isShort_;
    size_t limit_;
    size_t working_;
    /// What it started with. All that it is raised by comes from the long queries' share.
    size_t initial_;
    std::atomic<size_t> bytes_;
  };

 private:
  /// Promises, and the queries in line for one.
  struct Lane {
    size_t share = 0;
    size_t promised = 0;
    std::list<const Promise*> waiting;
  };

  Lane& laneOf(const Promise& promise) { return promise.isShort_ ? short_ : long_; }
  void enter(const Promise& promise, Cancellation& cancellation);

  std::mutex mutex_;
  std::condition_variable changed_;
  Lane short_;
  Lane long_;
};

}  // namespace tarn
