#include "connector/internal/queued_turn.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace tarn {
namespace {

using std::chrono::microseconds;

constexpr microseconds kCancellationCheck{20'000};
/// The pauses between looks at the queue grow by a quarter, from this to kCancellationCheck.
constexpr microseconds kFirstPause{500};

}  // namespace

std::unique_lock<TableTurn> QueuedTurn::take(const Cancellation& cancellation) {
  while (!mutex_.try_lock_for(kCancellationCheck)) {
    cancellation.throwIfCancelled();
  }
  std::unique_lock<TableTurn> turn(*this, std::adopt_lock);
  self_ = shared_from_this();
  if (++depth_ == 1 && cluster_ != nullptr) {
    awaitOtherNodes(cancellation);
  }
  return turn;
}

void QueuedTurn::awaitOtherNodes(const Cancellation& cancellation) {
  cancellation.throwIfCancelled();
  cluster_->queueForTurn(table_);
  for (microseconds pause = kFirstPause; !cluster_->hasTurn(table_);
       pause = std::min(pause + pause / 4, kCancellationCheck)) {
    std::this_thread::sleep_for(pause);
    cancellation.throwIfCancelled();
  }
}

void QueuedTurn::unlock() {
  const std::shared_ptr<QueuedTurn> self = --depth_ == 0 ? std::move(self_) : nullptr;
  if (self && cluster_ != nullptr) {
    cluster_->endTurn(table_);
  }
  mutex_.unlock();
}

}  // namespace tarn
