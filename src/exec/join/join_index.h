// Finds the build rows that have a key code. Rows with equal codes form a chain.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "base/memory_budget.h"
#include "vector/buffer.h"
#include "vector/reshape.h"

namespace tarn {

/// Filled once, by clearing each share and then running each job, on any threads. Then only read.
class JoinIndex {
 public:
  /// Before its jobs run, `codes` must have each build row's, from a KeyCoder. If they are all
  /// below `denseCodes` and fill enough of that range, they are indexed without hashing. The
  /// index's memory is added to `memory`.
  static std::unique_ptr<JoinIndex> make(Buffer codes, std::optional<uint64_t> denseCodes,
                                         MemoryReservation& memory);
  virtual ~JoinIndex() = default;

  void clear(size_t share, size_t shares);
  virtual size_t jobCount() const = 0;
  virtual void runJob(size_t job) = 0;

  /// Writes the first row of each code's chain, or kNoRow.
  virtual void find(std::span<const uint64_t> codes, uint32_t* heads) const = 0;
  /// For each row, the next in its chain, or kNoRow.
  const uint32_t* links() const { return links_.as<uint32_t>(); }
  /// Whether every chain has one row.
  bool isUnique() const { return !hasDuplicates_.load(std::memory_order_relaxed); }

 protected:
  JoinIndex(Buffer codes, size_t tableBytes, MemoryReservation& memory);

  /// What clear() sets to zero.
  template <typename Entry>
  Entry* table() const {
    return table_.as<Entry>();
  }

  std::span<const uint64_t> codes() const {
    return {codes_.as<uint64_t>(), codes_.size() / sizeof(uint64_t)};
  }

  void link(uint32_t row, uint32_t next) {
    links_.as<uint32_t>()[row] = next;
    if (next != kNoRow && isUnique()) {
      hasDuplicates_.store(true, std::memory_order_relaxed);
    }
  }

 private:
  Buffer codes_;
  Buffer links_;
  Buffer table_;
  std::atomic<bool> hasDuplicates_ = false;
};

}  // namespace tarn
