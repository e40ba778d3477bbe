#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

namespace tarn {

class Session;

/// The open sessions of one engine, by the ids that clients see and KILL takes. Thread-safe.
class SessionRegistry {
 public:
  /// Returns its id.
  uint32_t add(Session& session);
  void remove(uint32_t id);

  /// Calls `action` while the session cannot close. False if there is no such session.
  bool visit(uint64_t id, const std::function<void(Session&)>& action);
  /// The same for each session, in the order of their ids.
  void visitAll(const std::function<void(Session&)>& action);
  size_t size() const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, Session*> sessions_;
  uint32_t lastId_ = 0;
};

}  // namespace tarn
