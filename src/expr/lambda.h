// Functions that take a lambda, as in array_filter(x -> x > limit, prices).
//
// Each is a plain function around one Lambda node. That node's body is closed: what it needs of the
// row comes in through the node's children, so rewrites never have to look inside.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "expr/expression.h"

namespace tarn {

/// Whether the function, named in lower case, takes a lambda as its first argument.
bool takesLambda(std::string_view function);

/// The type of the parameter that ranges over `array`. Throws a user error if that is no array.
Type lambdaParameterType(const Expr& array);

/// `body` reads each parameter as a column whose id nothing else uses. Throws a user error if the
/// function takes no lambda, or there is not one array for each parameter.
ExprPtr makeLambdaCall(std::string_view function, std::span<const ColumnId> parameters,
                       const ExprPtr& body, std::vector<ExprPtr> arrays);

}  // namespace tarn
