#include <cerrno>

#include "base/error.h"
#include "io/local_file.h"
#include "io/local_file_system.h"
#include "io/warehouse.h"

namespace tarn {
namespace {

class WarehouseFolder final : public FileSystem {
 public:
  explicit WarehouseFolder(const std::filesystem::path& root)
      : root_(std::filesystem::absolute(root)) {}

  std::string absolute(std::string_view path) const override { return joinPath(root_, path); }

  std::optional<FileStatus> status(std::string_view path) const override {
    return local_->status(absolute(path)).transform([&](const FileStatus& found) {
      return FileStatus{found.kind, {std::string(path), found.version.size, std::string(path)}};
    });
  }

  std::vector<FolderEntry> list(std::string_view folder) const override {
    return local_->list(absolute(folder));
  }

  std::shared_ptr<const InputFile> open(const FileVersion& file) const override {
    const std::string path = absolute(file.path);
    const std::optional<FileStatus> found = local_->status(path);
    if (!found) {
      throwFileError("open", path, ENOENT);
    }
    if (found->version.size != file.size) {
      throwData("'{}' is damaged: it has {} bytes, and was written with {}", path,
                found->version.size, file.size);
    }
    return local_->open(found->version);
  }

  std::unique_ptr<OutputFile> create(std::string_view path) const override {
    return local_->create(absolute(path));
  }

  void remove(std::string_view path) const override { local_->remove(absolute(path)); }

 private:
  std::string root_;
  std::shared_ptr<const FileSystem> local_ = makeLocalFileSystem({});
};

}  // namespace

std::shared_ptr<const FileSystem> makeWarehouseFolder(const std::filesystem::path& root) {
  return std::make_shared<WarehouseFolder>(root);
}

}  // namespace tarn
