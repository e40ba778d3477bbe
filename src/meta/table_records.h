// What the metadata store holds about Tarn's own tables, as plain values. docs/tables.md describes
// the format. Times are microseconds since 1970, in UTC.
#pragma once

#include <cstdint>
#include <map>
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
  RangePartition = 9,
  ListPartition = 10,
};

/// Columns that a clause of CREATE TABLE, or CREATE INDEX, names.
struct TableKey {
  KeyKind kind = KeyKind::Index;
  /// Only an index has one.
  std::string name;
  std::vector<std::string> columns;
  /// What follows an index's USING, or a distribution's BUCKETS; may be empty. Where partitions are
  /// automatic, it is "AUTO" for a list, and the unit of a range, such as "month".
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
  /// The account with whose privileges the query reads. Zero is nobody's.
  int64_t definer = 0;
};

/// When a materialized view is brought up to date, other than by hand. The numbers are stored.
enum class RefreshTrigger : uint8_t { Manual = 1, Schedule = 2, Commit = 3 };

struct RefreshPolicy {
  RefreshTrigger trigger = RefreshTrigger::Manual;
  /// Every refresh computes all the rows, whatever has changed.
  bool isComplete = false;
  /// Of a schedule.
  int64_t startsAt = 0;
  int64_t interval = 0;
  bool isPaused = false;
};

/// What makes a table a materialized view.
struct Materialization {
  ViewSource query;
  /// The zone in which the query runs.
  std::string timeZone;
  /// A synchronous view's table, whose commits write both, and with which it is dropped. Zero for
  /// any other view.
  int64_t base = 0;
  /// TableReference::name of each table that the query read when it was last planned.
  std::vector<std::string> sources;
  /// The view's column by whose values it is refreshed in part; may be empty.
  std::string partitionColumn;
  RefreshPolicy refresh;
};

/// All of a table's definition but its columns.
struct TableOptions {
  std::string comment;
  std::vector<TableKey> keys;
  Properties properties;
  std::optional<ViewSource> view;
  std::optional<Materialization> materialization;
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

/// One column's part of a partition's bound, or of an item in its list.
struct PartitionValueRecord {
  /// The numbers are stored.
  enum class Kind : uint8_t { Null = 0, Text = 1, MaxValue = 2 };

  Kind kind = Kind::Null;
  std::string text;
};

struct PartitionRecord {
  /// Zero asks the store for one.
  int64_t id = 0;
  std::string name;
  /// A range's two bounds, or a list's items.
  std::vector<std::vector<PartitionValueRecord>> tuples;
};

struct TableVersion {
  /// Never used twice.
  int64_t table = 0;
  /// Grows with each change to the table's rows or its definition.
  int64_t version = 0;
};

struct TableState {
  TableVersion current;
  /// Grows with each change to the definition, even an automatic partition, which makes no version.
  int64_t definitionCount = 0;
};

/// Names the last change to the rows of a table or a partition. A compaction is none.
struct RowsStamp {
  /// The id of the write, or another that is never used twice. Zero before the first change.
  int64_t change = 0;
  /// The table's version since which it holds.
  int64_t since = 0;
};

struct TableStamps {
  RowsStamp table;
  /// By id.
  std::map<int64_t, RowsStamp> partitions;
  /// What the write that `table` names gave as WriteRecord::provenance.
  std::string provenance;
};

struct TableRecord {
  /// Depth first.
  std::vector<FieldRecord> fields;
  TableOptions options;
  std::vector<PartitionRecord> partitions;
  /// Given by the store: the table's when this was read.
  TableState state;
};

struct VersionRecord {
  int64_t version = 0;
  int64_t committedAt = 0;
  /// A word such as "insert".
  std::string operation;
};

struct TableEntry {
  std::string name;
  bool isView = false;
};

/// An immutable file of the warehouse.
struct WarehouseFile {
  /// Relative to the warehouse; empty for no file.
  std::string path;
  uint64_t bytes = 0;
  uint64_t rows = 0;
};

/// What all the rows of a file have in common.
struct FilePlace {
  /// Zero if the table has none.
  int64_t partition = 0;
  /// It counts only while the table's scheme is this one. A file with rows of any bucket has none.
  int64_t bucket = 0;
  std::string bucketScheme;
  /// They are not the table's rows, but keys that were deleted, with their sequence values.
  bool holdsTombstones = false;

  auto operator<=>(const FilePlace&) const = default;
};

/// A data file, and the file that lists its deleted rows. Deleting more makes a new record.
struct FileRecord {
  /// Given by the store.
  int64_t id = 0;
  /// Files are in this order, which is that of their commits. Zero asks the store for the next.
  int64_t position = 0;
  WarehouseFile data;
  WarehouseFile deletes;
  FilePlace place;

  uint64_t liveRows() const { return data.rows - deletes.rows; }
};

/// What one registered write does to its table.
struct WriteRecord {
  int64_t id = 0;
  int64_t table = 0;
  /// As in VersionRecord.
  std::string operation;
  /// It conflicts with any change since this version.
  std::optional<int64_t> requiredVersion;
  /// It conflicts unless, before the commit, each of these tables has this RowsStamp::change.
  std::map<int64_t, int64_t> requiredChanges;
  /// It only moves rows, and leaves the stamps as they are.
  bool keepsRows = false;
  /// Of a materialized view, what all its rows are then computed from.
  std::string provenance;
  /// The table was added hidden, and now takes its name.
  bool revealsTable = false;
  bool removesAll = false;
  std::vector<int64_t> emptiedPartitions;
  /// Its files have a further column, which tells the rows that only delete their key.
  bool hasDeleteSigns = false;
  /// It conflicts with any other write that removed one of them. One that has no id yet was added
  /// by an earlier write of the same commit.
  std::vector<FileRecord> removed;
  std::vector<FileRecord> added;
};

enum class WriteState : uint8_t { Running, Prepared, Committed };

/// A write that a user has named.
struct LabelRecord {
  std::string label;
  int64_t write = 0;
  WriteState state = WriteState::Running;
};

/// What must stay in a table's folder.
struct FilesInUse {
  std::vector<std::string> paths;
  /// Open writes, whose files have no records yet.
  std::vector<int64_t> writes;
};

}  // namespace tarn
