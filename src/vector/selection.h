// Lists of the rows that pass a test.
#pragma once

#include <cstdint>

#include "vector/column.h"

namespace tarn {

/// Writes the rows below `size` for which `passes` holds, and returns how many. It does not branch
/// on the outcome, so its speed does not depend on how predictable that is.
template <typename Predicate>
size_t selectRows(size_t size, uint32_t* __restrict selected, Predicate passes) {
  size_t count = 0;
#pragma clang loop unroll_count(4)
  for (size_t row = 0; row < size; ++row) {
    selected[count] = row;
    count += static_cast<size_t>(passes(row));
  }
  return count;
}

/// Keeps those of `count` listed rows for which `passes` holds, and returns how many.
template <typename Predicate>
size_t keepRows(size_t count, uint32_t* selected, Predicate passes) {
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t row = selected[i];
    selected[kept] = row;
    kept += static_cast<size_t>(passes(row));
  }
  return kept;
}

inline size_t dropNulls(const Buffer& validity, size_t count, uint32_t* selected) {
  const auto* words = validity.as<uint64_t>();
  return validity ? keepRows(count, selected, [=](size_t row) { return bits::test(words, row); })
                  : count;
}

/// The following write ascending rows to a Buffer's memory, using its padding, and return how many.

/// The rows of a BOOLEAN column that are TRUE.
size_t selectTrue(const ColumnPtr& column, uint32_t* selected);

/// The rows of a flat integer column that are not NULL and lie in [low, high].
size_t selectRange(const Column& column, Int128 low, Int128 high, uint32_t* selected);

}  // namespace tarn
