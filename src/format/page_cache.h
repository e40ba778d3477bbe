// Pages of files, kept in a form that scans fast. They hold the values as the file has them, before
// any cast, time zone or delete, and are keyed by the file's version, so they are never stale.
//
// Chunks are kept and evicted whole, least recently used first. Once the cache is full, a chunk
// gets in only if it was last wanted more recently than the one that it would evict. So one pass
// over a huge table evicts nothing, and repeated passes keep a part of it rather than none.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "base/memory_budget.h"
#include "io/file_system.h"

namespace tarn {

/// Thread-safe. It gives memory back whenever a query needs it.
class PageCache final : private Reclaimable {
  struct Entry;

 public:
  /// `memory` outlives it.
  explicit PageCache(MemoryBudget& memory);
  ~PageCache() override;

  /// One reader's access to one chunk's pages. The cache outlives it.
  class Chunk {
   public:
    /// Finds nothing and keeps nothing.
    Chunk() = default;

    /// Null if it is not there. T is the type that was kept under the key.
    template <typename T>
    std::shared_ptr<const T> find(uint64_t key) const {
      return std::static_pointer_cast<const T>(findAny(key));
    }

    /// If not, preparing a page for keep() is a waste.
    bool isAdmitted() const { return entry_ != nullptr; }
    void keep(uint64_t key, std::shared_ptr<const void> page, size_t bytes);

   private:
    friend class PageCache;

    std::shared_ptr<const void> findAny(uint64_t key) const;

    PageCache* cache_ = nullptr;
    std::shared_ptr<Entry> entry_;
  };

  /// `extent` is where the chunk lies in the file. A damaged file may put two columns there, and
  /// `column` keeps one from getting the other's pages.
  Chunk open(const FileVersion& file, size_t column, ByteRange extent);
  /// Evicts all that was opened by this path. Its readers go on without the cache.
  void forget(std::string_view path);

 private:
  using Entries = std::list<std::shared_ptr<Entry>>;
  using PathIndex = std::multimap<std::string, Entries::iterator, std::less<>>;

  bool giveBack(size_t bytes) override;
  bool hasRoom(size_t bytes) const;
  /// Moves an entry into `evicted`, to be freed outside the lock.
  void evict(Entries::iterator place, Entries& evicted);
  void evictOldest(Entries& evicted) { evict(std::prev(entries_.end()), evicted); }
  /// Notes that a chunk was wanted, and returns when it last was, or zero.
  uint64_t noteMiss(const std::string& key);

  MemoryBudget& budget_;
  const size_t capacity_;
  std::mutex mutex_;
  MemoryReservation memory_;
  /// Counts the calls of open().
  uint64_t clock_ = 0;
  /// The most recently used comes first.
  Entries entries_;
  std::unordered_map<std::string_view, Entries::iterator> byKey_;
  PathIndex byPath_;
  /// When chunks that are not kept were last wanted, by their keys' hashes. A collision forgets
  /// one.
  std::vector<std::pair<size_t, uint64_t>> misses_;
};

}  // namespace tarn
