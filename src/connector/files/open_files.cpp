#include "connector/files/open_files.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "connector/files/lake_folders.h"
#include "connector/filescan/file_table.h"
#include "connector/property_reader.h"
#include "connector/rowfiles/row_formats.h"
#include "io/glob.h"

namespace tarn {
namespace {

const std::vector<std::string> kCommonKeys = {"format", "path_partition_keys"};

std::vector<std::string_view> formatNames(const FileStore& store) {
  auto names =
      store.formats() | std::views::transform(&FileFormat::name) | std::ranges::to<std::vector>();
  names.append_range(rowFormatNames());
  return names;
}

/// In lower case; empty if it is to be detected.
std::string formatIn(const PropertyReader& properties, const FileStore& store) {
  const std::string written = properties.text("format").value_or("auto");
  const std::string format = toLowerAscii(written);
  const std::vector<std::string_view> known = formatNames(store);
  if (format != "auto" && !lakeFormatNamed(format) && !std::ranges::contains(known, format)) {
    throwUser(ErrorCode::NotSupported, "Format '{}' is not supported. Tarn reads {}", written,
              fmt::join(known, ", "));
  }
  return format == "auto" ? "" : format;
}

/// Columnar formats take no options.
void refuseOptions(const Properties& options, std::string_view owner) {
  [[maybe_unused]] const PropertyReader none(options, owner, kCommonKeys);
}

TablePtr openAsDetected(const FileStorePtr& store, std::string name, PinnedFiles pinned,
                        const Properties& options, std::string_view owner,
                        const Settings& settings) {
  if (const std::optional<RowReading> reading = detectRowReading(*store, pinned, options, owner)) {
    return openRowTable(*store, std::move(name), std::move(pinned), *reading, settings);
  }
  refuseOptions(options, owner);
  const FileFormat* format = store->formatOf(pinned);
  pinned.format = (format != nullptr ? *format : store->defaultFormat()).name();
  if (const FileVersion& first = pinned.files.front();
      format != nullptr || first.size == 0 || extensionOf(first.path) == pinned.format) {
    return openFileTable(store, std::move(name), std::move(pinned), settings);
  }
  const std::string foreign = pinned.files.front().path;
  try {
    // Even so the default reader has its say: an encrypted file begins otherwise.
    return openFileTable(store, std::move(name), std::move(pinned), settings);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Data && error.code() != ErrorCode::NotSupported) {
      throwData("'{}' is in no format that Tarn reads: {}", foreign,
                fmt::join(formatNames(*store), ", "));
    }
    throw;
  }
}

}  // namespace

TablePtr openDetectedFiles(const FileStorePtr& store, std::string name, std::string_view path,
                           StorageOptions storage, const Settings& settings) {
  auto found = openLakeOrFindFiles({store, storage, settings}, name, path);
  if (const auto* table = std::get_if<TablePtr>(&found)) {
    return *table;
  }
  PinnedFiles pinned{.files = std::get<std::vector<FileVersion>>(std::move(found)),
                     .storage = std::move(storage)};
  pinned.partitions = detectPartitions(pinned.files, path);
  return openAsDetected(store, std::move(name), std::move(pinned), {}, "a path", settings);
}

TablePtr openDescribedFiles(const FileStorePtr& store, std::string_view owner,
                            const std::string& path, Properties options, const Settings& settings) {
  StorageOptions storage = takeStorageOptions(options);
  const PropertyReader common = takeProperties(options, owner, kCommonKeys);
  const std::string format = formatIn(common, *store);
  const std::optional<std::string> keys = common.text("path_partition_keys");

  if (const std::optional<LakeFormat> lake = lakeFormatNamed(format)) {
    refuseOptions(options, owner);
    if (keys) {
      common.reject("path_partition_keys", "left out for a lake table");
    }
    return openLakeFolder({store, std::move(storage), settings}, path, path, *lake);
  }
  if (format.empty() && !keys && options.empty()) {
    return openDetectedFiles(store, path, path, std::move(storage), settings);
  }

  PinnedFiles pinned{.files = findFiles(*store->storage().reach(path, storage, settings), path),
                     .storage = storage};
  pinned.partitions = format.empty() && !keys
                          ? detectPartitions(pinned.files, path)
                          : namedPartitions(pinned.files, splitList(keys.value_or("")));
  if (format.empty()) {
    return openAsDetected(store, path, std::move(pinned), options, owner, settings);
  }
  if (std::ranges::contains(rowFormatNames(), format)) {
    return openRowTable(*store, path, std::move(pinned),
                        describedRowReading(format, options, owner), settings);
  }
  refuseOptions(options, owner);
  pinned.format = format;
  return openFileTable(store, path, std::move(pinned), settings);
}

}  // namespace tarn
