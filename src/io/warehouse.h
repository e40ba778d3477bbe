// Places for files that Tarn alone writes, once each, under names that it never uses again.
//
// Paths are relative to the place. A file's path serves as the tag of its version, so a file stays
// the same one when a backup tool touches it or its folder is moved.
#pragma once

#include <memory>

#include "io/file_system.h"

namespace tarn {

/// A folder of `files`, local or remote, which is made with the first file.
std::shared_ptr<const FileSystem> makeWarehouseFolder(std::shared_ptr<const FileSystem> files,
                                                      std::string_view root);
/// The version of such a file that is remote, for its store's own file system. It takes no request.
FileVersion unchangingObject(const std::string& url, uint64_t size);

/// Parts of one file without a name in the temporary folder, which is made with the first of them.
/// The operating system frees it however the process ends. Nothing is durable.
std::shared_ptr<const FileSystem> makeScratchWarehouse();

}  // namespace tarn
