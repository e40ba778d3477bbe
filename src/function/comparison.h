#pragma once

#include <array>

#include "function/scalar_function.h"

namespace tarn {

/// The types to which the two sides of a comparison are cast. A literal takes the other side's type
/// where that loses nothing, which leaves a column bare for pruning. The two differ only for
/// decimals that no type holds both of, which "$compare" orders. Throws a user error if they do not
/// compare.
std::array<Type, 2> comparisonOperands(const Argument& left, const Argument& right);

}  // namespace tarn
