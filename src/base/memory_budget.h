// Accounting for memory: one budget for the node, one below it for each query.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tarn {

/// Holds memory that it can do without.
class Reclaimable {
 public:
  virtual ~Reclaimable() = default;

  /// Frees about this many bytes, and returns false if it had none. Any thread may call it.
  virtual bool giveBack(size_t bytes) = 0;
};

/// A limit on reserved bytes. Thread-safe. It must outlive its children and reservations.
class MemoryBudget {
 public:
  static constexpr size_t kUnlimited = SIZE_MAX;

  /// `name` is how the user sets the limit, such as "--memory-limit"; errors quote it.
  MemoryBudget(std::string name, size_t limit, MemoryBudget* parent = nullptr)
      : name_(std::move(name)), limit_(limit), parent_(parent) {}

  size_t limit() const { return limit_; }
  size_t reserved() const { return reserved_.load(std::memory_order_relaxed); }
  size_t peak() const { return peak_.load(std::memory_order_relaxed); }

  /// Names the cache that gives back before MemoryReservation::resize() fails, or null. Not
  /// thread-safe: call it while nothing reserves.
  void setCache(Reclaimable* cache) { cache_ = cache; }

 private:
  friend class MemoryReservation;

  /// Returns the budget that refused, having taken nothing, or null.
  const MemoryBudget* acquire(size_t bytes);
  void release(size_t bytes);

  std::string name_;
  size_t limit_;
  MemoryBudget* parent_;
  Reclaimable* cache_ = nullptr;
  std::atomic<size_t> reserved_ = 0;
  std::atomic<size_t> peak_ = 0;
};

/// One owner's share of a budget, given back on destruction. Not thread-safe.
class MemoryReservation {
 public:
  /// `purpose` is a literal such as "a hash join"; errors quote it.
  MemoryReservation(MemoryBudget& budget, std::string_view purpose)
      : budget_(&budget), purpose_(purpose) {}
  MemoryReservation(MemoryReservation&& other) noexcept;
  MemoryReservation& operator=(MemoryReservation&& other) noexcept;
  ~MemoryReservation() { budget_->release(bytes_); }

  /// Throws a resource error, and keeps its size, if a budget would be exceeded.
  void resize(size_t bytes);
  void grow(size_t bytes) { resize(bytes_ + bytes); }
  /// Like resize(), for owners that can do without. It takes nothing from a cache.
  bool tryResize(size_t bytes) { return change(bytes) == nullptr; }

  void shrink(size_t bytes) { change(bytes_ - bytes); }

  size_t bytes() const { return bytes_; }

 private:
  const MemoryBudget* change(size_t bytes);

  MemoryBudget* budget_;
  std::string_view purpose_;
  size_t bytes_ = 0;
};

/// A size for people to read, such as "1.5 GB". The units are powers of 1024.
std::string formatBytes(uint64_t bytes);

}  // namespace tarn
