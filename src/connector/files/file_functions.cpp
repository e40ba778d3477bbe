#include "connector/files/file_functions.h"

#include <string>
#include <utility>

#include "connector/filescan/file_table.h"
#include "connector/property_reader.h"
#include "io/glob.h"

namespace tarn {
namespace {

class FilePaths final : public PathTables {
 public:
  explicit FilePaths(FileStorePtr store) : store_(std::move(store)) {}

  TablePtr open(std::string_view path, const Settings& settings) const override {
    return openFileTable(store_, std::string(path), findFiles(store_->fileSystem(), path),
                         settings);
  }

 private:
  FileStorePtr store_;
};

class LocalFunction final : public TableFunction {
 public:
  explicit LocalFunction(FileStorePtr store) : store_(std::move(store)) {}

  TablePtr open(const Properties& arguments, const Settings& settings) const override {
    // The last two choose among Doris's backends. Every file here is this node's.
    const PropertyReader properties(arguments, "local()",
                                    {"file_path", "format", "backend_id", "shared_storage"});
    const std::string path = properties.requiredText("file_path");
    const std::string format(store_->format(properties.requiredText("format")).name());
    return openFileTable(
        store_, path, {.format = format, .files = findFiles(store_->fileSystem(), path)}, settings);
  }

 private:
  FileStorePtr store_;
};

}  // namespace

std::shared_ptr<const PathTables> makePathTables(FileStorePtr store) {
  return std::make_shared<FilePaths>(std::move(store));
}

std::shared_ptr<const TableFunction> makeLocalFunction(FileStorePtr store) {
  return std::make_shared<LocalFunction>(std::move(store));
}

}  // namespace tarn
