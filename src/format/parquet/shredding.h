// Taking a column apart into the levels and values of its leaves, as Parquet stores them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "vector/column.h"

namespace tarn::parquet {

struct LeafValues {
  std::span<const int16_t> definitions;
  std::span<const int16_t> repetitions;
  /// Flat, at full width, and without the NULLs.
  ColumnPtr values;
};

/// Calls `write` for each leaf, depth first, with the levels of the schema in written_schema.h.
/// A NULL key in a MAP is a user error that quotes `name`.
void shred(std::string_view name, const ColumnPtr& column,
           const std::function<void(const LeafValues&)>& write);

}  // namespace tarn::parquet
