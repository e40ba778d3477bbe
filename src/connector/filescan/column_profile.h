// What the planner learns about a column of files with no ANALYZE: bounds from the footers, and
// estimates from a small sample.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "catalog/table.h"
#include "connector/filescan/file_store.h"

namespace tarn {

/// One version of a table of files.
struct TableFiles {
  FileStore& store;
  const PinnedFiles& pinned;
  const Schema& schema;
  /// The number of each file's first row, then the number of rows in the table.
  std::span<const uint64_t> fileStarts;
};

struct ColumnProfile {
  ColumnStatistics statistics;
  /// As Table::sample().
  ColumnPtr sample;

  size_t retainedBytes() const;
};

/// Blocks. It reads every footer, and a few of the column's pages however large the table is.
ColumnProfile profileColumn(const TableFiles& table, ColumnId column, const Settings& settings);

}  // namespace tarn
