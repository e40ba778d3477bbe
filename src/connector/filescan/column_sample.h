// A few thousand of a column's values, at a cost that does not grow with the table.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "connector/filescan/column_profile.h"

namespace tarn {

/// A page is decompressed whole, so rows are drawn from only a few stretches of neighbouring rows,
/// spread evenly over the table. They are the same rows for every column.
struct ColumnSample {
  /// Flat, not empty, and keeping no page alive.
  ColumnPtr values;
  /// Ascending from zero.
  std::vector<uint32_t> stretchOfRow;
  /// How many rows the stretches have in all.
  uint64_t coveredRows = 0;
};

/// Blocks. Gives nothing where it would be costly, or where the pages are corrupt: the statement
/// may not need those.
std::optional<ColumnSample> sampleColumn(const TableFiles& table, ColumnId column,
                                         const Settings& settings);

}  // namespace tarn
