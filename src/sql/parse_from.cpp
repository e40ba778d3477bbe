// The FROM clause: tables, their aliases, and joins.
#include <utility>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::TableRefPtr makeTable(TokenCursor& in, ast::TableRef table) {
  in.addHeight();
  return std::make_shared<const ast::TableRef>(std::move(table));
}

ast::TableRefPtr makeJoin(TokenCursor& in, ast::Join join) {
  return makeTable(in, {.node = std::move(join)});
}

void refuseUnsupportedTableSuffix(TokenCursor& in) {
  if (in.at("@") || (in.at("FOR") && in.atAny({"TIME", "VERSION"}, 1))) {
    in.refuse("time travel anywhere but right after a table's name");
  }
  if (in.atAny({"PARTITION", "TABLESAMPLE"}) ||
      (in.atAny({"TABLET", "PIVOT", "UNPIVOT"}) && in.at("(", 1))) {
    in.refuse(in.peek().key + " after a table");
  }
  if (in.atAny({"USE", "FORCE", "IGNORE"}) && in.atAny({"INDEX", "KEY"}, 1)) {
    in.refuse("index hints");
  }
}

ast::TableRefPtr withAlias(TokenCursor& in, ast::TableRef::Node node) {
  ast::TableRef table{.node = std::move(node)};
  refuseUnsupportedTableSuffix(in);
  if (in.accept("AS") || in.atName()) {
    table.alias = in.expectName("an alias");
    if (in.at("(")) {
      table.columnAliases = columnNames(in);
    }
    refuseUnsupportedTableSuffix(in);
  }
  return makeTable(in, std::move(table));
}

/// A derived table, or joins in parentheses.
ast::TableRefPtr parenthesized(TokenCursor& in) {
  in.expect("(");
  ast::QueryPtr query;
  if (atQuery(in)) {
    query = subquery(in);
  } else {
    ast::TableRefPtr inner = fromClause(in);
    const auto* start = std::get_if<ast::DerivedTable>(&inner->node);
    if (start == nullptr || !inner->alias.empty()) {
      in.expect(")");
      return inner;
    }
    query = continueQuery(in, start->query);
  }
  in.expect(")");
  return withAlias(in, ast::DerivedTable{std::move(query)});
}

/// What follows "@".
ast::AsOf namedVersion(TokenCursor& in) {
  using enum ast::AsOf::Kind;
  if (in.accept("INCR")) {
    return {.kind = Changes, .range = properties(in)};
  }
  if (!in.atAny({"BRANCH", "TAG"})) {
    in.fail("branch, tag or incr");
  }
  ast::AsOf asOf{.kind = in.take().key == "TAG" ? Tag : Branch};
  in.expect("(");
  // Doris also takes ('name' = 'x').
  if (in.at("=", 1) && equalsIgnoreCase(in.expectNameOrString("'name'"), "name")) {
    in.expect("=");
  }
  asOf.text = in.at(TokenKind::String) ? in.expectString("a name") : in.expectWord("a name");
  in.expect(")");
  return asOf;
}

std::optional<ast::AsOf> chosenVersion(TokenCursor& in) {
  using enum ast::AsOf::Kind;
  if (in.accept("@")) {
    return namedVersion(in);
  }
  if (!in.atAny({"TIME", "VERSION"}, 1) || !in.accept("FOR")) {
    return std::nullopt;
  }
  const bool isTime = in.take().key == "TIME";
  in.expect("AS");
  in.expect("OF");
  if (isTime || in.at(TokenKind::String)) {
    return ast::AsOf{.kind = isTime ? Time : Reference, .text = in.expectString("a time")};
  }
  return ast::AsOf{.kind = Version, .version = in.expectInteger("a version's number")};
}

ast::NamedTable namedTable(TokenCursor& in) {
  ast::NamedTable table{.name = tableName(in), .asOf = chosenVersion(in)};
  table.partitions = partitionNames(in);
  return table;
}

ast::TableRefPtr plainTable(TokenCursor& in) {
  in.refuseIfAt("LATERAL", "LATERAL other than LATERAL VIEW");
  if (in.at("(")) {
    return parenthesized(in);
  }
  if (in.at(TokenKind::String)) {
    return withAlias(in, ast::PathTable{unquote(in.take()), chosenVersion(in)});
  }
  if (in.atName() && in.at("(", 1)) {
    in.refuseIfAt("UNNEST", "UNNEST; use LATERAL VIEW explode");
    return withAlias(in, functionTable(in));
  }
  return withAlias(in, namedTable(in));
}

