#pragma once

#include <functional>
#include <string>

#include "expr/expression.h"

namespace tarn {

/// An expression in SQL's notation, for EXPLAIN. Long IN lists are cut short.
std::string expressionText(const Expr& expr, const std::function<std::string(ColumnId)>& nameOf);

}  // namespace tarn
