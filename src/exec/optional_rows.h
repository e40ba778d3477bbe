#pragma once

#include <cstdint>

#include "vector/column.h"

namespace tarn {

inline constexpr uint32_t kNoRow = UINT32_MAX;

/// Like take(), with NULL for each kNoRow.
ColumnPtr takeOrNull(const ColumnPtr& column, Rows rows);

}  // namespace tarn
