// The files of this machine.
#pragma once

#include <memory>

#include "io/file_system.h"
#include "io/path_policy.h"

namespace tarn {

/// Takes plain paths, where a relative one starts at the working directory, and file:// URLs.
/// A file's version is its device, inode, size and nanosecond times.
std::shared_ptr<const FileSystem> makeLocalFileSystem(PathPolicy policy);

}  // namespace tarn
