#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "base/settings.h"
#include "catalog/catalog_set.h"
#include "catalog/extensions.h"
#include "catalog/table_resolver.h"

namespace tarn {

/// Where a session's short names are looked up.
struct CurrentDatabase {
  std::string catalog{kInternalCatalog};
  /// Empty until one is chosen.
  std::string database;
};

/// The resolver of one statement. Not thread-safe. Its arguments must outlive it.
class StatementTables final : public TableResolver {
 public:
  StatementTables(const CatalogSet& catalogs, const CurrentDatabase& current,
                  const Extensions& extensions, const Settings& settings)
      : catalogs_(catalogs), current_(current), extensions_(extensions), settings_(settings) {}

  TableName qualify(std::span<const std::string> parts) const override;
  /// Likewise for the name of a database, which has up to two parts.
  CurrentDatabase qualifyDatabase(std::span<const std::string> parts) const;

  TablePtr table(const TableName& name) override;
  TablePtr find(const TableName& name) override;
  TablePtr path(std::string_view path) override;
  void checkFunction(std::string_view name) const override;
  TablePtr function(std::string_view name, const Properties& arguments) override;

  /// Lets the next use of each catalog's table see its newest version.
  void unpinAll() { tables_.clear(); }

 private:
  const CatalogSet& catalogs_;
  const CurrentDatabase& current_;
  const Extensions& extensions_;
  const Settings& settings_;

  std::map<TableName, TablePtr> tables_;
  std::map<std::string, TablePtr> paths_;
  std::map<std::pair<std::string, Properties>, TablePtr> functions_;
};

}  // namespace tarn
