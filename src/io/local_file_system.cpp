#include "io/local_file_system.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "io/local_file.h"
#include "io/portable_drafts.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileScheme = "file://";

fs::path toLocalPath(std::string_view path) {
  if (path.contains('\0')) {
    throwUser(ErrorCode::WrongArguments, "A path cannot hold a NUL character");
  }
  if (isRemotePath(path)) {
    throwUser(ErrorCode::NotSupported, "Cannot use '{}' here: it must be a local path", path);
  }
  if (path.starts_with(kFileScheme)) {
    path.remove_prefix(kFileScheme.size());
  }
  return path.empty() ? "." : path;
}

/// A link that leads nowhere is listed as a file, and one that is too deep in a circle of links as
/// a folder. So a walk fails on either, and does not just end there with the rows it has repeated.
FolderEntry folderEntryOf(const fs::directory_entry& entry) {
  std::error_code broken;
  const bool isFolder =
      entry.is_directory(broken) || broken == std::errc::too_many_symbolic_link_levels;
  return {.name = entry.path().filename(),
          .kind = isFolder ? EntryKind::Folder : EntryKind::File,
          .isLink = entry.is_symlink(broken)};
}

class LocalFileSystem final : public FileSystem, public DraftAdopter {
 public:
  explicit LocalFileSystem(PathPolicy policy) : policy_(std::move(policy)) {}

  std::string absolute(std::string_view path) const override {
    return fs::absolute(toLocalPath(path));
  }

  std::optional<FileStatus> status(std::string_view path) const override {
    return localStatus(locate(path), path);
  }

  std::vector<FolderEntry> list(std::string_view folder) const override {
    std::vector<FolderEntry> entries;
    try {
      for (const fs::directory_entry& entry : fs::directory_iterator(locate(folder))) {
        if (!policy_.hides(entry.path())) {
          entries.push_back(folderEntryOf(entry));
        }
      }
    } catch (const fs::filesystem_error& error) {
      throwFileError("list", folder, error.code().value());
    }
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
  }

  /// The policy takes dozens of system calls for a path, so it judges the folder once, and then
  /// only the names that are there or that it hides: no error may tell whether those are there.
  std::optional<std::string> findExtension(const std::string& stem,
                                           std::span<const std::string> extensions) const override {
    const fs::path start = locateEntry(stem);
    const auto found = std::ranges::find_if(extensions, [&](const std::string& end) {
      const fs::path entry = start.native() + end;
      std::error_code leftToStatus;
      const bool isThere =
          fs::symlink_status(entry, leftToStatus).type() != fs::file_type::not_found;
      return (isThere || policy_.hides(entry)) && status(stem + end);
    });
    return found == extensions.end() ? std::nullopt : std::optional(*found);
  }

  std::shared_ptr<const InputFile> open(const FileVersion& file) const override {
    return openLocalFile(locate(file.path), file);
  }

  std::unique_ptr<OutputFile> create(std::string_view path) const override {
    return createLocalFile(locate(path), path);
  }

  bool hasPortableDrafts() const override { return true; }

  std::unique_ptr<OutputFile> adopt(std::string_view path, std::string_view token) const override {
    return adoptLocalFile(locate(path), path, token);
  }

  void remove(std::string_view path) const override {
    std::error_code error;
    // To remove a link must not remove what it leads to.
    fs::remove(locateEntry(path), error);
    if (error) {
      throwFileError("remove", path, error.value());
    }
  }

 private:
  fs::path locate(std::string_view path) const { return policy_.admit(toLocalPath(path)); }

  /// Like locate(), but the last name is neither followed nor judged.
  fs::path locateEntry(std::string_view path) const {
    const fs::path entry = toLocalPath(path);
    return locate(entry.parent_path().native()) / entry.filename();
  }

  PathPolicy policy_;
};

}  // namespace

std::shared_ptr<const FileSystem> makeLocalFileSystem(PathPolicy policy) {
  return std::make_shared<LocalFileSystem>(std::move(policy));
}

}  // namespace tarn
