// What the tables of one file system share: the formats, the footers and the pages.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value_cache.h"
#include "catalog/scan_parts.h"
#include "connector/filescan/declared_file.h"
#include "connector/filescan/digest.h"
#include "connector/filescan/merged_file.h"
#include "connector/filescan/stored_file.h"
#include "connector/lakescan/lake_layout.h"
#include "format/file_format.h"
#include "io/storage.h"

namespace tarn {

/// Which bucket each file holds, for a table whose rows lie in buckets.
struct FileBuckets {
  std::optional<BucketLayout> layout;
  std::vector<std::optional<uint32_t>> ofFiles;
};

/// The files of one version of a table. Serialized, it is the table's TableReference::state.
struct PinnedFiles {
  std::string format;
  std::vector<FileVersion> files;
  StorageOptions storage;
  PathPartitions partitions;
  /// For an internal table, and for a lake table, whose files each have their own format. With
  /// neither, the files themselves say what the table is, and columns match by name.
  std::optional<DeclaredLayout> declared;
  std::optional<LakeLayout> lake;
  /// What they say. openFileTable() fills it in.
  MergedLayout merged;
  FileBuckets buckets;

  /// Null if the files say it.
  const Schema* declaredSchema() const {
    return declared ? &declared->schema : lake ? &lake->schema : nullptr;
  }
  StoredFile stored(size_t file) const {
    return lake ? lake->files[file].source.stored
                : StoredFile{.container = files[file], .format = format};
  }
  bool isRemote() const { return !files.empty() && isRemotePath(files.front().path); }
  /// Those at these positions, of files that say themselves what the table is.
  PinnedFiles only(std::span<const size_t> positions) const {
    return {.format = format,
            .files = itemsAt(files, positions),
            .storage = storage,
            .partitions = partitions.only(positions),
            .merged = merged};
  }
};

using FileMetadataPtr = std::shared_ptr<const FileMetadata>;

/// Thread-safe.
class FileStore {
 public:
  /// Its ScanSource is registered as `name`. The first format is the one assumed for a file that is
  /// of none. `innerFormats` are only for files that a lake table names. `memory` outlives the
  /// store.
  FileStore(std::string name, std::shared_ptr<const Storage> storage,
            std::vector<std::shared_ptr<const FileFormat>> formats, MemoryBudget& memory,
            std::shared_ptr<PageCache> pageCache,
            std::vector<std::shared_ptr<const FileFormat>> innerFormats = {});

  const std::string& name() const { return name_; }
  const Storage& storage() const { return *storage_; }
  const FileSystem& fileSystem() const { return storage_->local(); }
  MemoryBudget& memory() const { return memory_; }
  ValueCache& cache() { return cache_; }
  PageCache& pageCache() const { return *pageCache_; }

  /// One of a table's files. Does no I/O on a remote store.
  std::shared_ptr<const InputFile> open(const PinnedFiles& table, size_t file,
                                        const Settings& settings) const;
  std::shared_ptr<const InputFile> open(const StoredFile& file, const StorageOptions& storage,
                                        const Settings& settings) const;
  /// What any file says about itself. It blocks unless that is cached.
  FileMetadataPtr footer(const StoredFile& file, const StorageOptions& storage,
                         const Settings& settings);

  const FileFormat& defaultFormat() const { return *formats_.front(); }
  std::span<const std::shared_ptr<const FileFormat>> formats() const { return formats_; }
  /// By the first file's first bytes, whatever its name; null if it is of none. It blocks unless
  /// the footer is cached.
  const FileFormat* formatOf(const PinnedFiles& table);
  /// By its name in any case. Throws a user error if there is none.
  const FileFormat& format(std::string_view name) const;

  /// Gives what each of a table's files says about itself, in order. These four block for what is
  /// not cached, which they fetch in parallel from a remote store.
  using MetadataVisitor = std::function<void(size_t file, const FileMetadata& metadata)>;
  void forEachFooter(const PinnedFiles& table, const Settings& settings,
                     const MetadataVisitor& visit);
  /// The same, as the table sees them.
  void forEachMetadata(const PinnedFiles& table, const Settings& settings,
                       const MetadataVisitor& visit);
  FileMetadataPtr metadata(const PinnedFiles& table, size_t file, const Settings& settings = {});
  std::shared_ptr<const DeletedRows> deletedRows(const FileVersion& file);
  /// Like metadata(), but null where that would block.
  FileMetadataPtr cachedMetadata(const PinnedFiles& table, size_t file);

  /// These free what the caches hold of a file that will hardly be read again. They do no I/O.
  void forgetFooter(const FileVersion& file);
  void forgetDeletedRows(const FileVersion& file);

 private:
  FileMetadataPtr cachedFooter(const PinnedFiles& table, size_t file);
  /// `load` may block, and `cached` gives the same or null.
  using Loader = std::function<FileMetadataPtr(size_t file)>;
  static void walk(const PinnedFiles& table, const Loader& cached, const Loader& load,
                   const MetadataVisitor& visit);

  std::string name_;
  std::shared_ptr<const Storage> storage_;
  std::vector<std::shared_ptr<const FileFormat>> formats_;
  std::vector<std::shared_ptr<const FileFormat>> innerFormats_;
  MemoryBudget& memory_;
  ValueCache cache_;
  std::shared_ptr<PageCache> pageCache_;
};

using FileStorePtr = std::shared_ptr<FileStore>;

}  // namespace tarn
