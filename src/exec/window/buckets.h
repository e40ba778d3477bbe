#pragma once

#include <array>
#include <mutex>
#include <variant>
#include <vector>

#include "exec/spill/spill_file.h"

namespace tarn {

/// A window's rows between its two phases, by the hash of their partition. Thread-safe.
class Buckets {
 public:
  static constexpr int kBits = 8;
  static constexpr size_t kCount = size_t{1} << kBits;

  /// Some whole buckets.
  struct Share {
    std::vector<std::variant<Batch, SpilledBatch>> pieces;
    size_t rows = 0;
    /// What the pieces take once they are all in memory.
    size_t bytes = 0;
    /// Covers those that are.
    MemoryReservation memory;
  };

  Buckets(QueryContext& context, uint32_t node);

  /// The rows are flat, and keep nothing else alive.
  void add(size_t bucket, Batch rows);
  /// It has no rows when all have been taken.
  Share take();
  /// Takes one piece out of a share.
  Batch load(std::variant<Batch, SpilledBatch>& piece) const;

 private:
  struct Bucket {
    std::vector<std::variant<Batch, SpilledBatch>> pieces;
    size_t rows = 0;
    size_t bytes = 0;
    size_t bytesInMemory = 0;
  };

  QueryContext& context_;
  SpillFile file_;
  std::mutex mutex_;
  MemoryReservation memory_;
  std::array<Bucket, kCount> buckets_;
  size_t next_ = 0;
};

}  // namespace tarn
