// From syntax trees back to SQL, which parses to the same tree.
#pragma once

#include <string>
#include <string_view>

#include "sql/ast.h"

namespace tarn {

/// On one line, with parentheses around every operand that has an operator of its own.
std::string toSql(const ast::Expr& expr);
std::string toSql(const ast::Query& query);
/// Joined by dots, each part in backticks if it needs them.
std::string toSql(const ast::Name& name);

/// In lower case: "year", "day".
std::string_view unitName(ast::TimeUnit unit);

}  // namespace tarn
