#include "planner/write/declarations.h"

#include <algorithm>
#include <array>
#include <utility>

#include "access/authorizer.h"
#include "base/error.h"
#include "base/names.h"
#include "catalog/partitioning.h"
#include "planner/write/column_declarations.h"
#include "planner/write/partition_declarations.h"
#include "planner/write/table_rules.h"

namespace tarn {
namespace {

/// The declared columns, with the names and types that they leave out taken from a query's.
std::vector<ColumnDefinition> defineColumns(std::span<const ast::ColumnDeclaration> declared,
                                            const Schema& queried, const PlanningContext& context) {
  if (!declared.empty() && !queried.empty() && declared.size() != queried.size()) {
    throwUser(ErrorCode::ValueCountMismatch, "{} columns are named, but the query gives {}",
              declared.size(), queried.size());
  }
  std::vector<ColumnDefinition> columns;
  for (size_t i = 0; i < std::max(declared.size(), queried.size()); ++i) {
    columns.push_back(defineColumn(
        declared.empty() ? ast::ColumnDeclaration{.name = queried[i].name} : declared[i],
        queried.empty() ? std::nullopt : std::optional(queried[i].type), context));
  }
  return columns;
}

/// As in Doris, aggregates without a key clause make a key of the other columns.
void inferAggregateKey(TableDefinition& table) {
  TableKey key{.kind = KeyKind::Aggregate};
  for (const ColumnDefinition& column : table.columns) {
    if (column.aggregate.empty()) {
      key.columns.push_back(column.name);
    }
  }
  if (!key.columns.empty() && key.columns.size() < table.columns.size() &&
      table.mergeKey() == nullptr && table.findKey(KeyKind::Duplicate) == nullptr) {
    table.options.keys.push_back(std::move(key));
  }
}

}  // namespace

KeyKind kindOf(ast::KeyClause clause) {
  // In the order of ast::KeyClause.
  constexpr std::array kKinds = {
      KeyKind::Duplicate,    KeyKind::Unique,         KeyKind::Aggregate,
      KeyKind::Distribution, KeyKind::Primary,        KeyKind::UniqueIndex,
      KeyKind::Index,        KeyKind::RangePartition, KeyKind::ListPartition};
  return kKinds.at(std::to_underlying(clause));
}

TableKey defineKey(const ast::KeyDeclaration& key, const TableDefinition& table) {
  TableKey defined{
      .kind = kindOf(key.clause), .name = key.name, .method = key.method, .comment = key.comment};
  for (const std::string& name : key.columns) {
    try {
      defined.columns.push_back(table.columns[table.positionOf(name)].name);
    } catch (const Error& error) {
      throwUser(ErrorCode::UnknownKeyColumn, "In a key or an index: {}", error.what());
    }
    if (std::ranges::count(defined.columns, defined.columns.back()) > 1) {
      throwUser(ErrorCode::DuplicateColumn, "A key or an index has the column '{}' twice", name);
    }
  }
  return defined;
}

TableDefinition defineTable(const ast::CreateTable& statement, const Schema& queried,
                            const PlanningContext& context) {
  if (!statement.engine.empty() && statement.engine != "olap") {
    throwUser(ErrorCode::NotSupported,
              "Tarn does not support engines other than OLAP in its own catalog; for outside "
              "tables, use CREATE CATALOG");
  }
  for (const ast::PartitionFunction& function : statement.partitionFunctions) {
    if (!function.name.empty()) {
      throwUser(ErrorCode::NotSupported, "Only an Iceberg table can be partitioned by {}()",
                function.name);
    }
  }
  TableDefinition table{.columns = defineColumns(statement.columns, queried, context),
                        .options = {.comment = statement.comment}};
  for (ColumnDefinition& column : table.columns) {
    column.type = storable(column.type);
  }
  for (const ast::KeyDeclaration& key : statement.keys) {
    table.options.keys.push_back(defineKey(key, table));
  }
  inferAggregateKey(table);
  for (const auto& [name, value] : statement.properties) {
    if (equalsIgnoreCase(name, kSequenceProperty)) {
      table.options.keys.push_back(defineKey({.columns = {value}}, table));
      table.options.keys.back().kind = KeyKind::Sequence;
    } else {
      table.options.properties[toLowerAscii(name)] = value;
    }
  }
  checkDefinition(table);
  for (const ast::PartitionDeclaration& partition : statement.partitions) {
    addPartitions(partition, table);
  }
  settlePartitions(table);
  return table;
}

NewTable defineOutsideTable(const ast::CreateTable& statement, const Schema& queried,
                            const PlanningContext& context) {
  const TableDefinition plain = defineTable({.columns = statement.columns}, queried, context);
  const auto isPartitioning = [](const ast::KeyDeclaration& key) {
    return key.clause == ast::KeyClause::ListPartition;
  };
  const auto hasDefault = [](const ColumnDefinition& column) {
    return !column.defaultSql.empty() && !equalsIgnoreCase(column.defaultSql, "NULL");
  };
  if (!std::ranges::all_of(statement.keys, isPartitioning) || !statement.partitions.empty() ||
      !plain.options.keys.empty() || std::ranges::any_of(plain.columns, hasDefault)) {
    throwUser(ErrorCode::NotSupported,
              "Only Tarn's own tables have keys, indexes, buckets, defaults, ranges and named "
              "partitions. Others take PARTITION BY LIST (columns) ()");
  }
  NewTable table{.columns = plain.columns,
                 .engine = statement.engine,
                 .comment = statement.comment,
                 .properties = statement.properties,
                 .comesWithRows = statement.query != nullptr};
  for (const ast::KeyDeclaration& key : statement.keys) {
    for (const auto& [column, function] :
         std::views::zip(key.columns, statement.partitionFunctions)) {
      table.partitioning.push_back({plain.positionOf(column), function.name, function.parameter});
    }
  }
  return table;
}

TableDefinition defineView(const ast::CreateView& statement, const std::string& catalog,
                           const std::string& database, const PlanningContext& context) {
  const Schema queried = planQuery(*statement.query, context)->schema;
  TableDefinition view{
      .columns = defineColumns(statement.columns, queried, context),
      .options = {.comment = statement.comment,
                  .view = ViewSource{.sql = statement.text,
                                     .sqlMode = statement.mode.toString(),
                                     .catalog = catalog,
                                     .database = database,
                                     .renamesColumns = !statement.columns.empty(),
                                     .definer = context.access.record().grantee.id}}};
  checkDefinition(view);
  return view;
}

}  // namespace tarn
