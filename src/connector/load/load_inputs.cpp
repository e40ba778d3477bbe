#include "connector/load/load_inputs.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/names.h"
#include "connector/load/arrow_loads.h"
#include "connector/load/columnar_loads.h"
#include "connector/load/text_loads.h"
#include "connector/property_reader.h"
#include "connector/rowfiles/row_formats.h"
#include "io/glob.h"

namespace tarn {
namespace {

std::string formatByName(std::string_view path) {
  std::string extension = extensionOf(path);
  if (extension == "parquet" || extension == "orc") {
    return extension;
  }
  return extension == "json" || extension == "jsonl" || extension == "ndjson" ? "json" : "csv";
}

Schema textFields(const LoadInput& input) {
  Schema fields;
  for (const LoadField& field : input.fields) {
    fields.push_back({.name = field.name, .type = TypeKind::String});
  }
  for (const std::string& name : input.pathFields) {
    fields.push_back({.name = name, .type = TypeKind::String});
  }
  return fields;
}

class LoadInputs final : public LoadSource {
 public:
  explicit LoadInputs(FileStorePtr store) : store_(std::move(store)) {}

  std::unique_ptr<LoadReader> open(LoadInput input, const LoadContext& context) const override {
    StorageOptions storage = takeStorageOptions(input.options);
    const PropertyReader options(input.options, kLoadOwner,
                                 {kReadingOptions.begin(), kReadingOptions.end()});
    PinnedFiles files = pin(input, std::move(storage), context);
    const bool isStream = files.files.empty();
    files.format = toLowerAscii(
        options.text("format").value_or(isStream ? "csv" : formatByName(files.files.front().path)));

    if (RowFormatPtr text = textLoadFormat(files.format, input.options, input.fields)) {
      Schema fields = textFields(input);
      return isStream ? openTextStream(std::move(input.stream), std::move(text), std::move(fields),
                                       context)
                      : openTextFiles(store_, std::move(files), std::move(text), std::move(fields),
                                      scans_, context);
    }
    if (isStream && files.format == "arrow") {
      return openArrowStream(input.stream, input.fields, context);
    }
    if (!std::ranges::contains(store_->formats(), files.format, &FileFormat::name)) {
      options.reject("format", fmt::format("{}csv, csv_with_names, csv_with_names_and_types, json, "
                                           "parquet or orc",
                                           isStream ? "arrow, " : ""));
    }
    return isStream ? openColumnarStream(*store_, input.stream, files.format, input.fields, scans_,
                                         context)
                    : openColumnarFiles(store_, std::move(files), input.fields, scans_,
                                        context.report, context.settings);
  }

  std::unique_ptr<TableScan> scan(const TableHandle& handle) const override {
    return scans_.claim(handle);
  }

 private:
  /// In the order of the paths. A file that several of them name is loaded once.
  PinnedFiles pin(const LoadInput& input, StorageOptions storage,
                  const LoadContext& context) const {
    PinnedFiles pinned{.storage = std::move(storage)};
    std::set<std::string> seen;
    for (const std::string& path : input.paths) {
      if (isRemotePath(path) != isRemotePath(input.paths.front())) {
        throwUser(ErrorCode::WrongArguments,
                  "Local and remote files each need a DATA INFILE of their own");
      }
      const auto fileSystem = store_->storage().reach(path, pinned.storage, context.settings);
      for (FileVersion& file : findFiles(*fileSystem, path)) {
        if (seen.insert(file.path).second) {
          context.report.bytes += file.size;
          pinned.files.push_back(std::move(file));
        }
      }
    }
    pinned.partitions = namedPartitions(pinned.files, input.pathFields);
    return pinned;
  }

  FileStorePtr store_;
  mutable WaitingScans scans_;
};

}  // namespace

std::shared_ptr<const LoadSource> makeLoadSource(FileStorePtr store) {
  return std::make_shared<LoadInputs>(std::move(store));
}

}  // namespace tarn
