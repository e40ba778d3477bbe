// The metadata store of a single node: one SQLite file in the data directory.
#include <mutex>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "meta/metadata_store.h"
#include "meta/migrations.h"
#include "meta/sqlite.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileName = "metadata.sqlite";

int64_t formatVersion(Sqlite& database) {
  if (database.run("SELECT 1 FROM sqlite_schema").empty()) {
    return 0;
  }
  return database.run("SELECT format_version FROM store").at(0).integer(0);
}

void migrate(Sqlite& database) {
  Sqlite::Transaction transaction(database);
  const int64_t found = formatVersion(database);
  if (found > kFormatVersion) {
    throwData(
        "The metadata store {} has format version {}, and this release of Tarn reads up to version "
        "{}. Use a later release",
        database.path(), found, kFormatVersion);
  }
  for (int64_t version = found; version < kFormatVersion; ++version) {
    database.script(kMigrations.at(version));
    database.run("UPDATE store SET format_version = ?", {version + 1});
  }
  transaction.commit();
}

class SqliteStore final : public MetadataStore {
 public:
  explicit SqliteStore(std::string path) : database_(std::move(path)) { migrate(database_); }

  int64_t changeCount() override {
    const std::scoped_lock lock(mutex_);
    return database_.run("SELECT change_count FROM store").at(0).integer(0);
  }

  std::vector<CatalogRecord> catalogs() override {
    const std::scoped_lock lock(mutex_);
    std::vector<CatalogRecord> records;
    // One statement, so one snapshot. Every catalog has a property, its type.
    for (const Sqlite::Row& row :
         database_.run("SELECT id, c.name, comment, created_at, p.name, value FROM catalogs c "
                       "JOIN catalog_properties p ON catalog_id = id ORDER BY id")) {
      if (records.empty() || records.back().id != row.integer(0)) {
        records.push_back({.id = row.integer(0),
                           .name = row.text(1),
                           .comment = row.text(2),
                           .createdAt = row.integer(3)});
      }
      records.back().properties.emplace(row.text(4), row.text(5));
    }
    return records;
  }

  bool addCatalog(const CatalogRecord& catalog) override {
    check(catalog.properties.contains("type"), "a catalog has a type");
    return change([&] {
      if (!database_.run("SELECT 1 FROM catalogs WHERE name = ?", {catalog.name}).empty()) {
        return false;
      }
      const int64_t id = newId();
      database_.run("INSERT INTO catalogs (id, name, comment, created_at) VALUES (?, ?, ?, ?)",
                    {id, catalog.name, catalog.comment, catalog.createdAt});
      for (const auto& [name, value] : catalog.properties) {
        database_.run("INSERT INTO catalog_properties (catalog_id, name, value) VALUES (?, ?, ?)",
                      {id, name, value});
      }
      return true;
    });
  }

  bool removeCatalog(std::string_view name) override {
    return change([&] {
      return !database_.run("DELETE FROM catalogs WHERE name = ? RETURNING id", {name}).empty();
    });
  }

 private:
  /// Runs `apply` in a transaction, which is counted and committed if it returns true.
  template <typename Apply>
  bool change(Apply apply) {
    const std::scoped_lock lock(mutex_);
    Sqlite::Transaction transaction(database_);
    if (!apply()) {
      return false;
    }
    database_.run("UPDATE store SET change_count = change_count + 1");
    transaction.commit();
    return true;
  }

  int64_t newId() {
    return database_.run("UPDATE store SET last_id = last_id + 1 RETURNING last_id")
        .at(0)
        .integer(0);
  }

  std::mutex mutex_;
  Sqlite database_;
};

/// A new directory is its owner's alone, since catalogs can hold credentials.
void createDataDirectory(const fs::path& directory) {
  std::error_code error;
  if (fs::create_directories(directory, error)) {
    fs::permissions(directory, fs::perms::owner_all, error);
  }
  if (error) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot create the data directory {}: {}",
               directory.string(), error.message());
  }
}

}  // namespace

std::unique_ptr<MetadataStore> openSqliteStore(const std::optional<fs::path>& dataDirectory) {
  if (!dataDirectory) {
    return std::make_unique<SqliteStore>(":memory:");
  }
  createDataDirectory(*dataDirectory);
  return std::make_unique<SqliteStore>(fs::absolute(*dataDirectory / kFileName).string());
}

}  // namespace tarn
