// Where Tarn's own tables lie: their records in the metadata store, and their files.
//
//   TABLE/WRITE-RANDOM.parquet   rows
//   TABLE/WRITE-RANDOM.deletes   the rows deleted from one such file
//
// TABLE and WRITE are ids, so renaming moves nothing, and a clean-up can tell whose a file is.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "catalog/internal_catalog.h"
#include "connector/filescan/file_store.h"
#include "connector/internal/derived_files.h"
#include "meta/coordination.h"
#include "meta/table_store.h"

namespace tarn {

/// Thread-safe.
class Warehouse {
 public:
  /// The store's file system is one of io/warehouse.h. `tables` must outlive this, and so must
  /// `cluster`, which a single node lacks.
  Warehouse(TableStore& tables, Coordination* cluster, FileStorePtr files,
            std::chrono::microseconds retention)
      : tables_(tables), cluster_(cluster), files_(std::move(files)), retention_(retention) {}

  Coordination* cluster() const { return cluster_; }
  /// Whether other processes use it too.
  bool isShared() const { return cluster_ != nullptr; }
  TableStore& tables() const { return tables_; }
  const FileStorePtr& files() const { return files_; }
  const DerivedFiles& derived() const { return derived_; }

  /// As the store counts time.
  static int64_t now();
  /// For this long, what was replaced or dropped can still be read.
  std::chrono::microseconds retention() const { return retention_; }
  /// What was replaced or dropped before this has expired.
  int64_t cutoff() const { return now() - retention_.count(); }
  /// For Publication::Gone.
  [[noreturn]] static void throwGone();

  static std::string newPath(int64_t table, int64_t write, std::string_view extension);
  static FileVersion versionOf(const WarehouseFile& file) {
    return {.path = file.path, .size = file.bytes, .tag = file.path};
  }

  /// Files of a table, as a scan takes them.
  PinnedFiles pin(const TableDefinition& definition, std::span<const FileRecord> files) const;
  /// Of a file that has some. It blocks unless they are cached.
  std::shared_ptr<const DeletedRows> deletedRows(const FileRecord& file) const {
    return files_->deletedRows(versionOf(file.deletes));
  }
  /// Frees what this node's caches hold of a file of either kind. It can still be read.
  void uncache(const WarehouseFile& file) const;

  /// The same one for as long as anyone keeps it or has taken it. This must outlive both.
  std::shared_ptr<TableTurn> turn(int64_t table) const;
  /// While any result of the first lives, no compaction moves the table's rows. A transaction needs
  /// that between its statements, when it does not have the turn. Other nodes know of it by
  /// WritePurpose::NamingRows.
  std::shared_ptr<const void> leaseRowIds(int64_t table) const;
  bool areRowIdsLeased(int64_t table) const;
  /// Whether they are leased by someone who does not have the turn.
  bool isInTransaction(int64_t table) const;

  /// Deletes the files of one table that nothing needs any more, and forgets their records.
  void cleanUp(int64_t table) const;
  /// The same for every table that has expired files or aborted writes.
  void cleanUpAll() const;

 private:
  struct Shared;

  /// Of a file of rows. Scans tell by its path that a file is remote, and then read ahead.
  FileVersion scannedVersionOf(const WarehouseFile& file) const;
  std::shared_ptr<Shared> sharedBy(int64_t table) const;

  TableStore& tables_;
  Coordination* cluster_;
  FileStorePtr files_;
  std::chrono::microseconds retention_;
  DerivedFiles derived_{tables_, files_->fileSystem(), isShared()};
  mutable std::mutex mutex_;
  /// Each takes itself out as it ends.
  mutable std::map<int64_t, std::weak_ptr<Shared>> shared_;
};

using WarehousePtr = std::shared_ptr<const Warehouse>;

}  // namespace tarn
