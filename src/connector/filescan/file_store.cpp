#include "connector/filescan/file_store.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"

namespace tarn {
namespace {

/// The cache takes at most this much, and at most this part of the node's memory.
constexpr size_t kLargestCache = size_t{512} << 20;
constexpr size_t kMemoryShare = 16;

std::string footerKey(std::string_view format, const FileVersion& file) {
  return fmt::format("footer {} {}", format, file.tag);
}

}  // namespace

FileStore::FileStore(std::shared_ptr<const FileSystem> fileSystem,
                     std::vector<std::shared_ptr<const FileFormat>> formats, MemoryBudget& memory)
    : fileSystem_(std::move(fileSystem)),
      formats_(std::move(formats)),
      memory_(memory),
      cache_(std::min(kLargestCache, memory.limit() / kMemoryShare), memory) {}

const FileFormat& FileStore::format(std::string_view name) const {
  const auto found = std::ranges::find(formats_, toLowerAscii(name), &FileFormat::name);
  if (found == formats_.end()) {
    throwUser(ErrorCode::NotSupported, "Format '{}' is not supported. Tarn reads {}", name,
              fmt::join(formats_ | std::views::transform(&FileFormat::name), ", "));
  }
  return **found;
}

FileMetadataPtr FileStore::metadata(std::string_view format, const FileVersion& file) {
  FileMetadataPtr metadata = cachedMetadata(format, file);
  if (!metadata) {
    metadata = this->format(format).readMetadata(*fileSystem_->open(file), memory_);
    cache_.insert(footerKey(format, file), metadata, metadata->retainedBytes());
  }
  return metadata;
}

FileMetadataPtr FileStore::cachedMetadata(std::string_view format, const FileVersion& file) {
  return cache_.find<FileMetadata>(footerKey(format, file));
}

}  // namespace tarn
