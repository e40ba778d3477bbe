// One SELECT: its list, and its clauses up to QUALIFY.
#include <utility>

#include "sql/grammar.h"
#include "sql/redaction.h"

namespace tarn::grammar {
namespace {

/// catalog.database.table
constexpr size_t kMostQualifierParts = 3;

ast::SelectExpr selectExpr(TokenCursor& in) {
  const char* start = in.peek().text.begin();
  ast::SelectExpr item{.expr = expression(in), .text = withoutSecrets(in.textSince(start))};
  if (in.accept("AS") || in.atName() || in.at(TokenKind::String)) {
    item.alias = in.expectNameOrString("an alias");
  }
  return item;
}

bool atStar(TokenCursor& in) {
  size_t ahead = 0;
  while (ahead < 2 * kMostQualifierParts && in.at(".", ahead + 1) &&
         (in.at(TokenKind::Word, ahead) || in.at(TokenKind::QuotedName, ahead))) {
    ahead += 2;
  }
  return in.at("*", ahead);
}

ast::SelectExpr replacement(TokenCursor& in) {
  ast::SelectExpr item = selectExpr(in);
  if (!item.alias) {
    in.fail("AS and the column to replace");
  }
  return item;
}

ast::Star star(TokenCursor& in) {
  ast::Star result;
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
  if (in.accept("REPLACE")) {
    result.replace = in.parenthesizedList(replacement);
  }
  return result;
}

ast::SelectItem selectItem(TokenCursor& in) {
  return atStar(in) ? ast::SelectItem(star(in)) : selectExpr(in);
}

std::vector<ast::ExprPtr> groupingSet(TokenCursor& in) {
  return in.accept("(") ? expressionsUntil(in, ")") : std::vector{expression(in)};
}

ast::Grouping grouping(TokenCursor& in) {
  using enum ast::GroupingKind;
  in.refuseIfAt("ALL", "GROUP BY ALL");
  if (in.atAny({"ROLLUP", "CUBE"}) && in.at("(", 1)) {
    return {.kind = in.take().key == "CUBE" ? Cube : Rollup, .lists = {groupingSet(in)}};
  }
  if (in.acceptAll({"GROUPING", "SETS"})) {
    return {.kind = Sets, .lists = in.parenthesizedList(groupingSet)};
  }
  if (in.at("(") && in.at(")", 1)) {
    return {.kind = Sets, .lists = {groupingSet(in)}};
  }
  return {.kind = Key, .lists = {{expression(in)}}};
}

std::vector<ast::Grouping> groupBy(TokenCursor& in) {
  std::vector<ast::Grouping> items = in.list(grouping);
  if (in.atAny({"ASC", "DESC"})) {
    in.refuse("ASC or DESC in GROUP BY; use ORDER BY");
  }
  if (!in.at("WITH") || !in.at("ROLLUP", 1)) {
    return items;
  }
  std::vector<ast::ExprPtr> keys;
  for (const ast::Grouping& item : items) {
    if (item.kind != ast::GroupingKind::Key) {
      in.refuse("WITH ROLLUP after ROLLUP, CUBE or GROUPING SETS");
    }
    keys.append_range(item.lists.front());
  }
  in.take();
  in.take();
  return {{.kind = ast::GroupingKind::Rollup, .lists = {std::move(keys)}}};
}

}  // namespace

ast::ExprPtr whereClause(TokenCursor& in) {
  return in.accept("WHERE") ? expression(in) : nullptr;
}

ast::Select select(TokenCursor& in) {
  ast::Select result{.joinOrder = selectHints(in)};
  result.distinct = !in.accept("ALL") && in.accept("DISTINCT");
  in.refuseIfAt("ON", "DISTINCT ON; use QUALIFY");
  if (in.atAny({"DISTINCTROW", "HIGH_PRIORITY", "SQL_BIG_RESULT", "SQL_BUFFER_RESULT",
                "SQL_CALC_FOUND_ROWS", "SQL_NO_CACHE", "SQL_SMALL_RESULT", "STRAIGHT_JOIN"})) {
    in.refuse("SELECT " + std::string(in.peek().key));
  }
  result.items = in.list(selectItem);
  if (in.accept("FROM") && !in.accept("DUAL")) {
    result.from = fromClause(in);
  }
  result.where = whereClause(in);
  if (in.accept("GROUP")) {
    in.expect("BY");
    result.groupBy = groupBy(in);
  }
  if (in.accept("HAVING")) {
    result.having = expression(in);
  }
  in.refuseIfAt("WINDOW", "named windows");
  if (in.accept("QUALIFY")) {
    result.qualify = expression(in);
  }
  return result;
}

}  // namespace tarn::grammar
