// Doris's rules for the type at which values of two types meet.
#pragma once

#include <optional>

#include "vector/type.h"

namespace tarn {

/// For the branches of a CASE and the arms of a UNION. A string absorbs any other scalar.
std::optional<Type> commonType(const Type& left, const Type& right);

/// For a comparison. Dates outrank numbers, and numbers outrank strings.
std::optional<Type> comparisonType(const Type& left, const Type& right);

/// The type in which arithmetic sees a value: BOOLEAN is TINYINT, a date is its digits, and text is
/// DOUBLE. Nothing for a nested type.
std::optional<Type> numericType(const Type& type);

/// Whether commonType() holds every value of both types exactly. Only wide decimals fail this.
bool meetExactly(const Type& left, const Type& right);

/// The narrowest DECIMAL that holds every value of a BOOLEAN, integer or DECIMAL type.
Type asDecimal(const Type& type);

}  // namespace tarn
