#include "connector/files/lake_catalog.h"

#include <utility>

#include "base/parallel_waits.h"
#include "connector/files/lake_folders.h"
#include "connector/files/warehouse_location.h"
#include "connector/iceberg/write/hadoop_writer.h"
#include "connector/metadata_cache.h"

namespace tarn {
namespace {

struct CatalogKind {
  LakeFormat format;
  std::string_view owner;
  std::string_view databaseSuffix;
  /// Every table has this folder.
  std::string_view mark;
};

constexpr CatalogKind kHadoop{
    .format = LakeFormat::Iceberg, .owner = "an Iceberg catalog", .mark = "metadata"};
constexpr CatalogKind kFileSystem{.format = LakeFormat::Paimon,
                                  .owner = "a Paimon catalog",
                                  .databaseSuffix = ".db",
                                  .mark = "schema"};

class LakeCatalog final : public Catalog {
 public:
  LakeCatalog(FileStorePtr store, const CatalogKind& kind, std::string name,
              WarehouseLocation location)
      : store_(std::move(store)),
        kind_(kind),
        name_(std::move(name)),
        location_(std::move(location)),
        writer_(kind.format == LakeFormat::Iceberg
                    ? iceberg::makeHadoopWriter(store_, name_, location_)
                    : nullptr) {}

  std::vector<std::string> databases() const override {
    std::vector<std::string> names;
    for (const std::string& folder : foldersIn(*location_.reach(*store_), location_.warehouse)) {
      if (folder.ends_with(kind_.databaseSuffix)) {
        names.push_back(folder.substr(0, folder.size() - kind_.databaseSuffix.size()));
      }
    }
    std::ranges::sort(names);
    return names;
  }

  /// It opens no table, so one that is broken is listed like any other.
  std::vector<std::string> tables(std::string_view database) const override {
    const std::vector<std::string> folders =
        foldersIn(*location_.reach(*store_), folderOf(database));
    std::vector<uint8_t> marked(folders.size());
    waitInParallel(folders.size(), [&](size_t i) {
      marked[i] = isTable(joinPath(folderOf(database), folders[i]));
    });
    std::vector<std::string> names;
    for (const auto& [folder, isMarked] : std::views::zip(folders, marked)) {
      if (isMarked != 0) {
        names.push_back(folder);
      }
    }
    return names;
  }

  TablePtr findTable(std::string_view database, std::string_view table,
                     const Settings& settings) const override {
    const std::string folder = joinPath(folderOf(database), table);
    if (!isListable(database) || !isListable(table) || !isTable(folder)) {
      requireWarehouse(*location_.reach(*store_), location_.warehouse);
      return nullptr;
    }
    return openLakeFolder({store_, location_.storage, settings},
                          fmt::format("{}.{}.{}", name_, database, table), folder, kind_.format);
  }

  const CatalogWriter* writer() const override { return writer_.get(); }

 private:
  std::string folderOf(std::string_view database) const {
    return joinPath(location_.warehouse, database).append(kind_.databaseSuffix);
  }

  bool isTable(std::string_view folder) const {
    return isFolder(*location_.reach(*store_), joinPath(joinPath(folder, kind_.mark), ""));
  }

  FileStorePtr store_;
  const CatalogKind& kind_;
  std::string name_;
  WarehouseLocation location_;
  std::unique_ptr<const CatalogWriter> writer_;
};

class LakeConnector final : public Connector {
 public:
  LakeConnector(FileStorePtr store, const CatalogKind& kind)
      : store_(std::move(store)), kind_(kind) {}

  Properties validate(const Properties& properties) const override {
    return WarehouseLocation::validate(*store_, properties, kind_.owner, otherKeys());
  }

  std::shared_ptr<const Catalog> open(const std::string& name,
                                      const Properties& properties) const override {
    return std::make_shared<LakeCatalog>(
        store_, kind_, name, WarehouseLocation::of(properties, kind_.owner, otherKeys()));
  }

 private:
  /// Nothing grows stale here, so the interval has no effect.
  static std::vector<std::string> otherKeys() { return {std::string(kRefreshInterval)}; }

  FileStorePtr store_;
  const CatalogKind& kind_;
};

}  // namespace

std::shared_ptr<const Connector> makeLakeConnector(FileStorePtr store, LakeFormat format) {
  return std::make_shared<LakeConnector>(std::move(store),
                                         format == LakeFormat::Iceberg ? kHadoop : kFileSystem);
}

}  // namespace tarn
