// Values as the text that clients see, which is also what a cast to a string gives.
#pragma once

#include <string>

#include "vector/column.h"

namespace tarn {

/// Appends one row of a column in any encoding. BOOLEAN is 1 or 0, a DOUBLE takes the shortest form
/// that reads back exactly, and NULL is "NULL".
void appendText(const Column& column, size_t row, std::string& out);

}  // namespace tarn
