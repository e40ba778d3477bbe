// What all file-based sources of a node share: the file system, the formats and the footers.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "connector/filescan/metadata_cache.h"
#include "format/file_format.h"
#include "io/file_system.h"

namespace tarn {

/// The files of one version of a table. Serialized, it is the table's TableReference::state.
struct PinnedFiles {
  std::string format;
  std::vector<FileVersion> files;
};

using FileMetadataPtr = std::shared_ptr<const FileMetadata>;

/// Thread-safe.
class FileStore {
 public:
  /// The first format is the one assumed where the user names none. `memory` outlives the store.
  FileStore(std::shared_ptr<const FileSystem> fileSystem,
            std::vector<std::shared_ptr<const FileFormat>> formats, MemoryBudget& memory);

  const FileSystem& fileSystem() const { return *fileSystem_; }
  MemoryBudget& memory() const { return memory_; }
  MetadataCache& cache() { return cache_; }

  const FileFormat& defaultFormat() const { return *formats_.front(); }
  /// By its name in any case. Throws a user error if there is none.
  const FileFormat& format(std::string_view name) const;

  /// Blocks if it is not cached.
  FileMetadataPtr metadata(std::string_view format, const FileVersion& file);
  /// Null if it is not cached.
  FileMetadataPtr cachedMetadata(std::string_view format, const FileVersion& file);

 private:
  std::shared_ptr<const FileSystem> fileSystem_;
  std::vector<std::shared_ptr<const FileFormat>> formats_;
  MemoryBudget& memory_;
  MetadataCache cache_;
};

using FileStorePtr = std::shared_ptr<FileStore>;

}  // namespace tarn
