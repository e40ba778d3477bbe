#include "exec/admission/admission.h"

#include <algorithm>

namespace tarn {
namespace {

/// The shares of the node's memory, in sixteenths. The last one is for footers, and for working
/// memory that was underestimated.
constexpr size_t kShortSixteenths = 2;
constexpr size_t kLongSixteenths = 13;
/// A query starts with at most this part of its share, so one bad guess does not hold up all
/// others.
constexpr size_t kFewestAtOnce = 2;
constexpr size_t kWorkingPart = 4;

}  // namespace

Admission::Admission(size_t memoryLimit)
    : short_{.share = memoryLimit / 16 * kShortSixteenths},
      long_{.share = memoryLimit / 16 * kLongSixteenths} {}

void Admission::enter(const Promise& promise, Cancellation& cancellation) {
  Lane& lane = laneOf(promise);
  const auto fits = [&] { return promise.initial_ <= lane.share - lane.promised; };
  std::unique_lock lock(mutex_);
  if (!lane.waiting.empty() || !fits()) {
    const auto place = lane.waiting.insert(lane.waiting.end(), &promise);
    lock.unlock();
    cancellation.event().subscribe([this] {
      const std::scoped_lock wakeLock(mutex_);
      changed_.notify_all();
    });
    lock.lock();
    changed_.wait(lock, [&] {
      return cancellation.cancelled() || (place == lane.waiting.begin() && fits());
    });
    lane.waiting.erase(place);
    changed_.notify_all();
    cancellation.throwIfCancelled();
  }
  lane.promised += promise.initial_;
}

Admission::Promise::Promise(Admission& admission, const Demand& demand, size_t queryLimit,
                            Cancellation& cancellation)
    : admission_(admission),
      isShort_(demand.isShort),
      limit_(std::min(queryLimit, admission.long_.share)),
      working_(std::min(demand.workingBytes, limit_ / kWorkingPart)),
      initial_(std::min(
          {working_ + demand.keptBytes, limit_, admission.laneOf(*this).share / kFewestAtOnce})),
      bytes_(initial_) {
  admission_.enter(*this, cancellation);
}

Admission::Promise::~Promise() {
  const std::scoped_lock lock(admission_.mutex_);
  admission_.laneOf(*this).promised -= initial_;
  admission_.long_.promised -= bytes_ - initial_;
  admission_.changed_.notify_all();
}

bool Admission::Promise::covers(size_t keptBytes) {
  const size_t needed = working_ + keptBytes;
  if (needed <= bytes_.load(std::memory_order_relaxed)) {
    return true;
  }
  const std::scoped_lock lock(admission_.mutex_);
  Lane& pool = admission_.long_;
  const size_t more = needed - std::min<size_t>(needed, bytes_);
  if (needed > limit_ || more > pool.share - pool.promised) {
    return false;
  }
  pool.promised += more;
  bytes_ += more;
  return true;
}

}  // namespace tarn
