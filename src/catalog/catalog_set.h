#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "catalog/connector.h"
#include "meta/metadata_store.h"

namespace tarn {

/// The catalog of Tarn's own tables, in which every session starts.
inline constexpr std::string_view kInternalCatalog = "internal";

/// How the properties begin that name a catalog's access controller. No connector sees them.
inline constexpr std::string_view kControllerPrefix = "access_controller.";

/// All catalogs at one moment. Immutable once shared.
struct CatalogSet {
  struct Entry {
    CatalogRecord record;
    std::shared_ptr<const Catalog> catalog;

    const std::string& type() const { return record.properties.at("type"); }
  };

  std::map<std::string, Entry, std::less<>> entries;
  /// MetadataStore::changeCount(), just before they were read.
  int64_t changeCount = 0;

  /// These throw a user error, with the nearest name, for what does not exist.
  const Entry& entry(std::string_view name) const;
  const Catalog& catalog(std::string_view name) const { return *entry(name).catalog; }
  const Catalog& catalogWithDatabase(std::string_view name, std::string_view database) const;
};

}  // namespace tarn
