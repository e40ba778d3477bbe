// The types of literals, and the types that CAST can name.
#pragma once

#include "expr/expression.h"
#include "sql/ast.h"

namespace tarn::planner {

/// An integer takes the smallest type that holds it, and a decimal just the digits that it has.
/// A number too long for either is a DOUBLE.
ExprPtr bindLiteral(const ast::Literal& literal);

ExprPtr bindCast(const ExprPtr& operand, const ast::TypeName& type);

}  // namespace tarn::planner
