// What the planner needs to know of aggregate functions.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vector/type.h"

namespace tarn {

struct AggregateSignature {
  /// The main name: count, sum, avg, min, max, any_value, stddev, stddev_samp, variance or
  /// var_samp.
  std::string name;
  /// The types to cast the arguments to. COUNT(*) has none.
  std::vector<Type> parameters;
  Type result;
};

bool isAggregateFunction(std::string_view name);
std::vector<std::string> aggregateFunctionNames();

/// Throws a user error if the function does not take such arguments. Every aggregate skips rows
/// with a NULL argument, and over no rows gives NULL, except for count's 0.
AggregateSignature resolveAggregate(std::string_view name, std::span<const Type> arguments);

}  // namespace tarn
