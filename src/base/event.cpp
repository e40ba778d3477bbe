#include "base/event.h"

#include <semaphore>
#include <utility>

namespace tarn {

void Event::signal() {
  std::vector<std::function<void()>> callbacks;
  {
    const std::scoped_lock lock(mutex_);
    happened_ = true;
    callbacks.swap(callbacks_);
  }
  for (const auto& callback : callbacks) {
    callback();
  }
}

bool Event::happened() const {
  const std::scoped_lock lock(mutex_);
  return happened_;
}

void Event::subscribe(std::function<void()> callback) {
  {
    const std::scoped_lock lock(mutex_);
    if (!happened_) {
      callbacks_.push_back(std::move(callback));
      return;
    }
  }
  callback();
}

void Event::wait() {
  const auto woken = std::make_shared<std::binary_semaphore>(0);
  subscribe([woken] { woken->release(); });
  woken->acquire();
}

}  // namespace tarn
