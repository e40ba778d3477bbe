// The folder whose folders are a catalog's databases.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/properties.h"
#include "connector/filescan/file_store.h"

namespace tarn {

struct WarehouseLocation {
  std::string warehouse;
  StorageOptions storage;

  /// From a catalog's properties, which may also have `otherKeys`. `owner` is a literal for errors.
  static WarehouseLocation of(Properties properties, std::string_view owner,
                              std::vector<std::string> otherKeys);
  /// As Connector::validate().
  static Properties validate(const FileStore& store, const Properties& properties,
                             std::string_view owner, std::vector<std::string> otherKeys);

  std::shared_ptr<const FileSystem> reach(const FileStore& store) const {
    return store.storage().reach(warehouse, storage, {});
  }
};

/// Whether a listing could have shown the name. Any other, such as "..", is not made into a path.
bool isListable(std::string_view name);
bool isFolder(const FileSystem& fileSystem, std::string_view path);
/// The names of those within a folder that are listable.
std::vector<std::string> foldersIn(const FileSystem& fileSystem, std::string_view folder);
/// Throws a user error unless it is a folder.
void requireWarehouse(const FileSystem& fileSystem, std::string_view warehouse);

}  // namespace tarn
