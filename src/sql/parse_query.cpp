// Queries: WITH, VALUES, set operations, and the clauses that follow them.
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::QueryPtr share(TokenCursor& in, ast::Query query) {
  in.addHeight();
  return std::make_shared<const ast::Query>(std::move(query));
}

ast::Values values(TokenCursor& in) {
  ast::Values result;
  in.refuseIfAt("ROW", "ROW in VALUES; leave the word out");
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
  if (in.accept("SELECT")) {
    return share(in, {.body = select(in)});
  }
  if (in.accept("VALUES")) {
    return share(in, {.body = values(in)});
  }
  if (!in.accept("(")) {
    in.fail("SELECT");
  }
  ast::QueryPtr inner = subquery(in);
  in.expect(")");
  return inner;
}

/// Takes the ALL or DISTINCT that may follow a set operator.
ast::SetOp allOrDistinct(TokenCursor& in, ast::SetOp distinct, ast::SetOp all) {
  if (in.accept("ALL")) {
    return all;
  }
  in.accept("DISTINCT");
  return distinct;
}

/// These two take the next operator if it is one of theirs. INTERSECT binds more tightly.
std::optional<ast::SetOp> tightOperator(TokenCursor& in) {
  if (in.accept("INTERSECT")) {
    return allOrDistinct(in, ast::SetOp::Intersect, ast::SetOp::IntersectAll);
  }
  return std::nullopt;
}

std::optional<ast::SetOp> looseOperator(TokenCursor& in) {
  if (in.accept("UNION")) {
    return allOrDistinct(in, ast::SetOp::UnionDistinct, ast::SetOp::UnionAll);
  }
  if (in.acceptAny({"EXCEPT", "MINUS"})) {
    return allOrDistinct(in, ast::SetOp::Except, ast::SetOp::ExceptAll);
  }
  return std::nullopt;
}

ast::QueryPtr combine(TokenCursor& in, ast::SetOperation operation) {
  if (operation.arms.size() == 1) {
    return operation.arms.front();
  }
  return share(in, {.body = std::move(operation)});
}

template <typename NextOperator, typename NextArm>
ast::QueryPtr armRun(TokenCursor& in, ast::QueryPtr first, NextOperator nextOperator,
                     NextArm nextArm) {
  ast::SetOperation operation{.arms = {std::move(first)}};
  while (const std::optional<ast::SetOp> op = nextOperator(in)) {
    if (*op != operation.op) {
      operation = {*op, {combine(in, std::move(operation))}};
    }
    const TokenCursor::Level level(in);
    operation.arms.push_back(nextArm(in));
  }
  return combine(in, std::move(operation));
}

ast::QueryPtr setOperations(TokenCursor& in, ast::QueryPtr first) {
  return armRun(in, armRun(in, std::move(first), tightOperator, arm), looseOperator,
                [](TokenCursor& in) { return armRun(in, arm(in), tightOperator, arm); });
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

/// Some drivers send every parameter as text, and some every number as a DOUBLE.
uint64_t rowCount(TokenCursor& in) {
  if (!in.at("?")) {
    return in.expectInteger("a number of rows");
  }
  const ast::ExprPtr parameter = in.takeParameter();
  if (!parameter) {
    return 1;
  }
  if (const auto* literal = std::get_if<ast::Literal>(&parameter->node);
      literal != nullptr && literal->kind != ast::LiteralKind::Binary) {
    uint64_t count = 0;
    const std::string_view digits = literal->text;
    if (std::from_chars(digits.begin(), digits.end(), count) ==
        std::from_chars_result{digits.end(), std::errc()}) {
      return count;
    }
  }
  throwUser(ErrorCode::WrongArguments,
            "A parameter of LIMIT or OFFSET must be a whole number, 0 or more");
}

/// A query to which more clauses can be added: `inner` itself, unless it has its own.
ast::Query extendable(const ast::QueryPtr& inner) {
  if (inner->with.empty() && inner->orderBy.empty() && !inner->limit) {
    return *inner;
  }
  return {.body = ast::NestedQuery{inner}};
}

ast::CommonTable commonTable(TokenCursor& in) {
  ast::CommonTable table{.name = in.expectName("a name for the WITH query")};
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
  in.refuseIfAt("@", "SELECT INTO a variable; use SET");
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

std::vector<ast::OrderItem> orderBy(TokenCursor& in) {
  if (!in.accept("ORDER")) {
    return {};
  }
  in.expect("BY");
  return in.list(orderItem);
}

void limit(TokenCursor& in, ast::Query& query) {
  const uint64_t first = rowCount(in);
  if (in.accept(",")) {
    query.offset = first;
    query.limit = rowCount(in);
  } else {
    query.limit = first;
    query.offset = in.accept("OFFSET") ? rowCount(in) : 0;
  }
}

ast::QueryPtr continueQuery(TokenCursor& in, ast::QueryPtr start) {
  ast::QueryPtr body = setOperations(in, std::move(start));
  if (!in.atAny({"ORDER", "LIMIT"})) {
    return body;
  }
  ast::Query query = extendable(body);
  query.orderBy = orderBy(in);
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
  if (!in.accept("WITH")) {
    return continueQuery(in, arm(in));
  }
  const bool recursive = !in.atAny({"AS", "("}, 1) && in.accept("RECURSIVE");
  std::vector<ast::CommonTable> with = in.list(commonTable);
  if (in.atAny({"INSERT", "UPDATE", "DELETE"})) {
    in.refuse("WITH before " + in.peek().key + "; put it in a query within the statement");
  }
  const ast::QueryPtr rest = continueQuery(in, arm(in));
  ast::Query query = rest->with.empty() ? *rest : ast::Query{.body = ast::NestedQuery{rest}};
  query.with = std::move(with);
  query.recursive = recursive;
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
