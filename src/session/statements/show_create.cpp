// SHOW CREATE TABLE and its like. The text makes the same thing again. Drivers parse it line by
// line, so it keeps the layout that MySQL and Doris give it.
#include <ranges>

#include <fmt/ranges.h>

#include "catalog/partitioning.h"
#include "planner/write/declarations.h"
#include "session/statements/materialized_view.h"
#include "session/statements/statements.h"
#include "session/system/information_schema.h"
#include "session/system/table_facts.h"
#include "session/views/view_listing.h"
#include "sql/printer.h"
#include "sql/redaction.h"

namespace tarn {
namespace {

std::string backticked(std::string_view name) {
  return fmt::format("`{}`",
                     std::ranges::to<std::string>(name | std::views::split('`') |
                                                  std::views::join_with(std::string_view("``"))));
}

std::string quotedText(const std::string& text) {
  return toSql(ast::Expr{ast::Literal{ast::LiteralKind::String, text}, {}});
}

/// Nothing for an empty value.
std::string clause(std::string_view words, std::string_view value) {
  return value.empty() ? "" : fmt::format("{}{}", words, value);
}

std::string commentClause(std::string_view before, const std::string& comment) {
  return comment.empty() ? "" : fmt::format("{}COMMENT {}", before, quotedText(comment));
}

std::string typeSql(const Type& type) {
  if (!type.isNested()) {
    return type.toString();
  }
  const auto childSql = [&](const Field& child) {
    return (type.is(TypeKind::Struct) ? toSql(ast::Name{child.name}) + ":" : "") +
           typeSql(child.type);
  };
  return fmt::format("{}<{}>",
                     type.is(TypeKind::Array) ? "array"
                     : type.is(TypeKind::Map) ? "map"
                                              : "struct",
                     fmt::join(type.children() | std::views::transform(childSql), ","));
}

std::string columnSql(const ColumnDefinition& column) {
  return fmt::format("{} {}{} {}{}{}", backticked(column.name),
                     column.type.isNested() ? typeSql(column.type) : column.typeText(),
                     clause(" ", column.aggregate), column.nullable ? "NULL" : "NOT NULL",
                     clause(" DEFAULT ", column.defaultSql), commentClause(" ", column.comment));
}

std::string keyColumnsSql(const TableKey& key) {
  return fmt::format("({})", fmt::join(key.columns | std::views::transform(backticked), ", "));
}

std::string indexSql(const TableKey& key) {
  const std::string_view words = key.kind == KeyKind::Primary       ? "PRIMARY KEY"
                                 : key.kind == KeyKind::UniqueIndex ? "UNIQUE INDEX"
                                                                    : "INDEX";
  return fmt::format("{} {}{}{}{}", words, key.name.empty() ? "" : backticked(key.name) + " ",
                     keyColumnsSql(key), clause(" USING ", key.method),
                     commentClause(" ", key.comment));
}

std::string_view modelName(KeyKind kind) {
  if (kind == KeyKind::Duplicate) {
    return "DUPLICATE";
  }
  return kind == KeyKind::Unique ? "UNIQUE" : "AGGREGATE";
}

std::string partitioningSql(const TableDefinition& table, const TableKey& key) {
  const bool isRange = key.kind == KeyKind::RangePartition;
  const auto partitionSql = [&](const Partition& partition) {
    return fmt::format("PARTITION {}{}", backticked(partition.name),
                       partition.tuples.empty()
                           ? ""
                           : (isRange ? " VALUES " : " VALUES IN ") + valuesText(partition, key));
  };
  return fmt::format(
      "\n{}PARTITION BY {}{}\n({})", key.method.empty() ? "" : "AUTO ", isRange ? "RANGE" : "LIST",
      isRange && !key.method.empty()
          ? fmt::format("(date_trunc({}, '{}'))", backticked(key.columns.front()), key.method)
          : keyColumnsSql(key),
      fmt::join(table.partitions | std::views::transform(partitionSql), ",\n"));
}

std::string distributionSql(const TableKey& key) {
  return fmt::format("\nDISTRIBUTED BY {}{}",
                     key.columns.empty() ? "RANDOM" : "HASH" + keyColumnsSql(key),
                     clause(" BUCKETS ", key.method));
}

std::string propertiesSql(const Properties& properties) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : properties) {
    pairs.push_back(fmt::format("{} = {}", quotedText(key), quotedText(value)));
  }
  return pairs.empty() ? "" : fmt::format("\nPROPERTIES (\n{}\n)", fmt::join(pairs, ",\n"));
}

