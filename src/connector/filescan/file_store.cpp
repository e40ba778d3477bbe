#include "connector/filescan/file_store.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "base/parallel_waits.h"
#include "connector/lakescan/lake_file.h"
#include "io/buffered_file.h"

namespace tarn {
namespace {

/// The cache takes at most this much, and at most this part of the node's memory.
constexpr size_t kLargestCache = size_t{512} << 20;
constexpr size_t kMemoryShare = 16;
constexpr uint64_t kLongestMagic = 8;
/// So many remote footers are fetched, and held, at a time.
constexpr size_t kFootersInBatch = 256;
/// A footer grows with its file, and seldom passes this part of it.
constexpr uint64_t kTailPart = 512;
constexpr uint64_t kShortestTail = uint64_t{64} << 10;
constexpr uint64_t kLongestTail = uint64_t{4} << 20;

/// The end of a remote file, which one request fetches in the hope that it holds the footer.
ByteRange tailOf(uint64_t size) {
  const uint64_t tail = std::min(size, std::clamp(size / kTailPart, kShortestTail, kLongestTail));
  return {.offset = size - tail, .size = tail};
}

std::string footerKey(std::string_view format, const FileVersion& file) {
  return fmt::format("footer {} {}", format, file.tag);
}

std::string deletesKey(const FileVersion& file) {
  return fmt::format("deletes {}", file.tag);
}

/// `load` gives the DeletedRows of a FileVersion. Null if that is, or `footer`.
FileMetadataPtr asSeenBy(const PinnedFiles& table, size_t file, FileMetadataPtr footer, auto load) {
  if (!footer) {
    return nullptr;
  }
  if (!table.declared) {
    return asMerged(table.merged, table.partitions, file, std::move(footer));
  }
  std::shared_ptr<const DeletedRows> deleted;
  if (const auto found = table.declared->deletes.find(file);
      found != table.declared->deletes.end()) {
    deleted = load(found->second);
    if (!deleted) {
      return nullptr;
    }
  }
  return asDeclared(*table.declared, file, table.files[file].path, std::move(footer),
                    std::move(deleted));
}

}  // namespace

FileStore::FileStore(std::string name, std::shared_ptr<const Storage> storage,
                     std::vector<std::shared_ptr<const FileFormat>> formats, MemoryBudget& memory,
                     std::shared_ptr<PageCache> pageCache,
                     std::vector<std::shared_ptr<const FileFormat>> innerFormats)
    : name_(std::move(name)),
      storage_(std::move(storage)),
      formats_(std::move(formats)),
      innerFormats_(std::move(innerFormats)),
      memory_(memory),
      cache_(std::min(kLargestCache, memory.limit() / kMemoryShare), memory),
      pageCache_(std::move(pageCache)) {}

const FileFormat& FileStore::format(std::string_view name) const {
  const auto found = std::ranges::find(formats_, toLowerAscii(name), &FileFormat::name);
  if (found == formats_.end()) {
    throwUser(ErrorCode::NotSupported, "Format '{}' is not supported. Tarn reads {}", name,
              fmt::join(formats_ | std::views::transform(&FileFormat::name), ", "));
  }
  return **found;
}

std::shared_ptr<const InputFile> FileStore::open(const PinnedFiles& table, size_t file,
                                                 const Settings& settings) const {
  return open(table.stored(file), table.storage, settings);
}

std::shared_ptr<const InputFile> FileStore::open(const StoredFile& file,
                                                 const StorageOptions& storage,
                                                 const Settings& settings) const {
  auto whole = storage_->reach(file.container.path, storage, settings)->open(file.container);
  return file.part ? openPart(std::move(whole), *file.part) : whole;
}

const FileFormat* FileStore::formatOf(const PinnedFiles& table) {
  for (const auto& format : formats_) {
    if (cache_.find<FileMetadata>(footerKey(format->name(), table.files.front()))) {
      return format.get();
    }
  }
  const std::string head = open(table, 0, {})->readText(0, kLongestMagic);
  const auto found = std::ranges::find_if(
      formats_, [&](const auto& format) { return head.starts_with(format->magic()); });
  return found == formats_.end() ? nullptr : found->get();
}

FileMetadataPtr FileStore::cachedFooter(const PinnedFiles& table, size_t file) {
  const std::string& name =
      table.lake ? table.lake->files[file].source.stored.format : table.format;
  return cache_.find<FileMetadata>(footerKey(name, table.files[file]));
}

FileMetadataPtr FileStore::footer(const StoredFile& file, const StorageOptions& storage,
                                  const Settings& settings) {
  const std::string key = footerKey(file.format, file.version());
  FileMetadataPtr metadata = cache_.find<FileMetadata>(key);
  if (metadata) {
    return metadata;
  }
  std::shared_ptr<const InputFile> input = open(file, storage, settings);
  if (isRemotePath(file.container.path)) {
    input =
        std::make_shared<BufferedFile>(input, memory_.limit() / kMemoryShare, settings, memory_);
    input->fetch(tailOf(input->version().size));
  }
  const auto inner = std::ranges::find(innerFormats_, file.format, &FileFormat::name);
  metadata =
      (inner != innerFormats_.end() ? **inner : format(file.format)).readMetadata(*input, memory_);
  cache_.insert(key, metadata, metadata->retainedBytes());
  return metadata;
}

void FileStore::walk(const PinnedFiles& table, const Loader& cached, const Loader& load,
                     const MetadataVisitor& visit) {
  const size_t batchSize = table.isRemote() ? kFootersInBatch : 1;
  std::vector<FileMetadataPtr> batch;
  for (size_t first = 0; first < table.files.size(); first += batchSize) {
    batch.clear();
    std::vector<size_t> missing;
    for (size_t file = first; file < std::min(first + batchSize, table.files.size()); ++file) {
      if (!batch.emplace_back(cached(file))) {
        missing.push_back(file);
      }
    }
    waitInParallel(missing.size(), [&](size_t i) { batch[missing[i] - first] = load(missing[i]); });
    for (size_t file = first; const FileMetadataPtr& metadata : batch) {
      visit(file++, *metadata);
    }
  }
}

void FileStore::forEachFooter(const PinnedFiles& table, const Settings& settings,
                              const MetadataVisitor& visit) {
  walk(
      table, [&](size_t file) { return cachedFooter(table, file); },
      [&](size_t file) { return footer(table.stored(file), table.storage, settings); }, visit);
}

void FileStore::forEachMetadata(const PinnedFiles& table, const Settings& settings,
                                const MetadataVisitor& visit) {
  walk(
      table, [&](size_t file) { return cachedMetadata(table, file); },
      [&](size_t file) { return metadata(table, file, settings); }, visit);
}

std::shared_ptr<const DeletedRows> FileStore::deletedRows(const FileVersion& file) {
  return cache_.findOrMake<DeletedRows>(
      deletesKey(file), [&] { return DeletedRows::read(*fileSystem().open(file)); });
}

FileMetadataPtr FileStore::metadata(const PinnedFiles& table, size_t file,
                                    const Settings& settings) {
  FileMetadataPtr own = footer(table.stored(file), table.storage, settings);
  if (table.lake) {
    return asLakeFile({*this, table.storage, settings}, *table.lake, file, std::move(own));
  }
  return asSeenBy(table, file, std::move(own),
                  [this](const FileVersion& deletes) { return deletedRows(deletes); });
}

FileMetadataPtr FileStore::cachedMetadata(const PinnedFiles& table, size_t file) {
  if (table.lake) {
    return cachedLakeFile(cache_, *table.lake, file, cachedFooter(table, file));
  }
  return asSeenBy(table, file, cachedFooter(table, file), [this](const FileVersion& deletes) {
    return cache_.find<DeletedRows>(deletesKey(deletes));
  });
}

void FileStore::forgetFooter(const FileVersion& file) {
  for (const auto& format : formats_) {
    cache_.erase(footerKey(format->name(), file));
  }
}

void FileStore::forgetDeletedRows(const FileVersion& file) {
  cache_.erase(deletesKey(file));
}

}  // namespace tarn
