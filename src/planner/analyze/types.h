// The types that SQL can name.
#pragma once

#include "expr/expression.h"
#include "sql/ast.h"

namespace tarn::planner {

/// CHAR(n) and VARCHAR(n) are STRING: what their length means is up to the caller. Throws a user
/// error for an unknown type, or for parameters that it does not take.
Type resolveType(const ast::TypeName& type);

ExprPtr bindCast(const ExprPtr& operand, const ast::TypeName& type);

}  // namespace tarn::planner
