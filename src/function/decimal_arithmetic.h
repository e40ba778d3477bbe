#pragma once

#include "function/scalar_function.h"

namespace tarn {

/// One of + - * / % on two DECIMAL types, with Doris's precision and scale.
ScalarBinding bindDecimalArithmetic(char operation, const Type& left, const Type& right);

/// The type that AVG gives for a DECIMAL type.
Type decimalAverageType(const Type& type);

}  // namespace tarn
