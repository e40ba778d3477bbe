// Queries: WITH, SELECT, VALUES, set operations, and the clauses that follow them.
#include <utility>

#include <fmt/format.h>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

/// catalog.database.table
constexpr size_t kMostQualifierParts = 3;

ast::QueryPtr share(TokenCursor& in, ast::Query query) {
  in.addHeight();
  return std::make_shared<const ast::Query>(std::move(query));
}

bool atStar(TokenCursor& in) {
  size_t ahead = 0;
  while (ahead < 2 * kMostQualifierParts && in.at(".", ahead + 1) &&
         (in.at(TokenKind::Word, ahead) || in.at(TokenKind::QuotedName, ahead))) {
    ahead += 2;
  }
  return in.at("*", ahead);
}

ast::Star star(TokenCursor& in) {
  ast::Star result{.position = in.position()};
  while (!in.accept("*")) {
    result.qualifier.push_back(in.expectWord("a table's name"));
    in.expect(".");
  }
  if (in.at("EXCEPT") && in.at("(", 1) && in.atName(2)) {
    in.take();
    result.except = in.parenthesizedList([](TokenCursor& in) {
      return in.expectDottedName("a column's name", kMostQualifierParts + 1);
    });
  }
  in.refuseIfAt("REPLACE", "* REPLACE");
  return result;
}

ast::SelectItem selectItem(TokenCursor& in) {
  if (atStar(in)) {
    return star(in);
  }
  const char* start = in.peek().text.begin();
  ast::SelectExpr item{.expr = expression(in), .text = std::string(in.textSince(start))};
  if (in.accept("AS") || in.atName() || in.at(TokenKind::String)) {
    item.alias = in.expectNameOrString("an alias");
  }
  return item;
}

ast::ExprPtr groupKey(TokenCursor& in) {
  if ((in.atAny({"ROLLUP", "CUBE"}) && in.at("(", 1)) || (in.at("GROUPING") && in.at("SETS", 1))) {
    in.refuse("GROUPING SETS, ROLLUP or CUBE");
  }
  in.refuseIfAt("ALL", "GROUP BY ALL");
  return expression(in);
}

ast::Select select(TokenCursor& in) {
  ast::Select result;
  result.distinct = !in.accept("ALL") && in.accept("DISTINCT");
  result.items = in.list(selectItem);
  if (in.accept("FROM") && !in.accept("DUAL")) {
    result.from = fromClause(in);
  }
  if (in.accept("WHERE")) {
    result.where = expression(in);
  }
  if (in.accept("GROUP")) {
    in.expect("BY");
    result.groupBy = in.list(groupKey);
    in.refuseIfAt("WITH", "WITH ROLLUP");
  }
  if (in.accept("HAVING")) {
    result.having = expression(in);
  }
  if (in.atAny({"QUALIFY", "WINDOW"})) {
    in.refuse("window functions");
  }
  return result;
}

ast::Values values(TokenCursor& in) {
  ast::Values result;
  do {
    result.rows.push_back(in.parenthesizedList(expression));
    if (result.rows.back().size() != result.rows.front().size()) {
      in.fail(fmt::format("the row before this to have {} values, as the first has",
                          result.rows.front().size()));
    }
  } while (in.accept(","));
  return result;
}

ast::QueryPtr arm(TokenCursor& in) {
  const TokenCursor::Level level(in);
  const SourcePosition position = in.position();
  if (in.accept("SELECT")) {
    return share(in, {.body = select(in), .position = position});
  }
  if (in.accept("VALUES")) {
    return share(in, {.body = values(in), .position = position});
  }
  if (!in.accept("(")) {
    in.fail("SELECT");
  }
  ast::QueryPtr inner = subquery(in);
  in.expect(")");
  return inner;
}

/// Takes the next operator if it is UNION, EXCEPT or MINUS.
std::optional<ast::SetOp> looseSetOperator(TokenCursor& in) {
  if (in.accept("UNION")) {
    if (in.accept("ALL")) {
      return ast::SetOp::UnionAll;
    }
    in.accept("DISTINCT");
    return ast::SetOp::UnionDistinct;
  }
  if (in.acceptAny({"EXCEPT", "MINUS"})) {
    in.refuseIfAt("ALL", "EXCEPT ALL");
    in.accept("DISTINCT");
    return ast::SetOp::Except;
  }
  return std::nullopt;
}

ast::QueryPtr combine(TokenCursor& in, ast::SetOperation operation) {
  if (operation.arms.size() == 1) {
    return operation.arms.front();
  }
  const SourcePosition position = operation.arms.front()->position;
  return share(in, {.body = std::move(operation), .position = position});
}

/// INTERSECT binds more tightly than the other set operators.
ast::QueryPtr intersections(TokenCursor& in, ast::QueryPtr first) {
  ast::SetOperation operation{ast::SetOp::Intersect, {std::move(first)}};
  while (in.accept("INTERSECT")) {
    in.refuseIfAt("ALL", "INTERSECT ALL");
    in.accept("DISTINCT");
    operation.arms.push_back(arm(in));
  }
  return combine(in, std::move(operation));
}

