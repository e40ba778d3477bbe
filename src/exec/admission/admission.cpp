#include "exec/admission/admission.h"

#include <algorithm>
#include <utility>

namespace tarn {
namespace {

/// The shares of the node's memory, in sixteenths. The last one is for footers, and for working
/// memory that was underestimated.
constexpr size_t kShortSixteenths = 2;
constexpr size_t kCommonSixteenths = 13;
/// A query starts with at most this part of its share, so one bad guess does not hold up all
/// others.
constexpr size_t kFewestAtOnce = 2;
constexpr size_t kFewestShortAtOnce = 4;
constexpr size_t kWorkingPart = 4;
/// One long query keeps the workers busy. Another that evicted the page cache, or made the first
/// spill, would only slow both. So it waits unless it leaves this part of their share free...
constexpr size_t kSparePart = 2;
/// ...but only this long after the latest start, since that query may run for hours.
constexpr std::chrono::seconds kPatience{2};

}  // namespace

Admission::Admission(size_t memoryLimit)
    : shortShare_(memoryLimit / 16 * kShortSixteenths),
      commonShare_(memoryLimit / 16 * kCommonSixteenths) {}

bool Admission::hasRoomFor(const Promise& promise) const {
  const bool defers = !promise.isShort_ && busy_ > 0 && Clock::now() < patienceEnd_;
  return promise.bytes_ + (defers ? commonShare_ / kSparePart : 0) <= commonFree_;
}

size_t Admission::unclaimedBytes() const {
  const size_t next = waiting_.empty() ? 0 : waiting_.front()->bytes_.load();
  return next <= commonFree_ ? commonFree_ - next : commonFree_;
}

bool Admission::tryStart(Promise& promise) {
  if ((waiting_.empty() || waiting_.front() == &promise) && hasRoomFor(promise)) {
    commonFree_ -= promise.bytes_;
    if (!promise.isShort_) {
      promise.isBusy_ = true;
      ++busy_;
      patienceEnd_ = Clock::now() + kPatience;
    }
    return true;
  }
  const size_t modest = std::min<size_t>(promise.bytes_, shortShare_ / kFewestShortAtOnce);
  if (!promise.isShort_ || modest > shortFree_) {
    return false;
  }
  promise.bytes_ = promise.fromShort_ = modest;
  shortFree_ -= modest;
  return true;
}

void Admission::enter(Promise& promise, Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  if (tryStart(promise)) {
    return;
  }
  if (!promise.isShort_) {
    waiting_.push_back(&promise);
  }
  lock.unlock();
  cancellation.event().subscribe([this] {
    const std::scoped_lock wakeLock(mutex_);
    changed_.notify_all();
  });
  lock.lock();
  bool started = false;
  while (!cancellation.cancelled()) {
    // Asked first, so that patience cannot end unseen between a refusal and the wait.
    const bool isPatient = Clock::now() < patienceEnd_;
    started = tryStart(promise);
    if (started) {
      break;
    }
    if (isPatient) {
      changed_.wait_until(lock, auto(patienceEnd_));
    } else {
      changed_.wait(lock);
    }
  }
  waiting_.remove(&promise);
  changed_.notify_all();
  if (!started) {
    throw cancellation.reason().within("While waiting for other queries to free memory");
  }
}

Admission::Promise::Promise(Admission& admission, const Demand& demand, size_t queryLimit,
                            Cancellation& cancellation)
    : admission_(admission),
      isShort_(demand.isShort),
      limit_(std::min(queryLimit, admission.commonShare_)),
      working_(std::min(demand.workingBytes, limit_ / kWorkingPart)),
      bytes_(
          std::min({working_ + demand.keptBytes, limit_, admission.commonShare_ / kFewestAtOnce})) {
  admission_.enter(*this, cancellation);
}

Admission::Promise::~Promise() {
  lowerTo(0);
}

void Admission::Promise::lowerTo(size_t bytes) {
  const std::scoped_lock lock(admission_.mutex_);
  const size_t freed = bytes_ - std::min<size_t>(bytes, bytes_);
  const size_t freedShort = std::min(freed, fromShort_);
  bytes_ -= freed;
  fromShort_ -= freedShort;
  admission_.shortFree_ += freedShort;
  admission_.commonFree_ += freed - freedShort;
  const bool wasBusy = std::exchange(isBusy_, false);
  admission_.busy_ -= wasBusy ? 1 : 0;
  if (freed > 0 || wasBusy) {
    admission_.changed_.notify_all();
  }
}

bool Admission::Promise::covers(size_t keptBytes) {
  const size_t needed = working_ + keptBytes;
  if (needed <= bytes_.load(std::memory_order_relaxed)) {
    return true;
  }
  const std::scoped_lock lock(admission_.mutex_);
  const size_t more = needed - std::min<size_t>(needed, bytes_);
  if (needed > limit_ || more > admission_.unclaimedBytes()) {
    return false;
  }
  admission_.commonFree_ -= more;
  bytes_ += more;
  return true;
}

}  // namespace tarn
