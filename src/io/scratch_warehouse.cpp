// Every append takes the next free bytes of the one real file, so a file is a list of extents.
// When the last user of a file lets go, holes are punched where they lay.
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include <fcntl.h>

#include "base/error.h"
#include "io/descriptor.h"
#include "io/local_file.h"
#include "io/warehouse.h"

namespace tarn {
namespace {

/// The real file. Thread-safe.
class Space {
 public:
  Space() : descriptor_(::mkostemp(path_.data(), O_CLOEXEC)) {
    if (descriptor_.get() < 0 || ::unlink(path_.c_str()) != 0) {
      throwFileError("create", path_, errno);
    }
  }

  ByteRange allocate(uint64_t size) { return {.offset = end_.fetch_add(size), .size = size}; }

  /// A file system without holes keeps the space until the end, which is no fault.
  void release(ByteRange range) const {
    ::fallocate(descriptor_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                static_cast<off_t>(range.offset), static_cast<off_t>(range.size));
  }

  void write(uint64_t offset, std::span<const std::byte> bytes) const {
    if (!descriptor_.writeAt(offset, bytes)) {
      throwFileError("write", path_, errno);
    }
  }

  void read(uint64_t offset, std::span<std::byte> into) const {
    if (!descriptor_.readAt(offset, into)) {
      throwFileError("read", path_, errno);
    }
  }

 private:
  static std::string nameTemplate() {
    const char* folder = std::getenv("TMPDIR");
    return joinPath(folder != nullptr ? folder : P_tmpdir, "tarn-tables-XXXXXX");
  }

  std::string path_ = nameTemplate();
  Descriptor descriptor_;
  std::atomic<uint64_t> end_ = 0;
};

/// It is appended to by one thread, and only then shared.
class ExtentFile final : public InputFile {
 public:
  ExtentFile(std::shared_ptr<Space> space, std::string_view path)
      : space_(std::move(space)), version_{.path = std::string(path), .tag = std::string(path)} {}

  ~ExtentFile() override {
    for (const Extent& extent : extents_) {
      space_->release(extent.inSpace);
    }
  }

  void append(std::span<const std::byte> bytes) {
    const ByteRange range = space_->allocate(bytes.size());
    ByteRange* last = extents_.empty() ? nullptr : &extents_.back().inSpace;
    if (last != nullptr && last->offset + last->size == range.offset) {
      last->size += range.size;
    } else {
      extents_.push_back({.start = version_.size, .inSpace = range});
    }
    version_.size += range.size;
    space_->write(range.offset, bytes);
  }

  const FileVersion& version() const override { return version_; }

  void read(uint64_t offset, std::span<std::byte> into) const override {
    check(offset + into.size() <= version_.size, "a read lies within its file");
    while (!into.empty()) {
      const Extent& extent =
          *std::prev(std::ranges::upper_bound(extents_, offset, {}, &Extent::start));
      const uint64_t skipped = offset - extent.start;
      const uint64_t size = std::min<uint64_t>(into.size(), extent.inSpace.size - skipped);
      space_->read(extent.inSpace.offset + skipped, into.first(size));
      offset += size;
      into = into.subspan(size);
    }
  }

  /// This process wrote it, so the kernel's cache most likely still has it.
  bool isAtHand(ByteRange /*range*/) const override { return true; }
  void fetch(ByteRange /*range*/) const override {}

 private:
  struct Extent {
    uint64_t start;
    ByteRange inSpace;
  };

  std::shared_ptr<Space> space_;
  FileVersion version_;
  std::vector<Extent> extents_;
};

struct Directory {
  std::mutex mutex;
  std::shared_ptr<Space> space;
  std::map<std::string, std::shared_ptr<const ExtentFile>, std::less<>> files;
};

class ScratchOutput final : public OutputFile {
 public:
  ScratchOutput(std::shared_ptr<Directory> directory, std::string_view path)
      : directory_(std::move(directory)),
        file_(std::make_shared<ExtentFile>(directory_->space, path)) {}

  void append(std::span<const std::byte> bytes) override { file_->append(bytes); }
  uint64_t size() const override { return file_->version().size; }
  void close() override {}

  void publish() override {
    const std::scoped_lock lock(directory_->mutex);
    if (!directory_->files.emplace(file_->version().path, file_).second) {
      throwFileError("create", file_->version().path, EEXIST);
    }
  }

 private:
  std::shared_ptr<Directory> directory_;
  std::shared_ptr<ExtentFile> file_;
};

/// A folder exists while a path begins with it.
class ScratchWarehouse final : public FileSystem {
 public:
  std::string absolute(std::string_view path) const override { return std::string(path); }

  std::optional<FileStatus> status(std::string_view path) const override {
    if (const std::shared_ptr<const InputFile> file = find(path)) {
      return FileStatus{.kind = EntryKind::File, .version = file->version()};
    }
    if (list(path).empty()) {
      return std::nullopt;
    }
    return FileStatus{.kind = EntryKind::Folder, .version = {.path = std::string(path)}};
  }

  std::vector<FolderEntry> list(std::string_view folder) const override {
    const std::string prefix = joinPath(folder, "");
    const std::scoped_lock lock(directory_->mutex);
    std::vector<FolderEntry> entries;
    for (auto file = directory_->files.lower_bound(prefix);
         file != directory_->files.end() && file->first.starts_with(prefix); ++file) {
      const size_t slash = file->first.find('/', prefix.size());
      std::string name = file->first.substr(0, slash).substr(prefix.size());
      if (entries.empty() || entries.back().name != name) {
        entries.push_back(
            {std::move(name), slash == std::string::npos ? EntryKind::File : EntryKind::Folder});
      }
    }
    return entries;
  }

  std::shared_ptr<const InputFile> open(const FileVersion& file) const override {
    std::shared_ptr<const InputFile> found = find(file.path);
    if (!found) {
      throwFileError("open", file.path, ENOENT);
    }
    return found;
  }

  std::unique_ptr<OutputFile> create(std::string_view path) const override {
    const std::scoped_lock lock(directory_->mutex);
    if (!directory_->space) {
      directory_->space = std::make_shared<Space>();
    }
    return std::make_unique<ScratchOutput>(directory_, path);
  }

  void remove(std::string_view path) const override {
    const std::scoped_lock lock(directory_->mutex);
    directory_->files.erase(std::string(path));
  }

 private:
  std::shared_ptr<const InputFile> find(std::string_view path) const {
    const std::scoped_lock lock(directory_->mutex);
    const auto found = directory_->files.find(path);
    return found == directory_->files.end() ? nullptr : found->second;
  }

  std::shared_ptr<Directory> directory_ = std::make_shared<Directory>();
};

}  // namespace

std::shared_ptr<const FileSystem> makeScratchWarehouse() {
  return std::make_shared<ScratchWarehouse>();
}

}  // namespace tarn
