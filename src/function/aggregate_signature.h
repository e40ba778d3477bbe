// What the planner needs to know of aggregate functions.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vector/value.h"

namespace tarn {

struct AggregateSignature {
  /// The main name. Resolving it with `parameters` gives the same signature.
  std::string name;
  /// The types to cast the arguments to. COUNT(*) has none.
  std::vector<Type> parameters;
  Type result;
  /// The result over no rows: NULL for most, but 0 for count() and [] for collect_list().
  Value overNoRows;
  /// A row whose first argument is NULL changes nothing. array_agg() is one that keeps them.
  bool skipsNulls = true;
  /// A repeated row changes nothing, so neither does DISTINCT.
  bool ignoresRepeats = false;
};

bool isAggregateFunction(std::string_view name);

/// Throws a user error if the function does not take such arguments. Settings, such as
/// percentile()'s fraction, are arguments like any other.
AggregateSignature resolveAggregate(std::string_view name, std::span<const Type> arguments);

}  // namespace tarn
