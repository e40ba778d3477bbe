// What Tarn remembers between runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"

namespace tarn {

class AccessStore;
class Coordination;
class Secret;
class NodeStore;
class ScheduleStore;
class StatisticsStore;
class TableStore;
class ViewStore;

/// A data directory's own warehouse is its folder of this name.
inline constexpr std::string_view kWarehouseFolder = "warehouse";
/// In any other warehouse, the file that holds the identity of its store.
inline constexpr std::string_view kWarehouseMarker = "tarn-warehouse";

struct CatalogRecord {
  /// Given by the store: above zero, and never used twice.
  int64_t id = 0;
  std::string name;
  std::string comment;
  /// Its "type" is among them.
  Properties properties;
  /// Microseconds since 1970, in UTC.
  int64_t createdAt = 0;

  bool operator==(const CatalogRecord&) const = default;
};

/// Thread-safe. Each call is one transaction, which is durable when the call returns.
class MetadataStore {
 public:
  virtual ~MetadataStore() = default;

  /// Grows with every change that any process makes. What was read after one value of it stays
  /// true for as long as it has that value.
  virtual int64_t changeCount() = 0;

  /// In order of id.
  virtual std::vector<CatalogRecord> catalogs() = 0;
  /// False if the name is taken.
  virtual bool addCatalog(const CatalogRecord& catalog) = 0;
  /// False unless the catalog is still as `before`, and no other has the new name.
  virtual bool changeCatalog(const CatalogRecord& before, const CatalogRecord& after) = 0;
  /// False if there is no such catalog.
  virtual bool removeCatalog(std::string_view name) = 0;

  /// Random, and the same for a store's whole life and in its copies.
  virtual std::string identity() = 0;
  /// Whether it has never had a catalog, a database or anything else with an id.
  virtual bool isBlank() = 0;
  /// Where the tables' files lie, as a URI; empty for the data directory.
  virtual std::string warehouse() = 0;
  /// False if another node has named a third one meanwhile.
  virtual bool changeWarehouse(std::string_view before, std::string_view after) = 0;
  /// Throws if this is a copy of a data directory that may still use the same warehouse.
  virtual void holdWarehouse() {}

  virtual TableStore& tables() = 0;
  virtual AccessStore access() = 0;
  virtual ScheduleStore schedules() = 0;
  virtual ViewStore views() = 0;
  virtual StatisticsStore statistics() = 0;
  /// These two are null unless several nodes can share the store.
  virtual NodeStore* nodes() { return nullptr; }
  virtual Coordination* coordination() { return nullptr; }
};

/// The SQLite store in a data directory, created or migrated as need be; without a directory, one
/// in memory. It throws, and changes nothing, if a later release of Tarn wrote the store, or if
/// another process has it open.
std::unique_ptr<MetadataStore> openSqliteStore(
    const std::optional<std::filesystem::path>& dataDirectory);
/// `keys` are those of secret_box.h, and come before the directory's own.
std::unique_ptr<MetadataStore> openSqliteStore(
    const std::optional<std::filesystem::path>& dataDirectory, std::vector<Secret> keys);

}  // namespace tarn
