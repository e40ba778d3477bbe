#include "meta/sql_definitions.h"

#include <ranges>
#include <set>
#include <utility>

#include "meta/sql_database.h"
#include "meta/sql_publication.h"
#include "meta/sql_stamps.h"
#include "meta/view_store.h"

namespace tarn {
namespace {

std::vector<FieldRecord> selectFields(SqlConnection& database, int64_t table) {
  std::vector<FieldRecord> fields;
  for (const SqlRow& row : database.run(
           "SELECT id, parent_id, name, type, size, scale, nullable, aggregate, default_sql, "
           "has_initial_value, initial_value, comment FROM fields "
           "WHERE table_id = ? ORDER BY position",
           {table})) {
    fields.push_back(
        {.id = static_cast<int32_t>(row.integer(0)),
         .parent = static_cast<int32_t>(row.integer(1)),
         .name = row.text(2),
         .type = row.text(3),
         .size = static_cast<int32_t>(row.integer(4)),
         .scale = static_cast<int32_t>(row.integer(5)),
         .nullable = row.integer(6) != 0,
         .aggregate = row.text(7),
         .defaultSql = row.text(8),
         .initialValue = row.integer(9) != 0 ? std::optional(row.text(10)) : std::nullopt,
         .comment = row.text(11)});
  }
  return fields;
}

std::vector<TableKey> selectKeys(SqlConnection& database, int64_t table) {
  std::vector<TableKey> keys;
  for (const SqlRow& row : database.run(
           "SELECT id, kind, name, method, comment FROM table_keys WHERE table_id = ? ORDER BY id",
           {table})) {
    keys.push_back({.kind = static_cast<KeyKind>(row.integer(1)),
                    .name = row.text(2),
                    .method = row.text(3),
                    .comment = row.text(4)});
    for (const SqlRow& column :
         database.run("SELECT name FROM key_fields k JOIN fields ON id = field_id "
                      "WHERE table_id = ? AND key_id = ? ORDER BY k.position",
                      {table, row.integer(0)})) {
      keys.back().columns.push_back(column.text(0));
    }
  }
  return keys;
}

std::vector<PartitionRecord> selectPartitions(SqlConnection& database, int64_t table) {
  std::vector<PartitionRecord> partitions;
  for (const SqlRow& row : database.run(
           "SELECT id, name, coalesce(position, -1), coalesce(kind, 0), coalesce(value, '') "
           "FROM partitions LEFT JOIN partition_values ON partition_id = id "
           "WHERE table_id = ? ORDER BY id, tuple, position",
           {table})) {
    if (partitions.empty() || partitions.back().id != row.integer(0)) {
      partitions.push_back({.id = row.integer(0), .name = row.text(1)});
    }
    auto& tuples = partitions.back().tuples;
    if (row.integer(2) == 0) {
      tuples.emplace_back();
    }
    if (row.integer(2) >= 0) {
      tuples.back().push_back(
          {static_cast<PartitionValueRecord::Kind>(row.integer(3)), row.text(4)});
    }
  }
  return partitions;
}

void insertKey(SqlConnection& database, int64_t table, const TableKey& key) {
  const int64_t id = newId(database);
  database.run(
      "INSERT INTO table_keys (id, table_id, kind, name, method, comment) "
      "VALUES (?, ?, ?, ?, ?, ?)",
      {id, table, std::to_underlying(key.kind), key.name, key.method, key.comment});
  for (int64_t position = 0; const std::string& column : key.columns) {
    database.run(
        "INSERT INTO key_fields (key_id, position, field_id) "
        "SELECT ?, ?, id FROM fields WHERE table_id = ? AND parent_id = 0 AND name = ?",
        {id, position++, table, column});
  }
}

}  // namespace

bool isNameTaken(SqlConnection& database, int64_t databaseId, std::string_view name) {
  return !database
              .run("SELECT 1 FROM tables WHERE database_id = ? AND name = ? AND hidden_since = 0",
                   {databaseId, name})
              .empty();
}

void storeDefinition(SqlConnection& database, const SecretBox& secrets, int64_t table,
                     const TableRecord& record) {
  for (const char* clear :
       {"DELETE FROM fields WHERE table_id = ?", "DELETE FROM table_keys WHERE table_id = ?",
        "DELETE FROM table_properties WHERE table_id = ?", "DELETE FROM views WHERE table_id = ?",
        "DELETE FROM materialized_views WHERE table_id = ?",
        "DELETE FROM view_sources WHERE table_id = ?"}) {
    database.run(clear, {table});
  }
  database.run(
      "UPDATE tables SET comment = ?, last_field_id = ?, "
      "definition_count = definition_count + 1 WHERE id = ?",
      {record.options.comment, record.options.lastFieldId, table});
  for (int64_t position = 0; const FieldRecord& field : record.fields) {
    database.run(
        "INSERT INTO fields (table_id, id, parent_id, position, name, type, size, scale, nullable, "
        "aggregate, default_sql, has_initial_value, initial_value, comment) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {table, field.id, field.parent, position++, field.name, field.type, field.size, field.scale,
         field.nullable ? 1 : 0, field.aggregate, field.defaultSql, field.initialValue ? 1 : 0,
         field.initialValue.value_or(""), field.comment});
  }
  for (const TableKey& key : record.options.keys) {
    insertKey(database, table, key);
  }
  for (const auto& [name, value] : record.options.properties) {
    database.run("INSERT INTO table_properties (table_id, name, value) VALUES (?, ?, ?)",
                 {table, name, value});
  }
  if (const std::optional<ViewSource>& view = record.options.view) {
    database.run(
        "INSERT INTO views (table_id, query, sql_mode, catalog_name, database_name, "
        "renames_columns, definer_id) VALUES (?, ?, ?, ?, ?, ?, ?)",
        {table, secrets.sealIfSecret(database, view->sql), view->sqlMode, view->catalog,
         view->database, view->renamesColumns ? 1 : 0, view->definer});
  }
  if (record.options.materialization) {
    insertMaterialization(database, secrets, table, *record.options.materialization);
  }
}

