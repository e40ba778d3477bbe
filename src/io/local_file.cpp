// Reads use pread, never mmap: a mapped file that shrinks kills the process, and a page fault on a
// cold one stalls a worker unseen.
#include "io/local_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/random_name.h"
#include "base/serialization.h"
#include "io/descriptor.h"
#include "io/portable_drafts.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

/// How much fetch() asks the kernel for at a time.
constexpr uint64_t kFetchStep = uint64_t{256} << 10;
/// The kernel caches files in runs, so isAtHand() looks at one byte in this many.
constexpr uint64_t kProbeStep = uint64_t{1} << 20;

std::string tagOf(const struct stat& status) {
  return fmt::format("{:x}-{:x}-{:x}-{:x}.{:x}-{:x}.{:x}", status.st_dev, status.st_ino,
                     status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// The device does not count, as each machine that mounts a shared folder numbers it itself.
bool isSameVersion(std::string_view first, std::string_view second) {
  return first.substr(first.find('-') + 1) == second.substr(second.find('-') + 1);
}

/// Makes the names in a folder durable.
void syncFolder(const fs::path& folder, std::string_view path) {
  const Descriptor descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (descriptor.get() < 0 || ::fsync(descriptor.get()) != 0) {
    throwFileError("create", path, errno);
  }
}

void createFolders(const fs::path& folder, std::string_view path) {
  std::error_code unreadable;
  if (fs::exists(folder, unreadable) || !folder.has_relative_path()) {
    return;
  }
  createFolders(folder.parent_path(), path);
  if (::mkdir(folder.c_str(), ACCESSPERMS) != 0 && errno != EEXIST) {
    throwFileError("create", path, errno);
  }
  syncFolder(folder.parent_path(), path);
}

class LocalInputFile final : public InputFile {
 public:
  // O_NONBLOCK keeps a pipe that has taken the file's place from blocking the open.
  LocalInputFile(const fs::path& location, FileVersion version)
      : version_(std::move(version)),
        descriptor_(::open(location.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_.get() < 0) {
      throwFileError("open", version_.path, errno);
    }
    checkUnchanged();
  }

  const FileVersion& version() const override { return version_; }

  void read(uint64_t offset, std::span<std::byte> into) const override {
    while (!into.empty()) {
      const ssize_t got = TEMP_FAILURE_RETRY(
          ::pread(descriptor_.get(), into.data(), into.size(), static_cast<off_t>(offset)));
      if (got < 0) {
        throwFileError("read", version_.path, errno);
      }
      if (got == 0) {
        throwChanged();
      }
      offset += got;
      into = into.subspan(got);
    }
    // A write sets the file's times before it changes a byte, so looking afterwards is enough.
    checkUnchanged();
  }

  bool isAtHand(ByteRange range) const override {
    const uint64_t end = range.offset + range.size;
    for (uint64_t offset = range.offset; offset < end; offset += kProbeStep) {
      if (wouldWait(offset)) {
        return false;
      }
    }
    return range.size == 0 || !wouldWait(end - 1);
  }

  /// Reading leaves the bytes in the kernel's cache, which holds them at no cost to the budget.
  void fetch(ByteRange range) const override {
    std::vector<std::byte> sink(std::min(range.size, kFetchStep));
    for (uint64_t done = 0; done < range.size; done += kFetchStep) {
      read(range.offset + done, std::span(sink).first(std::min(kFetchStep, range.size - done)));
    }
  }

 private:
  bool wouldWait(uint64_t offset) const {
    std::byte byte{};
    const iovec part{.iov_base = &byte, .iov_len = 1};
    return ::preadv2(descriptor_.get(), &part, 1, static_cast<off_t>(offset), RWF_NOWAIT) < 0 &&
           errno == EAGAIN;
  }

  void checkUnchanged() const {
    struct stat status{};
    if (::fstat(descriptor_.get(), &status) != 0) {
      throwFileError("read", version_.path, errno);
    }
    if (!isSameVersion(tagOf(status), version_.tag)) {
      throwChanged();
    }
  }

  [[noreturn]] void throwChanged() const {
    throwError(ErrorKind::External, ErrorCode::General,
               "'{}' changed while the statement was reading it; run the statement again",
               version_.path);
  }

  FileVersion version_;
  Descriptor descriptor_;
};

/// False on failure, with errno set. NFS knows no such renaming, and FAT no links.
bool renameWithoutReplacing(const char* from, const char* to) {
  return ::renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
         (errno == EINVAL && ::link(from, to) == 0 && ::unlink(from) == 0);
}

/// Written under a hidden name in the same folder, which scans skip. One that a crash has left is
/// in no later writer's way.
struct LocalDraft {
  std::string name;
  uint64_t size = 0;
};

class LocalOutputFile final : public PortableDraft {
 public:
  LocalOutputFile(const fs::path& location, std::string_view path)
      : path_(path),
        location_(location),
        draft_(location.parent_path() /
               fmt::format(".{}.{}.draft", location.filename().native(), randomName())),
        descriptor_(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE)) {
    if (descriptor_.get() < 0) {
      throwFileError("create", path_, errno);
    }
  }

  LocalOutputFile(const fs::path& location, std::string_view path, const LocalDraft& closed)
      : path_(path),
        location_(location),
        draft_(location.parent_path() / closed.name),
        descriptor_(-1),
        size_(closed.size) {}

  ~LocalOutputFile() override {
    if (!published_) {
      ::unlink(draft_.c_str());
    }
  }

  void append(std::span<const std::byte> bytes) override {
    if (!descriptor_.writeAt(size_, bytes)) {
      throwFileError("write", path_, errno);
    }
    size_ += bytes.size();
  }

  uint64_t size() const override { return size_; }

  void close() override {
    if (::fdatasync(descriptor_.get()) != 0 || !descriptor_.close()) {
      throwFileError("write", path_, errno);
    }
  }

  void publish() override {
    if (!renameWithoutReplacing(draft_.c_str(), location_.c_str())) {
      throwFileError("create", path_, errno);
    }
    published_ = true;
    syncFolder(location_.parent_path(), path_);
  }

  std::string token() const override { return serialize(LocalDraft{draft_.filename(), size_}); }

 private:
  std::string path_;
  fs::path location_;
  fs::path draft_;
  Descriptor descriptor_;
  uint64_t size_ = 0;
  bool published_ = false;
};

}  // namespace

