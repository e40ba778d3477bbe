// The metadata store of a single node: one SQLite file in the data directory.
#include <utility>

#include "meta/data_directory.h"
#include "meta/sql_store.h"
#include "meta/sqlite_file.h"
#include "meta/warehouse_holder.h"

namespace tarn {
namespace {

class SqliteStore final : public SqlStore {
 public:
  SqliteStore(FolderLock lock, std::string path, const std::vector<Secret>& keys)
      : lock_(std::move(lock)), path_(std::move(path)), file_(path_, keys) {}

  void holdWarehouse() override { holdNamedWarehouse(file_, path_); }
  TableStore& tables() override { return *tables_; }

 private:
  SqlDatabase& store() override { return file_; }

  FolderLock lock_;
  std::string path_;
  SqliteFile file_;
  std::unique_ptr<TableStore> tables_ = makeSqlTableStore(file_, nullptr);
};

}  // namespace

std::unique_ptr<MetadataStore> openSqliteStore(
    const std::optional<std::filesystem::path>& dataDirectory) {
  return openSqliteStore(dataDirectory, {});
}

std::unique_ptr<MetadataStore> openSqliteStore(
    const std::optional<std::filesystem::path>& dataDirectory, std::vector<Secret> keys) {
  if (!dataDirectory) {
    return std::make_unique<SqliteStore>(FolderLock(nullptr, ::closedir), ":memory:", keys);
  }
  createDataDirectory(*dataDirectory);
  FolderLock lock = lockDataDirectory(*dataDirectory);
  keys.push_back(keyOfDataDirectory(*dataDirectory));
  return std::make_unique<SqliteStore>(std::move(lock), storeFileIn(*dataDirectory).string(), keys);
}

}  // namespace tarn
