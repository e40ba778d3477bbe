// Conversions between types. A value that does not convert, or does not fit, becomes NULL.
#pragma once

#include "vector/column.h"

namespace tarn {

bool canCast(const Type& from, const Type& to);

/// These two require canCast().
ColumnPtr castColumn(const ColumnPtr& input, const Type& to);
Value castValue(const Value& value, const Type& to);

/// Whether the value is text that names a zone, and so a DATETIME only in some other zone.
bool needsTimeZone(const Value& value, const Type& to);

}  // namespace tarn
