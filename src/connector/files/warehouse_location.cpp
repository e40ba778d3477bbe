#include "connector/files/warehouse_location.h"

#include <utility>

#include "connector/property_reader.h"
#include "io/glob.h"

namespace tarn {

WarehouseLocation WarehouseLocation::of(Properties properties, std::string_view owner,
                                        std::vector<std::string> otherKeys) {
  StorageOptions storage = takeStorageOptions(properties);
  otherKeys.insert(otherKeys.begin(), {"type", "warehouse"});
  return {.warehouse = PropertyReader(properties, owner, otherKeys).requiredText("warehouse"),
          .storage = std::move(storage)};
}

Properties WarehouseLocation::validate(const FileStore& store, const Properties& properties,
                                       std::string_view owner, std::vector<std::string> otherKeys) {
  const WarehouseLocation location = of(properties, owner, std::move(otherKeys));
  const std::shared_ptr<const FileSystem> fileSystem = location.reach(store);
  Properties stored = properties;
  takeProperties(stored, owner, {"type", "warehouse"});
  stored["warehouse"] = fileSystem->absolute(location.warehouse);
  requireWarehouse(*fileSystem, stored["warehouse"]);
  return stored;
}

bool isListable(std::string_view name) {
  return !name.empty() && !isHiddenName(name) && !name.contains('/') && !name.contains('\0');
}

bool isFolder(const FileSystem& fileSystem, std::string_view path) {
  const std::optional<FileStatus> status = fileSystem.status(path);
  return status && status->kind == EntryKind::Folder;
}

std::vector<std::string> foldersIn(const FileSystem& fileSystem, std::string_view folder) {
  std::vector<std::string> names;
  for (FolderEntry& entry : fileSystem.list(folder)) {
    if (entry.kind == EntryKind::Folder && isListable(entry.name)) {
      names.push_back(std::move(entry.name));
    }
  }
  return names;
}

void requireWarehouse(const FileSystem& fileSystem, std::string_view warehouse) {
  if (!isFolder(fileSystem, warehouse)) {
    throwUser(ErrorCode::FileNotFound, "The warehouse '{}' does not exist or is not a folder",
              warehouse);
  }
}

}  // namespace tarn
