#include "connector/hive/hive_source.h"

#include <utility>

#include "base/names.h"
#include "connector/metadata_cache.h"
#include "connector/property_reader.h"

namespace tarn::hive {
namespace {

/// These two are Doris's.
constexpr int64_t kUsualTimeoutSeconds = 10;
constexpr int64_t kUsualEventBatch = 500;

/// They tune caches that Tarn does not have, or say what it finds out for itself.
bool isIgnored(const std::pair<const std::string, std::string>& property) {
  const std::string key = toLowerAscii(property.first);
  return key == "hive.version" || key == "get_schema_from_table" || key == "use_meta_cache" ||
         key.starts_with("meta.cache.") || key.ends_with(".cache.ttl-second");
}

}  // namespace

SourceOptions SourceOptions::of(Properties properties, const FileSystem& local) {
  SourceOptions options{.storage = takeStorageOptions(properties)};
  MetastoreLogin login = MetastoreLogin::takeFrom(properties, options.storage.hadoop, local);
  std::erase_if(properties, isIgnored);
  takeDefaults(properties, {{"hive.metastore.type", "hms"}, {"lower_case_meta_names", "false"}});
  const PropertyReader reader(
      properties, "a Hive metastore's catalog",
      {"type", "hive.metastore.uris", "hive.metastore.client.socket.timeout", "warehouse",
       std::string(kRefreshInterval), "hive.enable_hms_events_incremental_sync",
       "hive.hms_events_batch_size_per_rpc", "hive.recursive_directories",
       "hive.ignore_absent_partitions"});
  auto addresses = MetastoreOptions::parseAddresses(reader.requiredText("hive.metastore.uris"));
  if (!addresses) {
    throwUser(ErrorCode::WrongArguments,
              "Property 'hive.metastore.uris' must be as in thrift://host:9083, or a list of such");
  }
  options.metastore = {.addresses = *std::move(addresses),
                       .timeout = std::chrono::seconds(reader.countOr(
                           "hive.metastore.client.socket.timeout", kUsualTimeoutSeconds, 1)),
                       .login = std::move(login)};
  options.renewal.interval = readRefreshInterval(reader);
  if (reader.truth("hive.enable_hms_events_incremental_sync").value_or(false)) {
    options.renewal.eventBatch = static_cast<int32_t>(
        reader.countOr("hive.hms_events_batch_size_per_rpc", kUsualEventBatch, 1));
  }
  options.warehouse = reader.text("warehouse").value_or("");
  options.readsSubfolders = reader.truth("hive.recursive_directories").value_or(true);
  options.ignoresAbsentFolders = reader.truth("hive.ignore_absent_partitions");
  return options;
}

Source::Source(FileStorePtr files, std::string catalog, SourceOptions settings)
    : store(std::move(files)),
      name(std::move(catalog)),
      options(std::move(settings)),
      metastore(options.metastore),
      partitions(metastore, store->cache(), options.renewal) {}

}  // namespace tarn::hive
