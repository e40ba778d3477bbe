// Casts to and from JSON, of flat columns.
#pragma once

#include "vector/column.h"

namespace tarn::json {

/// Reads text as JSON. What is not valid becomes NULL.
ColumnPtr parseColumn(const ColumnPtr& text);

/// Any values as JSON: text and dates as strings, and maps and structs as objects. NULL stays NULL.
ColumnPtr writeColumn(const ColumnPtr& values);

/// Takes JSON values as another type. JSON's null becomes NULL, except as text.
ColumnPtr readColumn(const ColumnPtr& json, const Type& to);

}  // namespace tarn::json
