#include "base/value_cache.h"

#include <utility>

namespace tarn {

std::shared_ptr<ValueCache::Making> ValueCache::join(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(makings_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Making> making = makings_[key].lock();
  if (!making) {
    makings_[key] = making = std::make_shared<Making>();
  }
  return making;
}

std::shared_ptr<const void> ValueCache::findAny(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const auto found = byKey_.find(key);
  if (found == byKey_.end()) {
    return nullptr;
  }
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

void ValueCache::insert(std::string key, std::shared_ptr<const void> value, size_t bytes) {
  bytes += sizeof(Entry) + key.size();
  const std::scoped_lock lock(mutex_);
  if (bytes > capacity_ || byKey_.contains(key)) {
    return;
  }
  while (memory_.bytes() + bytes > capacity_ || !memory_.tryResize(memory_.bytes() + bytes)) {
    if (entries_.empty()) {
      return;
    }
    evict(std::prev(entries_.end()));
  }
  entries_.push_front({.key = std::move(key), .value = std::move(value), .bytes = bytes});
  byKey_.emplace(entries_.front().key, entries_.begin());
}

void ValueCache::erase(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = byKey_.find(key); found != byKey_.end()) {
    evict(found->second);
  }
}

void ValueCache::evict(std::list<Entry>::iterator entry) {
  memory_.shrink(entry->bytes);
  byKey_.erase(entry->key);
  entries_.erase(entry);
}

}  // namespace tarn
