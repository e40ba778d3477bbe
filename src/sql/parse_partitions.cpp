// PARTITION BY, the partitions that it and ALTER TABLE declare, and the names of partitions.
#include <utility>

#include "base/names.h"
#include "sql/grammar.h"
#include "sql/printer.h"

namespace tarn::grammar {
namespace {

using Form = ast::PartitionDeclaration::Form;

ast::PartitionValue partitionValue(TokenCursor& in) {
  using enum ast::PartitionValue::Kind;
  if (in.atAny({"MAXVALUE", "NULL"})) {
    return {.kind = in.take().key == "NULL" ? Null : MaxValue};
  }
  const bool isNegative = in.accept("-");
  if (in.at(TokenKind::Integer) || in.atAny({"TRUE", "FALSE"})) {
    return {Text, (isNegative ? "-" : "") + toLowerAscii(in.take().text)};
  }
  if (isNegative) {
    in.fail("a whole number");
  }
  return {Text, in.expectString("NULL, MAXVALUE or a value")};
}

/// One value needs no parentheses.
ast::PartitionValues tuple(TokenCursor& in) {
  return in.at("(") ? in.parenthesizedList(partitionValue)
                    : ast::PartitionValues{partitionValue(in)};
}

void valuesClause(TokenCursor& in, ast::PartitionDeclaration& partition) {
  if (in.accept("LESS")) {
    in.expect("THAN");
    partition.form = Form::LessThan;
    partition.tuples = {tuple(in)};
  } else if (in.accept("[")) {
    partition.form = Form::Between;
    partition.tuples = {tuple(in)};
    in.expect(",");
    partition.tuples.push_back(tuple(in));
    in.expect(")");
  } else if (in.accept("IN")) {
    partition.tuples = in.parenthesizedList(tuple);
  } else {
    in.fail("LESS THAN, IN or '['");
  }
}

ast::PartitionDeclaration series(TokenCursor& in) {
  ast::PartitionDeclaration partition{.form = Form::Series, .tuples = {tuple(in)}};
  in.expect("TO");
  partition.tuples.push_back(tuple(in));
  in.expect("INTERVAL");
  partition.step = in.expectInteger("a number");
  if (in.at(TokenKind::Word)) {
    partition.unit = unitName(timeUnit(in));
  }
  return partition;
}

/// date_trunc(column, 'unit'), whose arguments Doris takes in either order.
void truncatedColumn(TokenCursor& in, ast::KeyDeclaration& key) {
  in.expect("DATE_TRUNC");
  in.expect("(");
  for (int argument = 0; argument < 2; ++argument) {
    if (key.method.empty() && (in.at(TokenKind::String) || argument == 1)) {
      key.method = toLowerAscii(in.expectString("a unit such as 'month'"));
    } else {
      key.columns = {in.expectName("a column's name")};
    }
    in.expect(argument == 0 ? "," : ")");
  }
}

/// A column, day(column) or bucket(16, column). Returns the column's name.
std::string listedColumn(TokenCursor& in, std::vector<ast::PartitionFunction>& functions) {
  ast::PartitionFunction& function = functions.emplace_back();
  if (!in.at(TokenKind::Word) || !in.at("(", 1)) {
    return in.expectName("a column's name");
  }
  function.name = toLowerAscii(in.take().text);
  in.expect("(");
  if (in.at(TokenKind::Integer)) {
    function.parameter = in.expectInteger("a number");
    in.expect(",");
  }
  std::string column = in.expectName("a column's name");
  in.expect(")");
  return column;
}

ast::KeyDeclaration partitionKey(TokenCursor& in, bool isAutomatic,
                                 std::vector<ast::PartitionFunction>& functions) {
  if (in.accept("LIST") || in.at("(")) {
    return {.clause = ast::KeyClause::ListPartition,
            .columns =
                in.parenthesizedList([&](TokenCursor& in) { return listedColumn(in, functions); }),
            .method = isAutomatic ? "AUTO" : ""};
  }
  if (!in.accept("RANGE")) {
    in.fail("RANGE or LIST");
  }
  ast::KeyDeclaration key{.clause = ast::KeyClause::RangePartition};
  if (!isAutomatic && !(in.at("DATE_TRUNC", 1) && in.at("(", 2))) {
    key.columns = columnNames(in);
    return key;
  }
  const bool isWrapped = in.accept("(");
  truncatedColumn(in, key);
  if (isWrapped) {
    in.expect(")");
  }
  return key;
}

}  // namespace

ast::PartitionDeclaration partitionDeclaration(TokenCursor& in) {
  if (in.accept("FROM")) {
    return series(in);
  }
  in.expect("PARTITION");
  ast::PartitionDeclaration partition{.ifNotExists = ifNotExists(in)};
  partition.name = in.expectName("a partition's name");
  if (in.accept("VALUES")) {
    valuesClause(in, partition);
  }
  // They only tune how Doris stores it.
  if (in.at("(")) {
    properties(in);
  }
  return partition;
}

void partitionClause(TokenCursor& in, ast::CreateTable& table) {
  const bool isAutomatic = in.accept("AUTO");
  in.expect("PARTITION");
  in.expect("BY");
  table.keys.push_back(partitionKey(in, isAutomatic, table.partitionFunctions));
  if (!atParenthesizedQuery(in) && in.accept("(") && !in.accept(")")) {
    table.partitions = in.list(partitionDeclaration);
    in.expect(")");
  }
}

std::vector<std::string> partitionNames(TokenCursor& in) {
  if (in.at("TEMPORARY") && in.atAny({"PARTITION", "PARTITIONS"}, 1)) {
    in.refuse("temporary partitions");
  }
  const auto name = [](TokenCursor& in) { return in.expectName("a partition's name"); };
  if (in.atAny({"PARTITION", "PARTITIONS"}) && in.at("(", 1)) {
    in.take();
    return in.parenthesizedList(name);
  }
  return in.accept("PARTITION") ? std::vector{name(in)} : std::vector<std::string>();
}

}  // namespace tarn::grammar