ast::LateralView lateralView(TokenCursor& in, ast::TableRefPtr input) {
  in.expect("VIEW");
  ast::LateralView view{.input = std::move(input), .outer = in.accept("OUTER")};
  view.function = toLowerAscii(in.expectName("a function such as explode"));
  in.expect("(");
  view.arguments = expressionsUntil(in, ")");
  view.name = in.expectName("a name for the view");
  in.expect("AS");
  view.columns = in.list([](TokenCursor& in) { return in.expectName("a column's name"); });
  return view;
}

ast::TableRefPtr table(TokenCursor& in) {
  const TokenCursor::Level level(in);
  ast::TableRefPtr result = plainTable(in);
  while (in.accept("LATERAL")) {
    result = makeTable(in, {.node = lateralView(in, result)});
  }
  return result;
}

/// The words before JOIN, if a join comes next.
std::optional<ast::JoinType> joinType(TokenCursor& in) {
  using enum ast::JoinType;
  const auto sided = [&](ast::JoinType outer, ast::JoinType semi, ast::JoinType anti) {
    if (in.accept("SEMI")) {
      return semi;
    }
    if (in.accept("ANTI")) {
      return anti;
    }
    in.accept("OUTER");
    return outer;
  };
  in.refuseIfAt("NATURAL", "NATURAL JOIN");
  in.refuseIfAt("ASOF", "ASOF JOIN");
  if (in.atAny({"SEMI", "ANTI", "OUTER"})) {
    in.fail("LEFT or RIGHT before it");
  }
  if (in.at("JOIN") || in.accept("INNER")) {
    return Inner;
  }
  if (in.accept("CROSS")) {
    return Cross;
  }
  if (in.accept("LEFT")) {
    return sided(Left, LeftSemi, LeftAnti);
  }
  if (in.accept("RIGHT")) {
    return sided(Right, RightSemi, RightAnti);
  }
  if (in.accept("FULL")) {
    in.accept("OUTER");
    return Full;
  }
  return std::nullopt;
}

void joinCriteria(TokenCursor& in, ast::Join& join) {
  const bool hasCriteria = in.atAny({"ON", "USING"});
  if (join.type == ast::JoinType::Cross && hasCriteria) {
    join.type = ast::JoinType::Inner;
  }
  if (in.accept("ON")) {
    join.condition = expression(in);
  } else if (in.accept("USING")) {
    join.usingColumns = columnNames(in);
  } else if (join.type != ast::JoinType::Inner && join.type != ast::JoinType::Cross) {
    in.fail("ON or USING");
  }
}

ast::TableRefPtr joinChain(TokenCursor& in) {
  const TokenCursor::Level level(in);
  ast::TableRefPtr left = table(in);
  while (const std::optional<ast::JoinType> type = joinType(in)) {
    in.expect("JOIN");
    const ast::JoinHint hint = joinHint(in);
    ast::Join join{.type = *type, .left = std::move(left), .right = table(in), .hint = hint};
    joinCriteria(in, join);
    left = makeJoin(in, std::move(join));
  }
  return left;
}

std::string propertyValue(TokenCursor& in) {
  if (in.at(TokenKind::Integer) || in.at(TokenKind::Decimal) || in.atAny({"TRUE", "FALSE"})) {
    return toLowerAscii(in.take().text);
  }
  return in.expectString("a value");
}

}  // namespace

ast::TableRefPtr fromClause(TokenCursor& in) {
  const TokenCursor::Level level(in);
  ast::TableRefPtr left = joinChain(in);
  while (in.accept(",")) {
    left = makeJoin(in, {.type = ast::JoinType::Cross, .left = left, .right = joinChain(in)});
  }
  return left;
}

ast::FunctionTable functionTable(TokenCursor& in) {
  std::string name = toLowerAscii(in.expectName("a table function"));
  // As in other engines' read_csv('path').
  if (in.at("(") && in.at(TokenKind::String, 1) && in.atAny({")", ","}, 2)) {
    in.take();
    in.fail(R"("key" = "value". A file needs no function: write FROM 'path')");
  }
  return {std::move(name), properties(in)};
}

Properties properties(TokenCursor& in) {
  Properties result;
  in.expect("(");
  while (!in.accept(")")) {
    if (!result.empty() && !in.accept(",")) {
      in.fail("',' or ')'");
    }
    if (in.at(TokenKind::String) && result.contains(unquote(in.peek()))) {
      in.fail("a key that was not given before");
    }
    std::string key = in.expectString(R"("key" = "value", with the key)");
    in.expect("=");
    result.emplace(std::move(key), propertyValue(in));
  }
  return result;
}

std::vector<std::string> columnNames(TokenCursor& in) {
  return in.parenthesizedList([](TokenCursor& in) { return in.expectName("a column's name"); });
}

}  // namespace tarn::grammar
