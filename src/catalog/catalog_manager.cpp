#include "catalog/catalog_manager.h"

#include <chrono>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "catalog/database_filter.h"
#include "catalog/internal_catalog.h"
#include "meta/coordination.h"

namespace tarn {
namespace {

constexpr size_t kLongestCatalogName = 256;

/// Stands for a stored catalog that cannot be opened, so that it fails alone and can be dropped.
class UnusableCatalog final : public Catalog {
 public:
  explicit UnusableCatalog(Error reason) : reason_(std::move(reason)) {}

  std::vector<std::string> databases() const override { throw Error(reason_); }
  std::vector<std::string> tables(std::string_view /*database*/) const override {
    throw Error(reason_);
  }
  TablePtr findTable(std::string_view /*database*/, std::string_view /*table*/,
                     const Settings& /*settings*/) const override {
    throw Error(reason_);
  }

 private:
  Error reason_;
};

/// A login names its database as catalog.database, without quotes.
void checkName(std::string_view name) {
  if (name.contains('.') || name.size() > kLongestCatalogName) {
    throwUser(ErrorCode::WrongArguments, "A catalog's name has at most {} bytes, and no dot",
              kLongestCatalogName);
  }
}

CatalogSet::Entry internalEntry(const Extensions& extensions) {
  return {.record = {.name = std::string(kInternalCatalog),
                     .comment = "Tarn's own tables",
                     .properties = {{"type", "internal"}}},
          .catalog = extensions.internalCatalog};
}

Properties takeControllerProperties(Properties& properties) {
  Properties taken;
  std::erase_if(properties, [&](const auto& property) {
    // The rest of a name is the controller's own, and so is its case.
    const std::string_view name = property.first;
    const bool isTaken =
        equalsIgnoreCase(name.substr(0, kControllerPrefix.size()), kControllerPrefix);
    if (isTaken) {
      taken[std::string(kControllerPrefix).append(name.substr(kControllerPrefix.size()))] =
          property.second;
    }
    return isTaken;
  });
  return taken;
}

void repeatRefreshes(std::span<const RefreshRecord> refreshes, const CatalogSet::Entry& entry) {
  for (const RefreshRecord& refresh : refreshes) {
    if (refresh.catalog == entry.record.id) {
      entry.catalog->refresh(refresh.database, refresh.table);
    }
  }
}

}  // namespace

std::shared_ptr<const CatalogSet> CatalogManager::current() {
  // Read before the catalogs, so that a change in between causes another load.
  const int64_t change = store_.changeCount();
  const auto isLoaded = [&] { return loaded_ && loaded_->changeCount >= change; };
  std::unique_lock lock(mutex_);
  if (isLoaded()) {
    return loaded_;
  }
  const int64_t seen = loaded_ ? loaded_->changeCount : 0;
  lock.unlock();
  const std::vector<CatalogRecord> records = store_.catalogs();
  Coordination* cluster = records.empty() ? nullptr : store_.coordination();
  const auto refreshes =
      cluster != nullptr ? cluster->refreshesAfter(seen) : std::vector<RefreshRecord>();
  lock.lock();
  if (!isLoaded()) {
    auto set = std::make_shared<CatalogSet>();
    set->entries.emplace(kInternalCatalog, internalEntry(extensions_));
    for (const CatalogRecord& record : records) {
      const CatalogSet::Entry entry{record, open(record)};
      repeatRefreshes(refreshes, entry);
      set->entries.emplace(record.name, entry);
    }
    set->changeCount = change;
    loaded_ = std::move(set);
  }
  return loaded_;
}

bool CatalogManager::create(const std::string& name, const std::string& comment,
                            Properties properties) {
  checkName(name);
  if (current()->entries.contains(name)) {
    return false;
  }
  CatalogRecord record{.name = name,
                       .comment = comment,
                       .properties = validate(std::move(properties)),
                       .createdAt = std::chrono::system_clock::now().time_since_epoch() /
                                    std::chrono::microseconds(1)};
  return store_.addCatalog(record);
}

void CatalogManager::alter(std::string_view name,
                           const std::function<void(CatalogRecord&)>& change) {
  if (name == kInternalCatalog) {
    throwUser(ErrorCode::WrongArguments, "The catalog '{}' cannot be altered", name);
  }
  // Each round but the last loses to another change, which has ended.
  while (!tryAlter(name, change)) {
  }
}

bool CatalogManager::tryAlter(std::string_view name,
                              const std::function<void(CatalogRecord&)>& change) {
  const std::shared_ptr<const CatalogSet> catalogs = current();
  const CatalogSet::Entry& before = catalogs->entry(name);
  CatalogRecord record = before.record;
  change(record);
  checkName(record.name);
  if (!equalsIgnoreCase(record.properties["type"], before.type())) {
    throwUser(ErrorCode::WrongArguments, "A catalog's type cannot change");
  }
  // A catalog whose source is away can still be renamed.
  if (record.properties != before.record.properties) {
    record.properties = validate(std::move(record.properties));
  }
  if (record.name != name && catalogs->entries.contains(record.name)) {
    throwUser(ErrorCode::DatabaseExists, "Catalog '{}' already exists", record.name);
  }
  return store_.changeCatalog(before.record, record);
}

void CatalogManager::refresh(const CatalogSet::Entry& catalog, const std::string& database,
                             const std::string& table) {
  catalog.catalog->refresh(database, table);
  announceRefresh(catalog, database, table);
}

void CatalogManager::announceRefresh(const CatalogSet::Entry& catalog, const std::string& database,
                                     const std::string& table) {
  if (Coordination* cluster = store_.coordination()) {
    cluster->noteRefresh({catalog.record.id, database, table});
  }
}

Properties CatalogManager::validate(Properties properties) const {
  const std::string type = properties["type"] = toLowerAscii(properties["type"]);
  const DatabaseFilter filter = DatabaseFilter::takeFrom(properties);
  Properties controller = takeControllerProperties(properties);
  Properties stored = connector(type).validate(properties);
  stored.merge(controller);
  stored.insert_range(filter.properties());
  stored["type"] = type;
  return stored;
}

bool CatalogManager::drop(std::string_view name) {
  if (name == kInternalCatalog) {
    throwUser(ErrorCode::WrongArguments, "The catalog '{}' cannot be dropped", name);
  }
  return store_.removeCatalog(name);
}

const Connector& CatalogManager::connector(std::string_view type) const {
  const auto types = std::views::keys(extensions_.connectors);
  if (type.empty()) {
    throwUser(ErrorCode::WrongArguments, "A catalog needs the property 'type'. The types are: {}",
              fmt::join(types, ", "));
  }
  const auto found = extensions_.connectors.find(type);
  if (found == extensions_.connectors.end()) {
    throwUser(ErrorCode::NotSupported,
              "Tarn does not support catalogs of type '{}'. The types are: {}", type,
              fmt::join(types, ", "));
  }
  return *found->second;
}

std::shared_ptr<const Catalog> CatalogManager::open(const CatalogRecord& record) const {
  if (loaded_) {
    // A catalog that has not changed keeps what it has cached.
    const auto old = loaded_->entries.find(record.name);
    if (old != loaded_->entries.end() && old->second.record == record) {
      return old->second.catalog;
    }
  }
  try {
    Properties own = record.properties;
    takeControllerProperties(own);
    const DatabaseFilter filter = DatabaseFilter::takeFrom(own);
    return filter.applyTo(connector(own.at("type")).open(record.name, own));
  } catch (const Error& error) {
    return std::make_shared<UnusableCatalog>(
        error.within(fmt::format("Catalog '{}'", record.name)));
  }
}

}  // namespace tarn
