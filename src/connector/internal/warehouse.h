// Where Tarn's own tables lie: their records in the metadata store, and their files.
//
//   TABLE/WRITE-RANDOM.parquet   rows
//   TABLE/WRITE-RANDOM.deletes   the rows deleted from one such file
//
// TABLE and WRITE are ids, so renaming moves nothing, and a clean-up can tell whose a file is.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "catalog/internal_catalog.h"
#include "connector/filescan/file_store.h"
#include "meta/table_store.h"

namespace tarn {

/// Thread-safe.
class Warehouse {
 public:
  /// The store's file system is one of io/warehouse.h. `tables` must outlive this.
  Warehouse(TableStore& tables, FileStorePtr files) : tables_(tables), files_(std::move(files)) {}

  TableStore& tables() const { return tables_; }
  const FileStorePtr& files() const { return files_; }

  /// As the store counts time.
  static int64_t now();
  static std::string newPath(int64_t table, int64_t write, std::string_view extension);
  static FileVersion versionOf(const WarehouseFile& file) {
    return {.path = file.path, .size = file.bytes, .tag = file.path};
  }

  /// Files of a table, as a scan takes them.
  PinnedFiles pin(const TableDefinition& definition, std::span<const FileRecord> files) const;
  /// The same as a table, which has a last column of row ids if `withRowIds` is set.
  TablePtr open(std::string name, const TableDefinition& definition,
                std::span<const FileRecord> files, bool withRowIds) const;

  TableTurn& turn(int64_t table) const;

  /// Deletes the files of one table that nothing needs any more, and forgets their records.
  void cleanUp(int64_t table) const;
  /// The same for every table that has expired files or aborted writes.
  void cleanUpAll() const;
  /// Calls cleanUpAll() the first time, and then if it has not run for a while.
  void cleanUpIfDue() const;

 private:
  TableStore& tables_;
  FileStorePtr files_;
  mutable std::atomic<int64_t> cleanedAt_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<int64_t, TableTurn> turns_;
};

using WarehousePtr = std::shared_ptr<const Warehouse>;

}  // namespace tarn
