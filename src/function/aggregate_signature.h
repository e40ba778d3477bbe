// What the planner needs to know of aggregate functions.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vector/value.h"

namespace tarn {

/// The arguments from position `first` up to `end`, as far as a call has them.
struct ArgumentRange {
  size_t first = 0;
  size_t end = SIZE_MAX;
};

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
  /// Those that must be constants, such as percentile()'s fraction.
  ArgumentRange settings;
};

bool isAggregateFunction(std::string_view name);

/// Throws a user error if the function does not take such arguments.
AggregateSignature resolveAggregate(std::string_view name, std::span<const Type> arguments);

}  // namespace tarn
