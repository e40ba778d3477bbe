#pragma once

#include <vector>

#include "exec/sort/row_order.h"
#include "exec/window/arranged_rows.h"

namespace tarn {

/// Lays out rows that are already in a window's order, a batch at a time, for when they are too
/// many to arrange in memory. Only columns of nested types stay there. One thread's.
class SortedRowsWriter {
 public:
  /// The order in which it needs the rows.
  static std::vector<SortKey> keysOf(const physical::Window& window);

  /// `rows` is how many will be added. `schema` and `space` outlive the result.
  SortedRowsWriter(const physical::Window& window, const Schema& schema, size_t rows,
                   ArraySpace& space, MemoryReservation& memory);

  /// The batch is flat and at full width.
  void add(const Batch& batch);
  ArrangedRows finish() &&;

 private:
  struct Target {
    Buffer values;
    Buffer validity;
    /// The room for long strings; the last block is filled up to `textUsed`.
    std::vector<Buffer> text;
    size_t textUsed = 0;
    std::vector<ColumnPtr> nestedParts;
  };

  void copy(const ColumnPtr& column, Target& target);
  StringView store(const StringView& text, Target& target);

  const Schema& schema_;
  ArraySpace& space_;
  MemoryReservation& memory_;
  RowOrder partitionOrder_;
  RowOrder peerOrder_;
  size_t rows_;
  size_t added_ = 0;
  Batch previous_;
  std::vector<Target> targets_;
  Runs partitions_;
  Runs peers_;
};

}  // namespace tarn
