#pragma once

#include <cstdint>

namespace tarn {

/// A place in SQL text. Both count from 1, and the column counts characters.
struct SourcePosition {
  uint32_t line = 1;
  uint32_t column = 1;
};

}  // namespace tarn
