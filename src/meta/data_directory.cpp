#include "meta/data_directory.h"

#include <chrono>
#include <fstream>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/random_bytes.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

/// Long enough for another short script to end, or for a process that is stopping.
constexpr std::chrono::seconds kLockPatience{3};
constexpr std::chrono::milliseconds kLockRetry{5};
constexpr size_t kKeyFileRandomBytes = 32;

}  // namespace

FolderLock lockDataDirectory(const fs::path& directory) {
  FolderLock folder(::opendir(directory.c_str()), ::closedir);
  const auto deadline = std::chrono::steady_clock::now() + kLockPatience;
  while (!folder || ::flock(::dirfd(folder.get()), LOCK_EX | LOCK_NB) != 0) {
    if (!folder || errno != EWOULDBLOCK) {
      throwError(ErrorKind::External, ErrorCode::General, "Cannot open the data directory {}: {}",
                 directory.string(), std::generic_category().message(errno));
    }
    if (std::chrono::steady_clock::now() > deadline) {
      throwUser(ErrorCode::General,
                "The data directory {} is in use by another Tarn process. Stop that one or, if it "
                "is a server, connect to it with a MySQL client",
                directory.string());
    }
    std::this_thread::sleep_for(kLockRetry);
  }
  return folder;
}

void createDataDirectory(const fs::path& directory) {
  std::error_code error;
  if (fs::create_directories(directory, error)) {
    fs::permissions(directory, fs::perms::owner_all, error);
  }
  if (error) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot create the data directory {}: {}",
               directory.string(), error.message());
  }
}

Secret keyOfDataDirectory(const fs::path& directory) {
  const fs::path path = directory / "secret.key";
  // A crash may have left it empty, before it had locked anything.
  if (!fs::exists(path) || fs::is_empty(path)) {
    writeDurably(path, randomDigits(kKeyFileRandomBytes) + '\n', S_IRUSR | S_IWUSR);
  }
  std::string key;
  if (!(std::ifstream(path) >> key)) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot read a key from '{}'",
               path.string());
  }
  return Secret(std::move(key));
}

void writeDurably(const fs::path& path, std::string_view bytes, mode_t mode) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      ::fdopen(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode), "w"),
      std::fclose);
  const FolderLock folder(file ? ::opendir(path.parent_path().c_str()) : nullptr, ::closedir);
  if (!folder || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1 ||
      std::fflush(file.get()) != 0 || ::fsync(::fileno(file.get())) != 0 ||
      ::fsync(::dirfd(folder.get())) != 0) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot write '{}': {}", path.string(),
               std::generic_category().message(errno));
  }
}

}  // namespace tarn
