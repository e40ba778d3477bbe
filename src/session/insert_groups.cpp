#include "session/insert_groups.h"

#include <algorithm>
#include <condition_variable>
#include <optional>
#include <vector>

#include "base/error.h"

namespace tarn {
namespace {

/// An ALTER may have come between two INSERTs.
bool takeSameRows(const TableDefinition& left, const TableDefinition& right) {
  return std::ranges::equal(left.columns, right.columns);
}

/// Such an error may come of one member's rows, or of the leader's own limits or cancellation.
bool isOneMembers(const Error& error) {
  return error.kind() == ErrorKind::User || error.kind() == ErrorKind::Resource;
}

}  // namespace

struct InsertGroups::Member {
  const TableDefinition& table;
  const PhysicalPlan& rows;
  std::condition_variable changed;
  /// Its group has ended. With neither a write nor an error, it must write alone.
  bool released = false;
  std::optional<int64_t> write;
  std::optional<Error> error;
};

int64_t InsertGroups::commit(const InternalTable& table, const PhysicalPlan& rows,
                             const Write& write) {
  Member self{.table = *table.definition(), .rows = rows};
  const TableTurn* key = &table.turn();
  std::unique_lock lock(mutex_);
  Queue& queue = queues_[key];
  queue.push_back(&self);
  self.changed.wait(lock, [&] { return self.released || queue.front() == &self; });
  if (!self.released) {
    lead(queue, write, lock);
    if (queue.empty()) {
      queues_.erase(key);
    } else {
      queue.front()->changed.notify_one();
    }
  }
  lock.unlock();
  if (self.error) {
    throw Error(*self.error);
  }
  return self.write ? *self.write : write({&rows, 1});
}

void InsertGroups::lead(Queue& queue, const Write& write, std::unique_lock<std::mutex>& lock) {
  std::vector<PhysicalPlan> group;
  while (group.size() < queue.size() &&
         takeSameRows(queue[group.size()]->table, queue.front()->table)) {
    group.push_back(queue[group.size()]->rows);
  }
  std::optional<int64_t> written;
  std::optional<Error> error;
  lock.unlock();
  try {
    written = write(group);
  } catch (...) {
    error = Error::current();
  }
  lock.lock();
  if (error && isOneMembers(*error) && group.size() > 1) {
    error.reset();
  }
  for (size_t left = group.size(); left > 0; --left, queue.pop_front()) {
    Member& member = *queue.front();
    member.released = true;
    member.write = written;
    member.error = error;
    member.changed.notify_one();
  }
}

}  // namespace tarn
