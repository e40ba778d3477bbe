// Merging a table's newest small files, so that many small writes do not make its scans slow.
#pragma once

#include <cstdint>
#include <span>

#include "connector/internal/warehouse.h"

namespace tarn {

/// How many of the last of these files to merge into one; zero for none.
///
/// A merge at least doubles the file that a row is in, so a row is rewritten a logarithmic number
/// of times. It is also small enough for the statement that has just committed to do it.
size_t filesToMerge(std::span<const FileRecord> files);

/// Blocks. It changes no row, keeps their order, and gives way to any write that it conflicts with.
void mergeNewestFiles(const WarehousePtr& warehouse, int64_t table);

}  // namespace tarn
