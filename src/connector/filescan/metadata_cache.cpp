#include "connector/filescan/metadata_cache.h"

#include <utility>

namespace tarn {

std::shared_ptr<const void> MetadataCache::findAny(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const auto found = byKey_.find(key);
  if (found == byKey_.end()) {
    return nullptr;
  }
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

void MetadataCache::insert(std::string key, std::shared_ptr<const void> value, size_t bytes) {
  bytes += sizeof(Entry) + key.size();
  const std::scoped_lock lock(mutex_);
  if (bytes > capacity_ || byKey_.contains(key)) {
    return;
  }
  while (memory_.bytes() + bytes > capacity_ || !memory_.tryResize(memory_.bytes() + bytes)) {
    if (entries_.empty()) {
      return;
    }
    memory_.resize(memory_.bytes() - entries_.back().bytes);
    byKey_.erase(entries_.back().key);
    entries_.pop_back();
  }
  entries_.push_front({.key = std::move(key), .value = std::move(value), .bytes = bytes});
  byKey_.emplace(entries_.front().key, entries_.begin());
}

}  // namespace tarn
