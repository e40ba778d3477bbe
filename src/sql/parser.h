// From SQL text to syntax trees, in time linear in the text.
//
// Each function takes its whole text, and throws a user error: 1064 for bad syntax, with the line,
// the column, the nearby text and what was expected; 1235 for syntax that Tarn knows and lacks.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sql/ast.h"
#include "sql/position.h"
#include "sql/sql_mode.h"
#include "sql/statement.h"

namespace tarn {

/// The most levels that parentheses, operators, joins, subqueries and WITH queries may stack up.
/// Lists, and chains of AND, OR or one set operator, count as one level however long they are.
inline constexpr uint32_t kMaxNesting = 1000;

struct ParsedStatement {
  ast::Statement statement;
  std::vector<ast::VariableHint> variables;
};

/// Semicolons may follow the statement. `origin` is where `text` begins in its script.
ParsedStatement parseStatement(std::string_view text, SourcePosition origin = {},
                               SqlMode mode = {});

/// How many times `?` stands for a value in the text.
size_t countParameters(std::string_view text, SqlMode mode);
/// With one of `parameters` in the place of each `?`, so that no value is ever read as SQL. A null
/// one is not known yet, and stands as NULL, or as 1 in a LIMIT. A statement whose text would be
/// stored, such as CREATE VIEW, may have none.
ParsedStatement parseWithParameters(std::string_view text, SqlMode mode,
                                    std::span<const ast::ExprPtr> parameters);

ast::QueryPtr parseQuery(std::string_view text, SqlMode mode = {});
ast::ExprPtr parseExpression(std::string_view text, SqlMode mode = {});
/// The names and mappings of Stream Load's `columns` header.
ast::LoadColumns parseLoadColumns(std::string_view text);

}  // namespace tarn
