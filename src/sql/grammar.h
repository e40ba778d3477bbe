// The rules of the recursive-descent parser that its files call on each other. None backtracks.
#pragma once

#include "base/properties.h"
#include "sql/ast.h"
#include "sql/keywords.h"
#include "sql/statement.h"
#include "sql/token_cursor.h"

namespace tarn::grammar {

// parse_operators.cpp

ast::ExprPtr expression(TokenCursor& in);
/// An expression whose operators bind at least as tightly as `loosest`.
ast::ExprPtr operand(TokenCursor& in, Precedence loosest);
/// A new node over the subtrees just parsed.
ast::ExprPtr makeExpr(TokenCursor& in, ast::Expr::Node node, SourcePosition position);

// parse_primary.cpp

ast::ExprPtr primary(TokenCursor& in);
/// What follows an opening parenthesis: an expression, or a query as a ScalarSubquery.
ast::ExprPtr expressionOrQuery(TokenCursor& in);
ast::TimeUnit timeUnit(TokenCursor& in);

// parse_call.cpp

ast::Expr::Node call(TokenCursor& in);

// parse_from.cpp

ast::TableRefPtr fromClause(TokenCursor& in);
ast::FunctionTable functionTable(TokenCursor& in);
/// ("key" = "value", ...)
Properties properties(TokenCursor& in);
/// (a, b, ...)
std::vector<std::string> columnNames(TokenCursor& in);

// parse_query.cpp

/// Whether a query begins here without a parenthesis.
bool atQuery(TokenCursor& in, size_t ahead = 0);
ast::QueryPtr subquery(TokenCursor& in);
ast::QueryPtr outermostQuery(TokenCursor& in);
/// Only what follows it shows whether `(SELECT ...)` was a value, a table, or the start of a longer
/// query. This parses the rest of that longer query, and gives `start` back if there is none.
ast::QueryPtr continueQuery(TokenCursor& in, ast::QueryPtr start);

// parse_show.cpp and parse_set.cpp; each begins after its statement's first word.

ast::Statement show(TokenCursor& in);
ast::ShowColumns describe(TokenCursor& in);
ast::Set set(TokenCursor& in);

// parse_statement.cpp

ast::Statement statement(TokenCursor& in);

}  // namespace tarn::grammar
