// What a catalog remembers of another server's names and schemas.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "connector/property_reader.h"

namespace tarn {

inline constexpr std::string_view kRefreshInterval = "metadata_refresh_interval_sec";

inline std::chrono::seconds readRefreshInterval(const PropertyReader& reader) {
  constexpr int64_t kUsualSeconds = 60;
  return std::chrono::seconds(reader.countOr(kRefreshInterval, kUsualSeconds, 0));
}

/// Values about a table, about a database if the table's name is empty, or else about the whole
/// catalog. Each is asked for again once it is older than the interval. Thread-safe.
template <std::copyable T>
class MetadataCache {
 public:
  explicit MetadataCache(std::chrono::seconds interval) : interval_(interval) {}

  /// `load` runs without a lock. What it throws is not remembered, and nor is a null.
  T get(std::string_view database, std::string_view table, std::invocable auto load) const {
    const Key key(database, table);
    const auto now = Clock::now();
    std::unique_lock lock(mutex_);
    if (const auto found = entries_.find(key);
        found != entries_.end() && now < found->second.expiry) {
      return found->second.value;
    }
    const uint64_t forgettings = forgettings_;
    lock.unlock();
    T value = load();
    lock.lock();
    // It may have been read before the change that a refresh in the meantime was meant to show.
    if (forgettings == forgettings_ && !isNull(value)) {
      dropExpired(now);
      entries_.insert_or_assign(key, Entry{value, now + interval_});
    }
    return value;
  }

  /// As Catalog::refresh().
  void forget(std::string_view database, std::string_view table) const {
    const std::scoped_lock lock(mutex_);
    ++forgettings_;
    std::erase_if(entries_, [&](const auto& entry) {
      const auto& [ofDatabase, ofTable] = entry.first;
      return (database.empty() || ofDatabase == database) && (table.empty() || ofTable == table);
    });
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Key = std::pair<std::string, std::string>;

  struct Entry {
    T value;
    Clock::time_point expiry;
  };

  static bool isNull(const T& value) {
    if constexpr (requires { value.get(); }) {
      return value == nullptr;
    }
    return false;
  }

  /// Once an interval, so that the tables which nobody names any more do not stay for ever.
  void dropExpired(Clock::time_point now) const {
    if (now >= nextSweep_) {
      std::erase_if(entries_, [&](const auto& entry) { return entry.second.expiry <= now; });
      nextSweep_ = now + interval_;
    }
  }

  std::chrono::seconds interval_;
  mutable std::mutex mutex_;
  mutable std::map<Key, Entry> entries_;
  mutable uint64_t forgettings_ = 0;
  mutable Clock::time_point nextSweep_;
};

}  // namespace tarn
