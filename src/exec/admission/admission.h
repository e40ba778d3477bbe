// Which queries may run, and how much each may keep in memory before it spills.
//
// A running query holds a promise of memory, and the promises never add up to more than the node
// has. A query whose promise does not fit waits its turn. One that outgrows its promise may raise
// it from what is left, or else spills. Promises are not reservations: what a query has not yet
// used still serves the page cache. One share is kept for short queries, which turn to it when the
// rest is promised.
#pragma once

#include <atomic>
#include <chrono>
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
    /// For a query that waits for its client. It no longer counts as keeping the workers busy.
    void lowerTo(size_t bytes);

   private:
    friend class Admission;

    Admission& admission_;
    bool isShort_;
    size_t limit_;
    size_t working_;
    std::atomic<size_t> bytes_;
    /// How much of that comes from the short queries' share.
    size_t fromShort_ = 0;
    bool isBusy_ = false;
  };

 private:
  using Clock = std::chrono::steady_clock;

  bool hasRoomFor(const Promise& promise) const;
  /// What promises may be raised by. A query that fits, and waits only out of patience, keeps its
  /// claim.
  size_t unclaimedBytes() const;
  /// Takes a promise's bytes from a share, if it may start now.
  bool tryStart(Promise& promise);
  void enter(Promise& promise, Cancellation& cancellation);

  const size_t shortShare_;
  const size_t commonShare_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t shortFree_ = shortShare_;
  size_t commonFree_ = commonShare_;
  /// How many long queries run, apart from those that have had to wait for their clients.
  size_t busy_ = 0;
  /// Until then, a large query lets those finish first.
  Clock::time_point patienceEnd_;
  /// The long queries in line.
  std::list<const Promise*> waiting_;
};

}  // namespace tarn
