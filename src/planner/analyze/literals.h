// The values and types of literals.
#pragma once

#include "expr/expression.h"
#include "sql/ast.h"

namespace tarn::planner {

/// An integer takes the smallest type that holds it, and a decimal just the digits that it has.
/// A number too long for either is a DOUBLE.
ExprPtr bindLiteral(const ast::Literal& literal);

}  // namespace tarn::planner
