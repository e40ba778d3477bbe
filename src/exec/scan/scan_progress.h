// How far a query's scans have come, for whoever waits for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace tarn {

/// Thread-safe. Scans tell it of each batch and each split, and never of single rows.
class ScanProgress {
 public:
  struct Report {
    /// Those that all scans have given, after the filters that their sources apply.
    uint64_t rows = 0;
    /// That of the scan that advanced last.
    std::string table;
    /// The part of its splits that it has read. Nothing until it has listed them all.
    std::optional<double> share;
  };

  void addRows(uint64_t rows) { rows_.fetch_add(rows, std::memory_order_relaxed); }

  void advance(std::string_view table, std::optional<double> share) {
    const std::scoped_lock lock(mutex_);
    table_ = table;
    share_ = share;
  }

  /// Splits are listed only as they are needed, until somebody asks how many are left.
  bool isWatched() const { return isWatched_.load(std::memory_order_relaxed); }

  Report report() {
    isWatched_ = true;
    const std::scoped_lock lock(mutex_);
    return {.rows = rows_, .table = table_, .share = share_};
  }

 private:
  std::atomic<uint64_t> rows_ = 0;
  std::atomic<bool> isWatched_ = false;
  std::mutex mutex_;
  std::string table_;
  std::optional<double> share_;
};

}  // namespace tarn
