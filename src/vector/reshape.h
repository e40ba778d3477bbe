// Moving rows between columns without looking at their values. Results share their input's strings.
#pragma once

#include <span>

#include "vector/column.h"

namespace tarn {

/// The row numbers from `start` on.
std::vector<uint32_t> sequence(size_t start, size_t count);

/// The same values, flat and at the full width of their type. Free if they already are.
ColumnPtr flatten(const ColumnPtr& column);

/// Like flatten(), but a narrow decimal stays narrow.
ColumnPtr decode(const ColumnPtr& column);

/// The values of a flat column that is held as integers of any width, as Int128.
Buffer wideValues(const Column& column);

/// Other rows that are held as those of `model` are: indices into its dictionary, or flat values of
/// its width that point into its strings. It is neither constant nor flat and nested.
ColumnPtr heldLike(const Column& model, size_t size, Buffer data, Buffer validity);

/// The given rows, in the given order, which may repeat. The encoding is kept.
ColumnPtr take(const ColumnPtr& column, Rows rows);
Batch take(const Batch& batch, Rows rows);

inline constexpr uint32_t kNoRow = UINT32_MAX;
/// Like take(), with NULL for each kNoRow.
ColumnPtr takeOrNull(const ColumnPtr& column, Rows rows);

Batch slice(const Batch& batch, size_t start, size_t count);
/// Part of a flat column at full width, which shares its memory where it can. `begin` is a multiple
/// of 64, and so is `end` unless it is the column's.
ColumnPtr stretchOf(const ColumnPtr& column, size_t begin, size_t end);

/// The columns at the given positions.
Batch pick(const Batch& batch, std::span<const uint32_t> positions);

/// The rows of all parts, flat and at full width.
ColumnPtr concatenate(const Type& type, std::span<const ColumnPtr> parts);
Batch concatenate(const Schema& schema, std::span<const Batch> parts);

/// A flat, full-width copy that keeps no page or dictionary alive; for operators that hold rows.
ColumnPtr detach(const ColumnPtr& column);
Batch detach(const Batch& batch);

}  // namespace tarn
