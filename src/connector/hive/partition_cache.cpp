#include "connector/hive/partition_cache.h"

#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "base/random_name.h"
#include "connector/filescan/digest.h"
#include "connector/filescan/path_partitions.h"
#include "format/hive/scalar_cells.h"
#include "io/http_client.h"

namespace tarn::hive {
namespace {

/// To read more events takes longer than to load all that is needed again.
constexpr int64_t kMostEventsBehind = 50'000;
/// Roughly, for the names of its classes and its parameters.
constexpr size_t kPartitionBytes = 2048;

/// As in Hive, a value that is not of its column's type is NULL.
PartitionList parseNames(std::vector<std::string> names, std::span<const LakeField> keys) {
  std::vector<std::vector<std::string>> texts(keys.size());
  for (const std::string& name : names) {
    std::vector<std::string> values = valuesIn(name);
    if (values.size() != keys.size()) {
      throwData("its partition '{}' does not have {} values", name, keys.size());
    }
    for (size_t key = 0; key < keys.size(); ++key) {
      texts[key].push_back(std::move(values[key]));
    }
  }
  PartitionList list{.names = std::move(names)};
  for (const auto& [key, own] : std::views::zip(keys, texts)) {
    if (key.type.isNested() || key.type.is(TypeKind::Unsupported)) {
      throwUser(ErrorCode::NotSupported, "the type of its partition column '{}' is not supported",
                key.name);
    }
    const auto cellOf = [](const std::string& text) {
      return text == kNullPartition ? text::Cell() : text;
    };
    const ColumnPtr values =
        readScalars(std::ranges::to<std::vector>(own | std::views::transform(cellOf)), key.type);
    list.values.push_back(key.isPadded ? withoutPadding(*values) : values);
  }
  return list;
}

}  // namespace

size_t PartitionList::retainedBytes() const {
  size_t bytes = Batch{.columns = values}.retainedBytes();
  for (const std::string& name : names) {
    bytes += sizeof(std::string) + name.size();
  }
  return bytes;
}

std::vector<std::string> valuesIn(std::string_view name) {
  std::vector<std::string> values;
  for (const auto step : name | std::views::split('/')) {
    const std::string_view pair(step);
    values.push_back(unescapePercents(pair.substr(pair.find('=') + 1)));
  }
  return values;
}

std::string partitionName(const api::Table& table, std::span<const std::string> values) {
  std::vector<std::string> steps;
  for (const auto& [key, value] : std::views::zip(table.partitionKeys, values)) {
    steps.push_back(fmt::format("{}={}", escapeForPath(toLowerAscii(key.name)),
                                escapeForPath(value.empty() ? kNullPartition : value)));
  }
  return fmt::to_string(fmt::join(steps, "/"));
}

PartitionCache::PartitionCache(const Metastore& metastore, ValueCache& cache,
                               RenewalOptions options)
    : metastore_(metastore), cache_(cache), options_(options), identity_(randomName()) {}

std::atomic<uint64_t>& PartitionCache::counterOf(std::string_view database,
                                                 std::string_view table) {
  return counters_[std::hash<std::string>()(toLowerAscii(fmt::format("{}.{}", database, table))) %
                   kCounters];
}

void PartitionCache::forget(std::string_view database, std::string_view table) {
  ++counterOf(database, table);
}

/// Any number of events on one table come to one load of its partitions, when it is next read. Two
/// statements may apply the same events, which does no harm.
void PartitionCache::followEvents() {
  const int64_t newest = metastore_.lastEventId();
  int64_t last = lastEvent_;
  bool hasGap = last < 0 || newest < last || newest - last > kMostEventsBehind;
  while (!hasGap && last < newest) {
    std::vector<api::Event> events;
    try {
      events = metastore_.eventsAfter(last, options_.eventBatch);
    } catch (const Error& error) {
      // Newer metastores throw for events that they have cleaned up.
      if (error.code() == ErrorCode::Cancelled) {
        throw;
      }
    }
    hasGap = events.empty();
    for (const api::Event& event : events) {
      hasGap |= event.id != ++last;
      if (!event.database.empty()) {
        forget(event.database, event.table);
      }
    }
  }
  if (hasGap) {
    forget("", "");
  }
  lastEvent_ = hasGap ? newest : last;
}

std::string PartitionCache::currentKey(const api::Table& table) {
  if (options_.eventBatch > 0) {
    followEvents();
  }
  const auto age = std::chrono::steady_clock::now() - start_;
  // A table that has been altered, or dropped and made again, has other partitions.
  std::string key = fmt::format(
      "{} {} {} {} {} {:?} {:?} {} {} {} {}", identity_,
      options_.interval.count() > 0 ? std::to_string(age / options_.interval) : randomName(),
      counterOf("", "").load(), counterOf(table.database, "").load(),
      counterOf(table.database, table.name).load(), table.database, table.name, table.id,
      table.createdAt, table.layout.location,
      parameterOf(table.parameters, "transient_lastDdlTime"));
  for (const api::Column& column : table.partitionKeys) {
    key += fmt::format(" {} {}", column.name, column.type);
  }
  return "hive " + digestOf(key);
}

std::shared_ptr<const PartitionList> PartitionCache::list(const std::string& key,
                                                          const api::Table& table,
                                                          std::span<const LakeField> keys) {
  return cache_.findOrMake<PartitionList>(
      key, [&] { return parseNames(metastore_.partitionNames(table), keys); });
}

std::vector<PartitionPtr> PartitionCache::find(const std::string& key, const api::Table& table,
                                               std::span<const std::string> names) {
  std::vector<PartitionPtr> found;
  std::vector<std::string> missing;
  // By the name that Tarn would give it, as metastores differ in which bytes they escape.
  std::unordered_map<std::string, size_t> positions;
  for (const std::string& name : names) {
    if (!found.emplace_back(cache_.find<api::Partition>(key + name))) {
      missing.push_back(name);
      positions.emplace(partitionName(table, valuesIn(name)), found.size() - 1);
    }
  }
  for (api::Partition& partition : metastore_.partitions(table, missing)) {
    const auto position = positions.find(partitionName(table, partition.values));
    if (position == positions.end()) {
      throwData("its partition {} has values that its name does not", partition.values);
    }
    partition.layout.columns = std::vector<api::Column>();
    found[position->second] = std::make_shared<const api::Partition>(std::move(partition));
    cache_.insert(key + names[position->second], found[position->second], kPartitionBytes);
  }
  return found;
}

}  // namespace tarn::hive
