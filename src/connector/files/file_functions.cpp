#include "connector/files/file_functions.h"

#include <string>
#include <utility>

#include "connector/filescan/file_table.h"
#include "connector/property_reader.h"
#include "io/glob.h"

namespace tarn {
namespace {

TablePtr openPattern(const FileStorePtr& store, const FileFormat& format, std::string_view pattern,
                     const Settings& settings) {
  return openFileTable(
      store, std::string(pattern),
      {.format = std::string(format.name()), .files = findFiles(store->fileSystem(), pattern)},
      settings);
}

class FilePaths final : public PathTables {
 public:
  explicit FilePaths(FileStorePtr store) : store_(std::move(store)) {}

  TablePtr open(std::string_view path, const Settings& settings) const override {
    return openPattern(store_, store_->defaultFormat(), path, settings);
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
    return openPattern(store_, store_->format(properties.requiredText("format")), path, settings);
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
