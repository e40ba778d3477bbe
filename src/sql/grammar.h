// The rules of the recursive-descent parser that its files call on each other. None backtracks.
#pragma once

#include "base/properties.h"
#include "sql/ast.h"
#include "sql/keywords.h"
#include "sql/statement.h"
#include "sql/token_cursor.h"

namespace tarn::grammar {

using ExprNode = ast::Expr::Node;

// parse_operators.cpp

ast::ExprPtr expression(TokenCursor& in);
/// An expression whose operators bind at least as tightly as `loosest`.
ast::ExprPtr operand(TokenCursor& in, Precedence loosest);
/// A new node over the subtrees just parsed.
ast::ExprPtr makeExpr(TokenCursor& in, ExprNode node, SourcePosition position);

// parse_primary.cpp

ast::ExprPtr primary(TokenCursor& in);
/// What follows an opening parenthesis: an expression, or a query as a ScalarSubquery.
ast::ExprPtr expressionOrQuery(TokenCursor& in);
ast::TimeUnit timeUnit(TokenCursor& in);
ast::UserVariable userVariable(TokenCursor& in);

// parse_call.cpp

ExprNode call(TokenCursor& in);
/// Expressions with commas between them, perhaps none, and then `close`.
std::vector<ast::ExprPtr> expressionsUntil(TokenCursor& in, std::string_view close);

// parse_type.cpp

ast::TypeName typeName(TokenCursor& in);
/// The name of a character set or a collation, which must be one that changes nothing.
void characterSet(TokenCursor& in);
void collation(TokenCursor& in);

// parse_window.cpp

/// What follows OVER.
ast::Window window(TokenCursor& in);

// parse_hints.cpp

/// The hints after SELECT, if there are any. Those that set variables go to the cursor.
std::optional<ast::JoinOrder> selectHints(TokenCursor& in);
/// The hint after JOIN, if there is one.
ast::JoinHint joinHint(TokenCursor& in);

// parse_select.cpp

/// What follows SELECT, up to QUALIFY.
ast::Select select(TokenCursor& in);
/// Null unless WHERE comes next.
ast::ExprPtr whereClause(TokenCursor& in);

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
/// Nothing unless ORDER BY comes next.
std::vector<ast::OrderItem> orderBy(TokenCursor& in);
/// What follows LIMIT.
void limit(TokenCursor& in, ast::Query& query);
ast::QueryPtr outermostQuery(TokenCursor& in);
/// Only what follows it shows whether `(SELECT ...)` was a value, a table, or the start of a longer
/// query. This parses the rest of that longer query, and gives `start` back if there is none.
ast::QueryPtr continueQuery(TokenCursor& in, ast::QueryPtr start);

// parse_show.cpp and parse_set.cpp; each begins after its statement's first word.

ast::Statement show(TokenCursor& in);
ast::ShowColumns describe(TokenCursor& in);
ast::Set set(TokenCursor& in);
/// The database after FROM or IN, if one is named.
ast::Name fromDatabase(TokenCursor& in);
ast::ListingClauses listingClauses(TokenCursor& in);

// parse_create_drop.cpp, parse_create_table.cpp, parse_alter.cpp and parse_write.cpp

/// These begin after their statement's first word, or after TABLE or VIEW.
ast::Statement create(TokenCursor& in);
ast::Statement drop(TokenCursor& in);
ast::Statement alter(TokenCursor& in);
ast::CreateTable createTable(TokenCursor& in);
ast::CreateView createView(TokenCursor& in, bool orReplace);
/// A view's name and columns, and the query at its end.
ast::CreateView viewHead(TokenCursor& in, bool orReplace);
void viewQuery(TokenCursor& in, ast::CreateView& view);
ast::Insert insert(TokenCursor& in);
ast::ChangeRows update(TokenCursor& in);
ast::ChangeRows deleteRows(TokenCursor& in);
ast::Truncate truncate(TokenCursor& in);
/// What follows ADMIN COMPACT.
ast::CompactTable compactTable(TokenCursor& in);
/// What follows DISTRIBUTED.
ast::KeyDeclaration distribution(TokenCursor& in);

ast::Name tableName(TokenCursor& in);
/// These three take their clause if it comes next.
bool ifExists(TokenCursor& in);
bool ifNotExists(TokenCursor& in);
std::string comment(TokenCursor& in);
/// It adds to `keys` those that it declares.
ast::ColumnDeclaration columnDeclaration(TokenCursor& in, std::vector<ast::KeyDeclaration>& keys);
/// Completes an index with its columns and the clauses after them.
ast::KeyDeclaration indexBody(TokenCursor& in, ast::KeyDeclaration index);
/// Whether a parenthesis that comes next opens a query, and not a list of columns.
bool atParenthesizedQuery(TokenCursor& in);

// parse_partitions.cpp

/// From AUTO or PARTITION on.
void partitionClause(TokenCursor& in, ast::CreateTable& table);
/// From PARTITION or FROM on.
ast::PartitionDeclaration partitionDeclaration(TokenCursor& in);
/// PARTITION (a, b), if that comes next.
std::vector<std::string> partitionNames(TokenCursor& in);

// parse_export.cpp; its statements begin after the word EXPORT.

ast::ExportTable exportTable(TokenCursor& in);
ast::ShowExport showExport(TokenCursor& in);
ast::CancelExport cancelExport(TokenCursor& in);
/// The properties after WITH. The path's scheme, and not the word, says where the files are.
Properties storageProperties(TokenCursor& in);

// parse_job.cpp; these begin after the word JOB or TASK.

ast::CreateJob createJob(TokenCursor& in);
ast::ControlJob controlJob(TokenCursor& in, ast::ControlJob::Action action);
ast::JobTime jobTime(TokenCursor& in);
/// What follows EVERY.
std::chrono::seconds scheduleInterval(TokenCursor& in);

// parse_materialized_view.cpp

/// Nothing, and no word is taken, unless such a statement comes next.
std::optional<ast::Statement> materializedViewStatement(TokenCursor& in);

// parse_load.cpp

/// These three begin after the word LOAD.
ast::Statement load(TokenCursor& in);
ast::Statement showLoad(TokenCursor& in);
ast::CancelLoad cancelLoad(TokenCursor& in);
/// a, b, c = a + b
ast::LoadColumns loadColumns(TokenCursor& in);

// parse_statistics.cpp

/// Nothing, having taken no token, if the statement is of another family.
std::optional<ast::Statement> statisticsStatement(TokenCursor& in);

// parse_access.cpp

/// Likewise.
std::optional<ast::AccessStatement> accessStatement(TokenCursor& in);

// parse_statement.cpp

ast::Statement statement(TokenCursor& in);

}  // namespace tarn::grammar
