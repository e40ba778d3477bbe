// CREATE TABLE, with its columns, keys and indexes.
#include <utility>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::ExprPtr defaultValue(TokenCursor& in) {
  if (in.atAny({"PI", "E", "BITMAP_EMPTY"}) && !in.at("(", 1)) {
    const Token word = in.take();
    return std::make_shared<const ast::Expr>(ast::Call{.name = toLowerAscii(word.key)},
                                             word.position);
  }
  return operand(in, Precedence::Prefix);
}

void refuseColumnFeatures(TokenCursor& in) {
  if (in.atAny({"QUANTILE_UNION", "GENERIC"})) {
    in.refuse(in.peek().key + " columns");
  }
  if (in.atAny({"GENERATED", "AS"})) {
    in.refuse("generated columns");
  }
  if (in.atAny({"AUTO_INCREMENT", "CHECK", "REFERENCES", "UNSIGNED", "ZEROFILL"})) {
    in.refuse(in.peek().key + " columns");
  }
  in.refuseIfAt("ON", "ON UPDATE");
  in.refuseIfAt("KEY", "KEY after a column; list the keys after the columns");
}

/// Takes one of the clauses after a column's type, and says whether there was one.
bool columnClause(TokenCursor& in, ast::ColumnDeclaration& column,
                  std::vector<ast::KeyDeclaration>& keys) {
  refuseColumnFeatures(in);
  if (in.accept("NOT")) {
    in.expect("NULL");
    column.nullable = false;
  } else if (in.atAny({"SUM", "MIN", "MAX", "REPLACE", "REPLACE_IF_NOT_NULL", "HLL_UNION",
                       "BITMAP_UNION"})) {
    column.aggregate = in.take().key;
  } else if (in.accept("DEFAULT")) {
    column.defaultValue = defaultValue(in);
  } else if (in.at("COMMENT")) {
    column.comment = comment(in);
  } else if (in.acceptAll({"PRIMARY", "KEY"})) {
    keys.push_back({.clause = ast::KeyClause::Primary, .columns = {column.name}});
  } else if (in.accept("UNIQUE")) {
    in.accept("KEY");
    keys.push_back({.clause = ast::KeyClause::UniqueIndex, .columns = {column.name}});
  } else if (in.acceptAll({"CHARACTER", "SET"})) {
    characterSet(in);
  } else if (in.accept("COLLATE")) {
    collation(in);
  } else {
    return in.accept("NULL");
  }
  return true;
}

/// INDEX and KEY may also name a column, as in `key varchar(10)`, but no type takes names.
bool atIndex(TokenCursor& in) {
  return in.atAny({"INDEX", "KEY"}) &&
         (in.at("(", 1) || in.at("IF", 1) || (in.at("(", 2) && in.atName(3)));
}

void element(TokenCursor& in, ast::CreateTable& table) {
  if (in.at("CONSTRAINT") && in.atAny({"PRIMARY", "UNIQUE", "FOREIGN", "CHECK"}, 2)) {
    in.take();
    in.take();
  }
  if (in.at("FOREIGN") && in.at("KEY", 1)) {
    in.refuse("FOREIGN KEY");
  }
  if (in.at("CHECK") && in.at("(", 1)) {
    in.refuse("CHECK");
  }
  ast::KeyDeclaration key;
  if (in.acceptAll({"PRIMARY", "KEY"})) {
    key.clause = ast::KeyClause::Primary;
  } else if (in.accept("UNIQUE")) {
    key.clause = ast::KeyClause::UniqueIndex;
    in.acceptAny({"INDEX", "KEY"});
  } else if (atIndex(in)) {
    in.take();
    ifNotExists(in);
  } else {
    table.columns.push_back(columnDeclaration(in, table.keys));
    return;
  }
  if (key.clause != ast::KeyClause::Primary && !in.at("(")) {
    key.name = in.expectName("an index's name");
  }
  table.keys.push_back(indexBody(in, std::move(key)));
}

void tableClauses(TokenCursor& in, ast::CreateTable& table) {
  if (in.accept("ENGINE")) {
    in.accept("=");
    if (!in.atAny({"OLAP", "HIVE", "ICEBERG"})) {
      in.refuse(
          "engines other than OLAP, HIVE and ICEBERG; for outside tables, use CREATE CATALOG");
    }
    table.engine = toLowerAscii(in.take().key);
  }
  if (in.atAny({"DUPLICATE", "UNIQUE", "AGGREGATE"})) {
    using enum ast::KeyClause;
    const std::string model = in.take().key;
    in.expect("KEY");
    table.keys.push_back({.clause = model == "UNIQUE"      ? Unique
                                    : model == "AGGREGATE" ? Aggregate
                                                           : Duplicate,
                          .columns = columnNames(in)});
  }
  if (in.atAny({"CLUSTER", "ORDER"})) {
    in.refuse(in.peek().key + " BY in CREATE TABLE");
  }
  table.comment = comment(in);
  if (in.atAny({"PARTITION", "AUTO"})) {
    partitionClause(in, table);
  }
  if (in.accept("DISTRIBUTED")) {
    table.keys.push_back(distribution(in));
  }
  in.refuseIfAt("ROLLUP", "ROLLUP in CREATE TABLE");
  if (in.accept("PROPERTIES")) {
    table.properties = properties(in);
  }
}

}  // namespace

ast::KeyDeclaration distribution(TokenCursor& in) {
  in.expect("BY");
  ast::KeyDeclaration key{.clause = ast::KeyClause::Distribution};
  if (!in.accept("RANDOM")) {
    in.expect("HASH");
    key.columns = columnNames(in);
  }
  if (in.accept("BUCKETS")) {
    key.method = in.accept("AUTO") ? "AUTO" : std::to_string(in.expectInteger("a number or AUTO"));
  }
  return key;
}

ast::ColumnDeclaration columnDeclaration(TokenCursor& in, std::vector<ast::KeyDeclaration>& keys) {
  ast::ColumnDeclaration column{.name = in.expectName("a column's name")};
  if (!in.atAny({",", ")"})) {
    column.type = typeName(in);
    while (columnClause(in, column, keys)) {
    }
  }
  return column;
}

ast::KeyDeclaration indexBody(TokenCursor& in, ast::KeyDeclaration index) {
  index.columns = in.parenthesizedList([](TokenCursor& in) {
    std::string name = in.expectName("a column's name");
    in.acceptAny({"ASC", "DESC"});
    return name;
  });
  if (in.accept("USING")) {
    if (!in.atAny({"INVERTED", "NGRAM_BF", "BITMAP", "ANN", "BTREE", "HASH"})) {
      in.fail("a kind of index, such as INVERTED");
    }
    index.method = in.take().key;
  }
  if (in.accept("PROPERTIES")) {
    properties(in);
  }
  index.comment = comment(in);
  return index;
}

ast::CreateTable createTable(TokenCursor& in) {
  ast::CreateTable table{.ifNotExists = ifNotExists(in)};
  table.name = tableName(in);
  if (in.accept("LIKE")) {
    table.like = tableName(in);
    return table;
  }
  if (!atParenthesizedQuery(in) && in.accept("(")) {
    // Doris allows a comma after the last.
    do {
      element(in, table);
    } while (in.accept(",") && !in.at(")"));
    if (!in.accept(")")) {
      in.fail("',' or ')'");
    }
  }
  tableClauses(in, table);
  if (in.accept("AS") || atQuery(in) || in.at("(")) {
    table.query = subquery(in);
  } else if (table.columns.empty()) {
    in.fail("the table's columns, or AS and a query");
  }
  return table;
}

}  // namespace tarn::grammar
