// Places for files that Tarn alone writes, once each, under names that it never uses again.
//
// Paths are relative to the place. A file's path serves as the tag of its version, so a file stays
// the same one when a backup tool touches it or its folder is moved.
#pragma once

#include <filesystem>
#include <memory>

#include "io/file_system.h"

namespace tarn {

/// A local folder, which is made with the first file.
std::shared_ptr<const FileSystem> makeWarehouseFolder(const std::filesystem::path& root);

/// Parts of one file without a name in the temporary folder, which is made with the first of them.
/// The operating system frees it however the process ends. Nothing is durable.
std::shared_ptr<const FileSystem> makeScratchWarehouse();

}  // namespace tarn
