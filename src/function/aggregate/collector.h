// Aggregates that keep their rows: lists, sets, percentiles, bitmaps.
//
// Each group has a log of its rows as ordered bytes, in the order in which they came, after the
// settings of its first row. Merging appends one log to another. A function that can do with fewer
// rows condenses its log whenever that is full, so a set of a few values stays small however many
// rows repeat them, and the work stays linear because a log that does not halve doubles.
#pragma once

#include <functional>
#include <vector>

#include "function/aggregate/state_function.h"
#include "function/collections.h"

namespace tarn::functions {

/// The rows that some groups have kept.
struct Collected {
  /// Flat. Group i has the rows from offsets[i] up to offsets[i + 1].
  std::vector<ColumnPtr> columns;
  Buffer offsets;
  /// Flat, with a row for each group. They are NULL for a group without rows.
  std::vector<ColumnPtr> settings;
  size_t groups = 0;

  Items operator[](size_t group) const {
    return Items(offsets.as<uint32_t>()[group], offsets.as<uint32_t>()[group + 1]);
  }
  /// The groups that have rows.
  Buffer filled() const;
  /// One column as an array for each group.
  ColumnPtr arrays(size_t column, Buffer validity = {}) const;
};

struct Collector {
  /// What is kept of each row, and of the first row alone.
  std::vector<Type> columns;
  std::vector<Type> settings;
  /// From the arguments to those columns, then those settings. Without it they are the arguments.
  std::function<std::vector<ColumnPtr>(const Batch&)> prepare;
  /// Whether a row with a NULL among those is kept.
  bool keepsNulls = false;
  /// Whether a row that its group has already can be left out.
  bool ignoresRepeats = false;
  /// Of one group: columns with fewer rows that give the same result, now and after more rows.
  std::function<std::vector<ColumnPtr>(const Collected&)> condense;
  std::function<ColumnPtr(const Collected&)> finish;
};

AggregatePtr makeCollector(Collector collector);

}  // namespace tarn::functions