void insertPartition(SqlConnection& database, int64_t table, const PartitionRecord& partition) {
  const int64_t id = newId(database);
  database.run("INSERT INTO partitions (id, table_id, name) VALUES (?, ?, ?)",
               {id, table, partition.name});
  for (const auto& [tuple, values] : std::views::enumerate(partition.tuples)) {
    for (const auto& [position, value] : std::views::enumerate(values)) {
      database.run(
          "INSERT INTO partition_values (partition_id, tuple, position, kind, value) "
          "VALUES (?, ?, ?, ?, ?)",
          {id, tuple, position, std::to_underlying(value.kind), value.text});
    }
  }
}

void changePartitions(SqlConnection& database, TableVersion version,
                      std::span<const PartitionRecord> partitions, int64_t now) {
  const std::set<int64_t> kept(std::from_range,
                               partitions | std::views::transform(&PartitionRecord::id));
  for (const SqlRow& row :
       database.run("SELECT id FROM partitions WHERE table_id = ?", {version.table})) {
    if (!kept.contains(row.integer(0))) {
      emptyPartition(database, version, row.integer(0), now);
      database.run("DELETE FROM partitions WHERE id = ?", {row.integer(0)});
      stampTable(database, version, newId(database));
    }
  }
  for (const PartitionRecord& partition : partitions) {
    if (partition.id == 0) {
      insertPartition(database, version.table, partition);
    } else {
      database.run("UPDATE partitions SET name = ? WHERE id = ?", {partition.name, partition.id});
    }
  }
}

TableRecord selectDefinition(SqlConnection& database, const SecretBox& secrets, int64_t table) {
  const SqlRow own =
      database
          .run("SELECT comment, last_field_id, version, definition_count FROM tables WHERE id = ?",
               {table})
          .at(0);
  TableRecord record{.fields = selectFields(database, table),
                     .options = {.comment = own.text(0),
                                 .keys = selectKeys(database, table),
                                 .materialization = selectMaterialization(database, secrets, table),
                                 .lastFieldId = static_cast<int32_t>(own.integer(1))},
                     .partitions = selectPartitions(database, table),
                     .state = {{table, own.integer(2)}, own.integer(3)}};
  for (const SqlRow& row :
       database.run("SELECT name, value FROM table_properties WHERE table_id = ?", {table})) {
    record.options.properties.emplace(row.text(0), row.text(1));
  }
  for (const SqlRow& row :
       database.run("SELECT query, sql_mode, catalog_name, database_name, renames_columns, "
                    "definer_id FROM views WHERE table_id = ?",
                    {table})) {
    record.options.view = {.sql = secrets.open(database, row.text(0)),
                           .sqlMode = row.text(1),
                           .catalog = row.text(2),
                           .database = row.text(3),
                           .renamesColumns = row.integer(4) != 0,
                           .definer = row.integer(5)};
  }
  return record;
}

}  // namespace tarn