std::optional<FileStatus> localStatus(const fs::path& location, std::string_view path) {
  struct stat status{};
  if (::stat(location.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) {
      return std::nullopt;
    }
    throwFileError("read", path, errno);
  }
  if (S_ISDIR(status.st_mode)) {
    return FileStatus{.kind = EntryKind::Folder, .version = {.path = std::string(path)}};
  }
  if (!S_ISREG(status.st_mode)) {
    throwUser(ErrorCode::General, "Cannot read '{}': it is a pipe, socket or device, not a file",
              path);
  }
  return FileStatus{.kind = EntryKind::File,
                    .version = {.path = std::string(path),
                                .size = static_cast<uint64_t>(status.st_size),
                                .tag = tagOf(status)}};
}

std::shared_ptr<const InputFile> openLocalFile(const fs::path& location, const FileVersion& file) {
  return std::make_shared<LocalInputFile>(location, file);
}

std::unique_ptr<OutputFile> createLocalFile(const fs::path& location, std::string_view path) {
  const fs::path absolute = fs::absolute(location);
  createFolders(absolute.parent_path(), path);
  return std::make_unique<LocalOutputFile>(absolute, path);
}

std::unique_ptr<OutputFile> adoptLocalFile(const fs::path& location, std::string_view path,
                                           std::string_view token) {
  return std::make_unique<LocalOutputFile>(location, path, deserialize<LocalDraft>(token));
}

void throwFileError(std::string_view action, std::string_view path, int number) {
  const bool exhausted = number == ENOSPC || number == EDQUOT || number == EMFILE;
  ErrorCode code = ErrorCode::General;
  if (number == ENOENT) {
    code = ErrorCode::FileNotFound;
  } else if (number == EEXIST) {
    code = ErrorCode::FileExists;
  }
  throwError(exhausted ? ErrorKind::Resource : ErrorKind::External, code, "Cannot {} '{}': {}",
             action, path, std::generic_category().message(number));
}

}  // namespace tarn
