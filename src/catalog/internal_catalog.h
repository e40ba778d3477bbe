// Tarn's own databases, tables and views: what statements may do with them beyond reading.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "catalog/connector.h"
#include "catalog/table_definition.h"
#include "catalog/table_sink.h"

namespace tarn {

/// The name of the column that InternalTable::withRowIds() adds. No table has one of its own.
inline constexpr std::string_view kRowIdColumn = "__tarn_row_id";

/// One for all versions of a table. Statements that change or delete its rows take turns by it, so
/// that a long one is not overtaken for ever by short ones. Correctness rests on the commit alone.
using TableTurn = std::recursive_timed_mutex;

/// What a write does, and which columns its writers take.
enum class WriteKind : uint8_t {
  Append,     ///< The table's columns.
  Overwrite,  ///< The same, in place of all rows.
  Rewrite,    ///< An Overwrite that read the table, so it conflicts with any other write.
  Update,     ///< The table's columns, then the id of the row that each replaces.
  Delete,     ///< Only the ids of rows.
};

/// One statement's write to one table, from its registration on. Unless it has been committed,
/// destroying it removes what its writers made, so they must have stopped. Not thread-safe.
class PendingWrite {
 public:
  virtual ~PendingWrite() = default;

  virtual int64_t id() const = 0;
  /// Whether it adds rows to a table that has a merge key, and so must commit with a KeyMerge.
  virtual bool bringsKeys() const = 0;
  /// Writes to one table have the same.
  virtual TableTurn& turn() const = 0;
  virtual const WriteHandle& handle() const = 0;
  /// Takes what a TableWriter's finish() returned.
  virtual void add(std::string_view message) = 0;
  /// How many the writers were given.
  virtual uint64_t rows() const = 0;
};

using PendingWritePtr = std::unique_ptr<PendingWrite>;

/// What it takes to commit new rows to a table that has a merge key. Its two writes commit after
/// those that brought the rows, and conflict with any other write since the merge began.
struct KeyMerge {
  TableDefinition definition;
  /// Both have a column of row ids: the new rows, and the table's own followed by those. The ids
  /// are those of `everything`. The two are one object if the table keeps no rows of its own.
  TablePtr incoming;
  TablePtr everything;
  PendingWritePtr removal;
  /// Only for an AGGREGATE KEY.
  PendingWritePtr addition;
};

/// One version of a table or view. Its list of files is read only when a query needs it.
class InternalTable : public Table {
 public:
  /// The same rows, with a last column that tells them apart within this version.
  virtual TablePtr withRowIds() const = 0;
  virtual PendingWritePtr beginWrite(WriteKind kind) const = 0;
  virtual TableTurn& turn() const = 0;

  /// Columns keep their ids, and their types or wider ones. False unless this is the newest
  /// version.
  virtual bool redefine(const TableDefinition& definition) const = 0;
  /// False if the name is taken.
  virtual bool rename(std::string_view name) const = 0;
  /// `other`, of the same database, takes its name. It takes that of `other`, or is dropped.
  virtual void replaceWith(const InternalTable& other, bool swap) const = 0;
  /// Statements that are reading it run on, unless `force` has its files deleted at once.
  virtual void drop(bool force) const = 0;
};

/// All the tables that it finds are InternalTables. It must outlive them and their writes.
class InternalCatalog : public Catalog {
 public:
  /// These three give false if the name is taken, or is not.
  virtual bool createDatabase(std::string_view name) const = 0;
  virtual bool dropDatabase(std::string_view name, bool force) const = 0;
  virtual bool createTable(std::string_view database, std::string_view name,
                           const TableDefinition& definition, bool replacesView) const = 0;

  /// An Append to a new table, which appears with its rows. Null if the name is taken.
  virtual PendingWritePtr beginTable(std::string_view database, std::string_view name,
                                     const TableDefinition& definition) const = 0;

  /// For writes that add rows to one table, which has a merge key.
  virtual KeyMerge beginMerge(std::span<PendingWrite* const> writes) const = 0;

  /// Makes all the writes visible and durable, or none. It gives false if another statement changed
  /// what they rely on, so that they should be run again. Appends never conflict.
  virtual bool commit(std::span<PendingWrite* const> writes) const = 0;
};

}  // namespace tarn
