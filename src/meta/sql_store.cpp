#include "meta/sql_store.h"

#include <algorithm>

#include "base/error.h"
#include "base/secret_names.h"
#include "meta/statistics_store.h"

namespace tarn {
namespace {

/// Every catalog has a property, its type.
constexpr std::string_view kSelectCatalogs =
    "SELECT id, c.name, comment, created_at, p.name, value FROM catalogs c "
    "JOIN catalog_properties p ON catalog_id = id ORDER BY id";

std::vector<CatalogRecord> selectCatalogs(SqlConnection& database, const SecretBox& secrets) {
  std::vector<CatalogRecord> records;
  for (const SqlRow& row : database.run(kSelectCatalogs)) {
    if (records.empty() || records.back().id != row.integer(0)) {
      records.push_back({.id = row.integer(0),
                         .name = row.text(1),
                         .comment = row.text(2),
                         .createdAt = row.integer(3)});
    }
    records.back().properties.emplace(row.text(4), secrets.open(database, row.text(5)));
  }
  return records;
}

bool hasCatalog(SqlConnection& database, std::string_view name) {
  return !database.run("SELECT 1 FROM catalogs WHERE name = ?", {name}).empty();
}

void addProperties(SqlConnection& database, const SecretBox& secrets, int64_t catalog,
                   const Properties& properties) {
  for (const auto& [name, value] : properties) {
    database.run("INSERT INTO catalog_properties (catalog_id, name, value) VALUES (?, ?, ?)",
                 {catalog, name, mentionsSecret(name) ? secrets.seal(database, value) : value});
  }
}

}  // namespace

int64_t SqlStore::changeCount() {
  return store().query("SELECT change_count FROM store").at(0).integer(0);
}

std::vector<CatalogRecord> SqlStore::catalogs() {
  return store().read(
      [&](SqlConnection& database) { return selectCatalogs(database, store().secrets()); });
}

bool SqlStore::addCatalog(const CatalogRecord& catalog) {
  check(catalog.properties.contains("type"), "a catalog has a type");
  return store().change([&](SqlConnection& database) {
    if (hasCatalog(database, catalog.name)) {
      return false;
    }
    const int64_t id = newId(database);
    database.run("INSERT INTO catalogs (id, name, comment, created_at) VALUES (?, ?, ?, ?)",
                 {id, catalog.name, catalog.comment, catalog.createdAt});
    addProperties(database, store().secrets(), id, catalog.properties);
    return true;
  });
}

bool SqlStore::changeCatalog(const CatalogRecord& before, const CatalogRecord& after) {
  return store().change([&](SqlConnection& database) {
    if (!std::ranges::contains(selectCatalogs(database, store().secrets()), before) ||
        (after.name != before.name && hasCatalog(database, after.name))) {
      return false;
    }
    database.run("UPDATE catalogs SET name = ?, comment = ? WHERE id = ?",
                 {after.name, after.comment, before.id});
    database.run("DELETE FROM catalog_properties WHERE catalog_id = ?", {before.id});
    addProperties(database, store().secrets(), before.id, after.properties);
    return true;
  });
}

bool SqlStore::removeCatalog(std::string_view name) {
  return store().change([&](SqlConnection& database) {
    const std::optional<int64_t> id =
        firstNumberIn(database.run("DELETE FROM catalogs WHERE name = ? RETURNING id", {name}));
    if (id) {
      forgetStatisticsIfGone(database, *id);
    }
    return id.has_value();
  });
}

StatisticsStore SqlStore::statistics() {
  return StatisticsStore(store());
}

std::string SqlStore::identity() {
  return store().query("SELECT identity FROM store").at(0).text(0);
}

bool SqlStore::isBlank() {
  return store().query("SELECT last_id FROM store").at(0).integer(0) == 0;
}

std::string SqlStore::warehouse() {
  return store().query("SELECT warehouse FROM store").at(0).text(0);
}

bool SqlStore::changeWarehouse(std::string_view before, std::string_view after) {
  return store().change([&](SqlConnection& database) {
    return !database
                .run("UPDATE store SET warehouse = ?2 WHERE warehouse IN (?1, ?2) RETURNING 1",
                     {before, after})
                .empty();
  });
}

}  // namespace tarn