std::string tableSql(std::string_view name, const TableDefinition& table) {
  auto elements = std::ranges::to<std::vector>(table.columns | std::views::transform(columnSql));
  Properties options = table.options.properties;
  std::string model;
  std::string partitioning;
  std::string distribution;
  for (const TableKey& key : table.options.keys) {
    if (key.kind == KeyKind::Duplicate || &key == table.mergeKey()) {
      model = fmt::format("\n{} KEY{}", modelName(key.kind), keyColumnsSql(key));
    } else if (key.kind == KeyKind::Sequence) {
      options.emplace(kSequenceProperty, key.columns.front());
    } else if (&key == table.partitionKey()) {
      partitioning = partitioningSql(table, key);
    } else if (key.kind == KeyKind::Distribution) {
      distribution = distributionSql(key);
    } else {
      elements.push_back(indexSql(key));
    }
  }
  return fmt::format("CREATE TABLE {} (\n  {}\n) ENGINE=OLAP{}{}{}{}{}", backticked(name),
                     fmt::join(elements, ",\n  "), model,
                     commentClause("\n", table.options.comment), partitioning, distribution,
                     propertiesSql(options));
}

std::string columnListSql(const TableDefinition& view) {
  const auto columns = view.columns | std::views::transform([](const ColumnDefinition& column) {
                         return backticked(column.name) + commentClause(" ", column.comment);
                       });
  return fmt::format(" ({})", fmt::join(columns, ", "));
}

std::string viewSql(std::string_view name, const TableDefinition& view) {
  const ViewSource& source = *view.options.view;
  return fmt::format("CREATE VIEW {}{}{} AS {}", backticked(name),
                     source.renamesColumns || !source.sqlMode.empty() ? columnListSql(view) : "",
                     commentClause(" ", view.options.comment), querySql(source));
}

std::string materializedViewSql(std::string_view name, const TableDefinition& view,
                                std::string_view zone) {
  const Materialization& how = *view.options.materialization;
  std::string clauses = commentClause("\n", view.options.comment);
  if (how.base == 0) {
    const TableKey* key = view.findKey(KeyKind::Duplicate);
    const TableKey* distribution = view.findKey(KeyKind::Distribution);
    clauses = fmt::format("{}\n{}{}{}{}{}", columnListSql(view), refreshSql(how.refresh, zone),
                          key != nullptr ? "\nDUPLICATE KEY" + keyColumnsSql(*key) : "", clauses,
                          how.partitionColumn.empty()
                              ? ""
                              : "\nPARTITION BY (" + backticked(how.partitionColumn) + ")",
                          distribution != nullptr ? distributionSql(*distribution) : "");
  }
  return fmt::format("CREATE MATERIALIZED VIEW {}{}{}\nAS {}", backticked(name), clauses,
                     propertiesSql(view.options.properties), querySql(how.query));
}

}  // namespace

Result run(const ast::ShowCreateCatalog& statement, StatementContext& context) {
  const CatalogRecord& record = context.catalogs().entry(statement.name).record;
  std::vector<std::string> properties;
  for (const auto& [key, value] : record.properties) {
    properties.push_back(
        fmt::format("{} = {}", quotedText(key), quotedText(shownValue(key, value))));
  }
  const std::string sql =
      fmt::format("CREATE CATALOG {}{} PROPERTIES (\n{}\n)", backticked(record.name),
                  commentClause(" ", record.comment), fmt::join(properties, ",\n"));
  return Result::ofRows({{"Catalog", TypeKind::String}, {"CreateCatalog", TypeKind::String}},
                        {{Value::string(record.name), Value::string(sql)}});
}

Result run(const ast::ShowCreateDatabase& statement, StatementContext& context) {
  const CurrentDatabase name = context.tables().qualifyDatabase(statement.name);
  const std::string database = requireDatabase(name.catalog, name.database, context);
  return Result::ofRows(
      textColumns({"Database", "Create Database"}),
      {{Value::string(database), Value::string("CREATE DATABASE " + backticked(database))}});
}

Result run(const ast::ShowCreateTable& statement, StatementContext& context) {
  const TableName name = context.tables().qualify(statement.name);
  const TableDefinition table = TableDefinition::of(*context.planning().tables.table(name));
  const Value label = Value::string(name.table);
  const Type text = TypeKind::String;
  if (table.options.view) {
    return Result::ofRows({{"View", text},
                           {"Create View", text},
                           {"character_set_client", text},
                           {"collation_connection", text}},
                          {{label, Value::string(viewSql(name.table, table)),
                            Value::string("utf8mb4"), Value::string(std::string(kCollation))}});
  }
  if (statement.view) {
    throwUser(ErrorCode::WrongObject, "'{}' is not a view; use SHOW CREATE TABLE", name.table);
  }
  return Result::ofRows({{"Table", text}, {"Create Table", text}},
                        {{label, Value::string(tableSql(name.table, table))}});
}

Result run(const ast::ShowCreateMaterializedView& statement, StatementContext& context) {
  const ViewEntry view = requireView(statement.view, context);
  const std::string name = nameOf(view).table;
  const TablePtr table =
      context.tables().table({std::string(kInternalCatalog), view.database, view.table});
  if (!table->definition()->options.materialization) {
    throwUser(ErrorCode::WrongObject, "'{}' is no longer a materialized view", name);
  }
  const std::string sql =
      materializedViewSql(name, *table->definition(), context.settings().timeZone);
  return Result::ofRows(
      {{"Materialized View", TypeKind::String}, {"Create Materialized View", TypeKind::String}},
      {{Value::string(name), Value::string(sql)}});
}

}  // namespace tarn
