#include "exec/parking.h"

#include <utility>

namespace tarn {

void Parking::park(const EventPtr& until, std::function<void()> resume) {
  const auto alarm = std::make_shared<Event>();
  {
    const std::scoped_lock lock(mutex_);
    if (woken_) {
      alarm->signal();
    } else {
      alarms_.insert(alarm);
    }
  }
  until->subscribe([alarm] { alarm->signal(); });
  alarm->subscribe([this, alarm, resume = std::move(resume)] {
    {
      const std::scoped_lock lock(mutex_);
      alarms_.erase(alarm);
    }
    resume();
  });
}

void Parking::wakeAll() {
  std::unordered_set<EventPtr> alarms;
  {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    alarms.swap(alarms_);
  }
  for (const EventPtr& alarm : alarms) {
    alarm->signal();
  }
}

}  // namespace tarn
