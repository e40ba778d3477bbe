// Doris's rules for the type at which values of two types meet.
#pragma once

#include <optional>

#include "vector/type.h"

namespace tarn {

/// For the branches of a CASE and the arms of a UNION. A string absorbs any other scalar. Arrays,
/// maps and structs meet part by part, and a struct keeps the field names of the first.
std::optional<Type> commonType(const Type& left, const Type& right);

/// For a comparison. Dates outrank numbers, and numbers outrank strings.
std::optional<Type> comparisonType(const Type& left, const Type& right);

/// The type in which arithmetic sees a value: BOOLEAN is TINYINT, a date is its digits, and text is
/// DOUBLE. Nothing for a nested type, BITMAP or HLL.
std::optional<Type> numericType(const Type& type);

/// Whether commonType() holds every value of both types exactly. Only wide decimals fail this.
bool meetExactly(const Type& left, const Type& right);

/// The narrowest DECIMAL that holds every value of a BOOLEAN, integer or DECIMAL type.
Type asDecimal(const Type& type);

/// The type of a SUM of a numeric type.
Type sumType(const Type& type);

}  // namespace tarn
