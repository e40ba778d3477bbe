#include "catalog/catalog_set.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/error.h"
#include "base/names.h"

namespace tarn {

const CatalogSet::Entry& CatalogSet::entry(std::string_view name) const {
  const auto found = entries.find(name);
  if (found == entries.end()) {
    throwUser(ErrorCode::UnknownDatabase, "Unknown catalog '{}'{}", name,
              didYouMean(name, std::ranges::to<std::vector>(std::views::keys(entries))));
  }
  return found->second;
}

const Catalog& CatalogSet::catalogWithDatabase(std::string_view name,
                                               std::string_view database) const {
  const Catalog& found = catalog(name);
  // Those who read it never ask here.
  if (equalsIgnoreCase(database, "information_schema")) {
    throwUser(ErrorCode::NotSupported, "The database information_schema can only be read");
  }
  const std::vector<std::string> databases = found.databases();
  if (!std::ranges::contains(databases, database)) {
    std::string hint =
        entries.contains(database)
            ? fmt::format(". That is a catalog; SHOW DATABASES FROM {} lists its own", database)
            : didYouMean(database, databases);
    if (hint.empty()) {
      hint = fmt::format(". SHOW DATABASES FROM {} lists those that it has", name);
    }
    throwUser(ErrorCode::UnknownDatabase, "Unknown database '{}' in catalog '{}'{}", database, name,
              hint);
  }
  return found;
}

}  // namespace tarn
