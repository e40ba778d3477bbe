// Looking up operators and scalar functions, with Doris's type rules.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vector/column.h"

namespace tarn {

/// Computes `rows` results from arguments in any encoding. It holds no state between calls.
using ScalarKernel = std::function<ColumnPtr(std::span<const ColumnPtr> arguments, size_t rows)>;

struct Argument {
  Type type;
  /// Set if the argument is a literal.
  std::optional<Value> constant;
};

struct FunctionTraits {
  /// It may raise an error, so it must see only the rows that the query asks it about.
  bool canFail = false;
  bool deterministic = true;
  /// A NULL argument always gives NULL.
  bool propagatesNull = true;

  bool operator==(const FunctionTraits&) const = default;
};

/// A function, settled for one call.
struct ScalarBinding {
  /// The types to cast the arguments to. Binding again with these gives the same binding.
  std::vector<Type> parameters;
  Type result;
  FunctionTraits traits;
  ScalarKernel kernel;
};

/// The main name of the function that `name` spells in any case, if there is one.
std::optional<std::string_view> findScalarFunction(std::string_view name);
std::vector<std::string> scalarFunctionNames();

/// Throws a user error if the function is unknown or does not take such arguments.
ScalarBinding bindScalarFunction(std::string_view name, std::span<const Argument> arguments);

}  // namespace tarn
