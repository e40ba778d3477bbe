// INSERT, UPDATE, DELETE and TRUNCATE.
#include <utility>

#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

/// Null for DEFAULT.
ast::ExprPtr valueOrDefault(TokenCursor& in) {
  return in.accept("DEFAULT") ? nullptr : expression(in);
}

/// A list in parentheses, which may be empty.
template <typename Parse>
auto itemsOrNone(TokenCursor& in, Parse parse) -> decltype(in.list(parse)) {
  if (in.acceptAll({"(", ")"})) {
    return {};
  }
  return in.parenthesizedList(parse);
}

ast::ChangeRows changedTable(TokenCursor& in) {
  ast::ChangeRows change{.table = tableName(in), .partitions = partitionNames(in)};
  if (in.accept("AS") || (in.atName() && !in.at("SET"))) {
    change.alias = in.expectName("an alias");
  }
  return change;
}

ast::ExprPtr changedRows(TokenCursor& in) {
  if (in.atAny({"FROM", "USING"})) {
    in.refuse(in.peek().key + " with other tables in UPDATE or DELETE; use a subquery");
  }
  ast::ExprPtr where = whereClause(in);
  if (in.atAny({"ORDER", "LIMIT"})) {
    in.refuse("ORDER BY or LIMIT in UPDATE or DELETE");
  }
  return where;
}

ast::ColumnAssignment assignment(TokenCursor& in) {
  ast::Name column = in.expectDottedName("a column's name", 2);
  in.expect("=");
  return {std::move(column), valueOrDefault(in)};
}

}  // namespace

bool atParenthesizedQuery(TokenCursor& in) {
  return in.at("(") && (in.at("(", 1) || atQuery(in, 1));
}

ast::Insert insert(TokenCursor& in) {
  in.refuseIfAt("IGNORE", "INSERT IGNORE");
  ast::Insert result{.overwrite = in.accept("OVERWRITE")};
  in.expect(result.overwrite ? "TABLE" : "INTO");
  result.table = tableName(in);
  if (result.overwrite && in.acceptAll({"PARTITION", "(", "*"})) {
    result.detectsPartitions = true;
    in.expect(")");
  } else if (in.at("PARTITION") && in.at("(", 1) && in.at("=", 3)) {
    in.refuse("PARTITION (column = value); give the value among the row's own");
  } else {
    result.partitions = partitionNames(in);
  }
  if (!in.atAny({"AS", "("}, 2) && in.acceptAll({"WITH", "LABEL"})) {
    result.label = in.expectNameOrString("a label");
  }
  if (in.at("(") && !atParenthesizedQuery(in)) {
    result.columns =
        itemsOrNone(in, [](TokenCursor& in) { return in.expectName("a column's name"); });
  }
  if (in.acceptAny({"VALUES", "VALUE"})) {
    result.rows = in.list([](TokenCursor& in) { return itemsOrNone(in, valueOrDefault); });
  } else if (atQuery(in) || in.at("(")) {
    result.query = subquery(in);
  } else {
    in.fail("VALUES or a query");
  }
  in.refuseIfAt("ON", "ON DUPLICATE KEY UPDATE");
  return result;
}

ast::ChangeRows update(TokenCursor& in) {
  ast::ChangeRows result = changedTable(in);
  in.expect("SET");
  result.assignments = in.list(assignment);
  result.where = changedRows(in);
  return result;
}

ast::ChangeRows deleteRows(TokenCursor& in) {
  in.expect("FROM");
  ast::ChangeRows result = changedTable(in);
  result.where = changedRows(in);
  return result;
}

ast::Truncate truncate(TokenCursor& in) {
  in.accept("TABLE");
  return {tableName(in), partitionNames(in)};
}

ast::CompactTable compactTable(TokenCursor& in) {
  in.expect("TABLE");
  ast::CompactTable result{tableName(in), partitionNames(in)};
  // Doris has two kinds of compaction, and Tarn's does the work of both.
  if (in.accept("WHERE")) {
    in.expect("TYPE");
    in.expect("=");
    in.expectString("'BASE' or 'CUMULATIVE'");
  }
  return result;
}

}  // namespace tarn::grammar
