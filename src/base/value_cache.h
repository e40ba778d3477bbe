// What has been worked out, kept for the next statement.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/memory_budget.h"

namespace tarn {

/// Immutable values of any type, which leave in the order of their last use. A key names the
/// version of whatever its value came from, so entries are never stale, only unused. Thread-safe.
class ValueCache {
 public:
  /// It holds at most `capacity` bytes, and only what `memory` grants.
  ValueCache(size_t capacity, MemoryBudget& memory)
      : capacity_(capacity), memory_(memory, "a cache") {}

  size_t capacity() const { return capacity_; }

  /// Null if it is not there. T is the type that was inserted under the key.
  template <typename T>
  std::shared_ptr<const T> find(std::string_view key) {
    return std::static_pointer_cast<const T>(findAny(key));
  }

  /// Does nothing if the key is there, or if there is no room for the value alone.
  void insert(std::string key, std::shared_ptr<const void> value, size_t bytes);
  /// For what will hardly be wanted again. The key need not be there.
  void erase(std::string_view key);

  /// The cached value, or else `make()`, which is a T and runs without the lock.
  template <typename T, typename Make>
  std::shared_ptr<const T> findOrMake(const std::string& key, Make make) {
    std::shared_ptr<const T> value = find<T>(key);
    if (!value) {
      value = std::make_shared<const T>(make());
      insert(key, value, value->retainedBytes());
    }
    return value;
  }

  /// The same for what is costly and wanted by many threads at once: the others wait for the first.
  template <typename T, typename Make>
  std::shared_ptr<const T> findOrMakeOnce(const std::string& key, Make make) {
    const std::shared_ptr<Making> making = join(key);
    const std::scoped_lock lock(making->mutex);
    if (!making->value) {
      making->value = findOrMake<T>(key, make);
    }
    return std::static_pointer_cast<const T>(making->value);
  }

 private:
  /// It hands the value to those who wait even if the cache has no room.
  struct Making {
    std::mutex mutex;
    std::shared_ptr<const void> value;
  };

  struct Entry {
    std::string key;
    std::shared_ptr<const void> value;
    size_t bytes;
  };

  std::shared_ptr<const void> findAny(std::string_view key);
  void evict(std::list<Entry>::iterator entry);
  std::shared_ptr<Making> join(const std::string& key);

  std::mutex mutex_;
  size_t capacity_;
  MemoryReservation memory_;
  /// The most recently used comes first.
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, std::list<Entry>::iterator> byKey_;
  std::unordered_map<std::string, std::weak_ptr<Making>> makings_;
};

}  // namespace tarn
