// A small source whose behaviour a test chooses, and whose scanners it can watch.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "catalog/extensions.h"

namespace tarn {

/// Serves `test_source()`, a table of one BIGINT column `n` that counts up from zero. Set its
/// members before the first query.
struct TestSource {
  int64_t rows = 100;
  int64_t splitRows = 10;
  ScanTraits traits;
  Pushdown answer = Pushdown::Unacceptable;
  /// Whether the split that starts at a row reads through the filters that it was given.
  std::function<bool(int64_t)> filtersSplit = [](int64_t /*first*/) { return true; };
  /// Runs before each batch is made, with the batch's first row. It may block or throw.
  std::function<void(int64_t, const ScanEnvironment&)> beforeBatch = [](auto&&...) {};

  std::atomic<size_t> predicatesReceived = 0;
  std::atomic<int64_t> rowsGiven = 0;
  std::atomic<int> liveScanners = 0;

  /// This object must outlive what these give.
  Extensions extensions();
  TableHandle handle() const;
};

}  // namespace tarn
