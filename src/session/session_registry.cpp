#include "session/session_registry.h"

namespace tarn {

uint32_t SessionRegistry::add(Session& session) {
  const std::scoped_lock lock(mutex_);
  // The protocol has 32 bits for an id, so on a long-lived server they come round again.
  do {
    ++lastId_;
  } while (lastId_ == 0 || sessions_.contains(lastId_));
  sessions_.emplace(lastId_, &session);
  return lastId_;
}

void SessionRegistry::remove(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase(id);
}

bool SessionRegistry::visit(uint64_t id, const std::function<void(Session&)>& action) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end()) {
    return false;
  }
  action(*found->second);
  return true;
}

void SessionRegistry::visitAll(const std::function<void(Session&)>& action) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, session] : sessions_) {
    action(*session);
  }
}

size_t SessionRegistry::size() const {
  const std::scoped_lock lock(mutex_);
  return sessions_.size();
}

}  // namespace tarn
