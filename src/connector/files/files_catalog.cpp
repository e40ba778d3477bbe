#include "connector/files/files_catalog.h"

#include <set>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "base/parallel_waits.h"
#include "connector/files/open_files.h"
#include "connector/files/warehouse_location.h"
#include "connector/rowfiles/row_formats.h"
#include "io/glob.h"

namespace tarn {
namespace {

constexpr std::string_view kOwner = "a files catalog";

TablePtr nullIfMissing(auto open) {
  try {
    return open();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::FileNotFound) {
      throw;
    }
    return nullptr;
  }
}

class FilesCatalog final : public Catalog {
 public:
  FilesCatalog(FileStorePtr store, std::string name, WarehouseLocation location)
      : store_(std::move(store)), name_(std::move(name)), location_(std::move(location)) {
    for (const auto& format : store_->formats()) {
      extensions_.push_back(fmt::format(".{}", format->name()));
    }
    extensions_.append_range(rowFileExtensions());
    // As some Windows programs save them. A compressor adds its own part in lower case.
    for (std::string end : std::vector(extensions_)) {
      const size_t compression = std::min(end.find('.', 1), end.size());
      extensions_.push_back(end.replace(0, compression, toUpperAscii(end.substr(0, compression))));
    }
  }

  std::vector<std::string> databases() const override {
    return foldersIn(*fileSystem(), location_.warehouse);
  }

  std::vector<std::string> tables(std::string_view database) const override {
    std::set<std::string> names;
    for (const FolderEntry& entry : fileSystem()->list(joinPath(location_.warehouse, database))) {
      if (!isListable(entry.name)) {
        continue;
      }
      // Spark writes folders that are named like files.
      const auto extension = std::ranges::find_if(
          extensions_, [&](const auto& end) { return entry.name.ends_with(end); });
      if (extension != extensions_.end()) {
        names.insert(entry.name.substr(0, entry.name.size() - extension->size()));
      } else if (entry.kind == EntryKind::Folder) {
        names.insert(entry.name);
      }
    }
    return {names.begin(), names.end()};
  }

  TablePtr findTable(std::string_view database, std::string_view table,
                     const Settings& settings) const override {
    if (!isListable(database) || !isListable(table)) {
      return nullptr;
    }
    const std::string name = fmt::format("{}.{}.{}", name_, database, table);
    const std::string bare = joinPath(joinPath(location_.warehouse, database), table);
    const auto open = [&](std::string_view path) {
      return openDetectedFiles(store_, name, path, location_.storage, settings);
    };
    std::optional<std::string> extension;
    bool hasBare = false;
    TablePtr folder;
    if (isRemotePath(bare)) {
      // Most tables are folders, and this way those take one round trip.
      waitInParallel(2, [&](size_t job) {
        if (job == 0) {
          extension =
              fileSystem()->survey(SurveyOf::Prefix, bare + '.')->findExtension(bare, extensions_);
        } else {
          folder = nullIfMissing([&] { return open(bare + '/'); });
        }
      });
      hasBare = folder || (!extension && isFolder(*fileSystem(), bare));
    } else {
      hasBare = isFolder(*fileSystem(), bare);
      const std::span<const std::string> all = extensions_;
      extension = fileSystem()->findExtension(bare, hasBare ? all.first(1) : all);
    }
    // Only the first format's file rivals a folder. Another's gives way to both.
    if (hasBare && extension == extensions_.front()) {
      throwUser(ErrorCode::General, "Table '{}' could be '{}' or '{}'; rename one of them", table,
                bare, bare + *extension);
    }
    if (!hasBare && !extension) {
      requireWarehouse(*fileSystem(), location_.warehouse);
      return nullptr;
    }
    return folder ? folder : open(hasBare ? bare : bare + *extension);
  }

 private:
  std::shared_ptr<const FileSystem> fileSystem() const { return location_.reach(*store_); }

  FileStorePtr store_;
  std::string name_;
  WarehouseLocation location_;
  std::vector<std::string> extensions_;
};

class FilesConnector final : public Connector {
 public:
  explicit FilesConnector(FileStorePtr store) : store_(std::move(store)) {}

  Properties validate(const Properties& properties) const override {
    return WarehouseLocation::validate(*store_, properties, kOwner, {});
  }

  std::shared_ptr<const Catalog> open(const std::string& name,
                                      const Properties& properties) const override {
    return std::make_shared<FilesCatalog>(store_, name,
                                          WarehouseLocation::of(properties, kOwner, {}));
  }

 private:
  FileStorePtr store_;
};

}  // namespace

std::shared_ptr<const Connector> makeFilesConnector(FileStorePtr store) {
  return std::make_shared<FilesConnector>(std::move(store));
}

}  // namespace tarn
