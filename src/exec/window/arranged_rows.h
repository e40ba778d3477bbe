// Rows in the order that a window needs, with its partitions and their groups of peers.
#pragma once

#include <cstdint>
#include <vector>

#include "base/cancellation.h"
#include "plan/physical_plan.h"

namespace tarn {

/// The rows from `begin` up to, and without, `end`.
struct RowRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

/// Rows, cut into runs.
class Runs {
 public:
  /// `starts` has the first row of each run, and then the number of rows.
  explicit Runs(std::vector<uint32_t> starts);

  uint32_t numberAt(uint32_t row) const { return numbers_[row]; }
  RowRange around(uint32_t row) const {
    return {starts_[numbers_[row]], starts_[numbers_[row] + 1]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> numbers_;
};

struct ArrangedRows {
  /// The most that arranging takes for each row, beside a second copy of it.
  static constexpr size_t kBytesPerRow = 48;

  /// Flat and at full width.
  Batch rows;
  Runs partitions;
  Runs peers;

  /// `rows` is flat, at full width and not empty. Partitions come in no particular order.
  static ArrangedRows of(const Batch& rows, const physical::Window& window,
                         const Cancellation& cancellation);
};

/// The hash of each row's partition, as a BIGINT column.
ColumnPtr hashPartitions(const Batch& rows, const physical::Window& window);

}  // namespace tarn
