// What the metadata store holds about Tarn's own tables, as plain values. docs/tables.md describes
// the format. Times are microseconds since 1970, in UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/properties.h"

namespace tarn {

/// The numbers are stored.
enum class KeyKind : uint8_t {
  Duplicate = 1,
  Unique = 2,
  Aggregate = 3,
  Sequence = 4,      ///< The one column by which a UNIQUE KEY table tells the latest row.
  Distribution = 5,  ///< Without columns, it is RANDOM.
  Primary = 6,
  UniqueIndex = 7,
  Index = 8,
};

/// Columns that a clause of CREATE TABLE, or CREATE INDEX, names.
struct TableKey {
  KeyKind kind = KeyKind::Index;
  /// Only an index has one.
  std::string name;
  std::vector<std::string> columns;
  /// What follows an index's USING, or a distribution's BUCKETS; may be empty.
  std::string method;
  std::string comment;
};

/// A view's query, and what its text means.
struct ViewSource {
  std::string sql;
  std::string sqlMode;
  /// Where its short names are looked up. The database may be empty.
  std::string catalog;
  std::string database;
  /// The view lists names for the query's columns in order. Otherwise it picks them by their
  /// labels.
  bool renamesColumns = false;
};

/// All of a table's definition but its columns.
struct TableOptions {
  std::string comment;
  std::vector<TableKey> keys;
  Properties properties;
  std::optional<ViewSource> view;
  /// The highest that the table has ever given, so that no id is used twice.
  int32_t lastFieldId = 0;
};

/// A column, or a part of a nested one.
struct FieldRecord {
  /// Above zero, and unique within the table. Data files know the field by it.
  int32_t id = 0;
  /// Zero for a column.
  int32_t parent = 0;
  std::string name;
  std::string type;
  /// A DECIMAL's precision, or the bytes of a CHAR or VARCHAR.
  int32_t size = 0;
  int32_t scale = 0;
  bool nullable = true;
  /// These two are empty if there is none.
  std::string aggregate;
  std::string defaultSql;
  /// As text, unless it is NULL.
  std::optional<std::string> initialValue;
  std::string comment;
};

struct TableRecord {
  /// Depth first.
  std::vector<FieldRecord> fields;
  TableOptions options;
  /// Given by the store: the table's version when this was read.
  int64_t version = 0;
};

struct TableEntry {
  std::string name;
  bool isView = false;
};

struct TableVersion {
  /// Never used twice.
  int64_t table = 0;
  /// Grows with each change to the table's rows or its definition.
  int64_t version = 0;
};

/// An immutable file of the warehouse.
struct WarehouseFile {
  /// Relative to the warehouse; empty for no file.
  std::string path;
  uint64_t bytes = 0;
  uint64_t rows = 0;
};

/// A data file, and the file that lists its deleted rows. Deleting more makes a new record.
struct FileRecord {
  /// Given by the store.
  int64_t id = 0;
  /// Files are in this order, which is that of their commits. Zero asks the store for the next.
  int64_t position = 0;
  WarehouseFile data;
  WarehouseFile deletes;

  uint64_t liveRows() const { return data.rows - deletes.rows; }
};

/// What one registered write does to its table.
struct WriteRecord {
  int64_t id = 0;
  int64_t table = 0;
  /// It conflicts with any change since this version.
  std::optional<int64_t> requiredVersion;
  /// The table was added hidden, and now takes its name.
  bool revealsTable = false;
  bool removesAll = false;
  /// It conflicts with any other write that removed one of them. One that has no id yet was added
  /// by an earlier write of the same commit.
  std::vector<FileRecord> removed;
  std::vector<FileRecord> added;
};

/// What must stay in a table's folder.
struct FilesInUse {
  std::vector<std::string> paths;
  /// Open writes, whose files have no records yet.
  std::vector<int64_t> writes;
};

}  // namespace tarn