ast::QueryPtr setOperations(TokenCursor& in, ast::QueryPtr first) {
  ast::SetOperation operation{.arms = {intersections(in, std::move(first))}};
  while (const std::optional<ast::SetOp> op = looseSetOperator(in)) {
    if (*op != operation.op) {
      operation = {*op, {combine(in, std::move(operation))}};
    }
    const TokenCursor::Level level(in);
    operation.arms.push_back(intersections(in, arm(in)));
  }
  return combine(in, std::move(operation));
}

ast::OrderItem orderItem(TokenCursor& in) {
  ast::OrderItem item{.expr = expression(in)};
  item.descending = !in.accept("ASC") && in.accept("DESC");
  item.nullsFirst = !item.descending;
  if (in.accept("NULLS")) {
    item.nullsFirst = in.at("FIRST");
    if (!in.acceptAny({"FIRST", "LAST"})) {
      in.fail("FIRST or LAST");
    }
  }
  return item;
}

void limit(TokenCursor& in, ast::Query& query) {
  const uint64_t first = in.expectInteger("a number of rows");
  if (in.accept(",")) {
    query.offset = first;
    query.limit = in.expectInteger("a number of rows");
  } else {
    query.limit = first;
    query.offset = in.accept("OFFSET") ? in.expectInteger("a number of rows") : 0;
  }
}

/// A query to which more clauses can be added: `inner` itself, unless it has its own.
ast::Query extendable(const ast::QueryPtr& inner) {
  if (inner->with.empty() && inner->orderBy.empty() && !inner->limit) {
    return *inner;
  }
  return {.body = ast::NestedQuery{inner}, .position = inner->position};
}

ast::CommonTable commonTable(TokenCursor& in) {
  ast::CommonTable table{.position = in.position()};
  table.name = in.expectName("a name for the WITH query");
  if (in.at("(")) {
    table.columnAliases = columnNames(in);
  }
  in.expect("AS");
  in.expect("(");
  table.query = subquery(in);
  in.expect(")");
  // Each may read the one before it, so a list of them stacks up like nested queries.
  in.addHeight();
  return table;
}

ast::Outfile outfile(TokenCursor& in) {
  in.refuseIfAt("@", "user variables");
  in.expect("OUTFILE");
  ast::Outfile result{.path = in.expectString("a path"), .format = "csv"};
  if (in.accept("FORMAT")) {
    in.expect("AS");
    result.format = toLowerAscii(in.expectNameOrString("a format such as PARQUET"));
  }
  if (in.accept("PROPERTIES")) {
    result.properties = properties(in);
  }
  return result;
}

}  // namespace

bool atQuery(TokenCursor& in, size_t ahead) {
  return in.atAny({"SELECT", "WITH", "VALUES"}, ahead);
}

ast::QueryPtr continueQuery(TokenCursor& in, ast::QueryPtr start) {
  ast::QueryPtr body = setOperations(in, std::move(start));
  if (!in.atAny({"ORDER", "LIMIT"})) {
    return body;
  }
  ast::Query query = extendable(body);
  if (in.accept("ORDER")) {
    in.expect("BY");
    query.orderBy = in.list(orderItem);
  }
  if (in.accept("LIMIT")) {
    limit(in, query);
  }
  if (in.atAny({"UNION", "INTERSECT", "EXCEPT", "MINUS"})) {
    in.fail("parentheses around the query before it, which has ORDER BY or LIMIT");
  }
  return share(in, std::move(query));
}

ast::QueryPtr subquery(TokenCursor& in) {
  const TokenCursor::Level level(in);
  const SourcePosition position = in.position();
  if (!in.accept("WITH")) {
    return continueQuery(in, arm(in));
  }
  if (in.at("RECURSIVE") && !in.atAny({"AS", "("}, 1)) {
    in.refuse("WITH RECURSIVE");
  }
  std::vector<ast::CommonTable> with = in.list(commonTable);
  const ast::QueryPtr rest = continueQuery(in, arm(in));
  ast::Query query = rest->with.empty() ? *rest : ast::Query{.body = ast::NestedQuery{rest}};
  query.with = std::move(with);
  query.position = position;
  return share(in, std::move(query));
}

ast::QueryPtr outermostQuery(TokenCursor& in) {
  ast::QueryPtr query = subquery(in);
  if (in.at("FOR") && in.atAny({"UPDATE", "SHARE"}, 1)) {
    in.refuse("locking reads");
  }
  if (!in.accept("INTO")) {
    return query;
  }
  ast::Query exported = *query;
  exported.outfile = outfile(in);
  return std::make_shared<const ast::Query>(std::move(exported));
}

}  // namespace tarn::grammar
