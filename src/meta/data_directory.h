// The folder that holds a single node's metadata store.
#pragma once

#include <filesystem>
#include <memory>

#include <dirent.h>
#include <sys/stat.h>

#include "base/secret.h"

namespace tarn {

/// The operating system releases it however the process ends.
using FolderLock = std::unique_ptr<DIR, int (*)(DIR*)>;

/// Waits a little for another process that has it, and then throws.
FolderLock lockDataDirectory(const std::filesystem::path& directory);
/// Unless it exists. A new one is its owner's alone, since catalogs can hold credentials.
void createDataDirectory(const std::filesystem::path& directory);
/// What its file `secret.key` holds, which is made if need be. The caller has the lock.
Secret keyOfDataDirectory(const std::filesystem::path& directory);
/// In place of any other. It is on the disk when this returns.
void writeDurably(const std::filesystem::path& path, std::string_view bytes, mode_t mode);

inline std::filesystem::path storeFileIn(const std::filesystem::path& directory) {
  return std::filesystem::absolute(directory / "metadata.sqlite");
}

}  // namespace tarn
