#include "format/page_cache.h"

#include <utility>

#include <fmt/format.h>

namespace tarn {
namespace {

/// The cache takes at most this part of the node's memory.
constexpr size_t kMemoryPart = 2;
/// For the containers and control blocks around an entry, and around a page.
constexpr size_t kOverheadBytes = 320;
constexpr size_t kRememberedMisses = size_t{1} << 16;
/// About how much larger a chunk is in the cache than in its file, at worst.
constexpr size_t kExpansion = 4;

}  // namespace

struct PageCache::Entry {
  std::string key;
  PathIndex::iterator inPathIndex;
  uint64_t lastUse = 0;
  size_t bytes = 0;
  bool isEvicted = false;
  std::map<uint64_t, std::shared_ptr<const void>> pages;
};

PageCache::PageCache(MemoryBudget& memory)
    : budget_(memory), capacity_(memory.limit() / kMemoryPart), memory_(memory, "the page cache") {
  budget_.setCache(this);
}

PageCache::~PageCache() {
  budget_.setCache(nullptr);
}

PageCache::Chunk PageCache::open(const FileVersion& file, size_t column, ByteRange extent) {
  std::string key = fmt::format("{} {} {}", file.tag, column, extent.offset);
  Chunk chunk;
  chunk.cache_ = this;
  const std::scoped_lock lock(mutex_);
  ++clock_;
  if (const auto found = byKey_.find(key); found != byKey_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
  } else if (hasRoom(extent.size * kExpansion) ||
             (noteMiss(key) > (entries_.empty() ? clock_ : entries_.back()->lastUse))) {
    const size_t bytes = key.size() + file.path.size() + kOverheadBytes;
    if (!memory_.tryResize(memory_.bytes() + bytes)) {
      return chunk;
    }
    entries_.push_front(std::make_shared<Entry>(Entry{.key = std::move(key), .bytes = bytes}));
    byKey_.emplace(entries_.front()->key, entries_.begin());
    entries_.front()->inPathIndex = byPath_.emplace(file.path, entries_.begin());
  } else {
    return chunk;
  }
  chunk.entry_ = entries_.front();
  chunk.entry_->lastUse = clock_;
  return chunk;
}

void PageCache::forget(std::string_view path) {
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  for (auto [next, end] = byPath_.equal_range(path); next != end;) {
    evict((next++)->second, evicted);
  }
}

bool PageCache::hasRoom(size_t bytes) const {
  return memory_.bytes() + bytes <= capacity_ && bytes <= budget_.limit() - budget_.reserved();
}

uint64_t PageCache::noteMiss(const std::string& key) {
  misses_.resize(kRememberedMisses);
  const size_t hash = std::hash<std::string>()(key);
  const auto [lastHash, time] = std::exchange(misses_[hash % misses_.size()], {hash, clock_});
  return lastHash == hash ? time : 0;
}

void PageCache::evict(Entries::iterator place, Entries& evicted) {
  Entry& entry = **place;
  entry.isEvicted = true;
  memory_.shrink(entry.bytes);
  byKey_.erase(entry.key);
  byPath_.erase(entry.inPathIndex);
  evicted.splice(evicted.end(), entries_, place);
}

bool PageCache::giveBack(size_t bytes) {
  Entries evicted;
  const std::scoped_lock lock(mutex_);
  for (const size_t before = memory_.bytes();
       !entries_.empty() && before - memory_.bytes() < bytes;) {
    evictOldest(evicted);
  }
  return !evicted.empty();
}

std::shared_ptr<const void> PageCache::Chunk::findAny(uint64_t key) const {
  if (!entry_) {
    return nullptr;
  }
  const std::scoped_lock lock(cache_->mutex_);
  const auto found = entry_->pages.find(key);
  return found == entry_->pages.end() ? nullptr : found->second;
}

void PageCache::Chunk::keep(uint64_t key, std::shared_ptr<const void> page, size_t bytes) {
  if (!entry_) {
    return;
  }
  bytes += kOverheadBytes;
  Entries evicted;
  const std::scoped_lock lock(cache_->mutex_);
  MemoryReservation& memory = cache_->memory_;
  while (!entry_->isEvicted && !entry_->pages.contains(key)) {
    if (cache_->hasRoom(bytes) && memory.tryResize(memory.bytes() + bytes)) {
      entry_->pages.emplace(key, page);
      entry_->bytes += bytes;
    } else {
      cache_->evictOldest(evicted);
    }
  }
  if (entry_->isEvicted) {
    evicted.push_back(std::exchange(entry_, nullptr));
  }
}

}  // namespace tarn
