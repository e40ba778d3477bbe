// Readers match these fields by their ids, which the specification fixes.
#include "connector/iceberg/write/manifest_writer.h"

#include <type_traits>
#include <utility>

#include "connector/iceberg/stored_values.h"
#include "connector/lake/lake_table.h"

namespace tarn::iceberg {
namespace {

/// With the fields of a partition, and the maps of metrics.
constexpr std::string_view kEntrySchema = R"({{"type": "record", "name": "manifest_entry",
"fields": [
  {{"field-id": 0, "name": "status", "type": "int"}},
  {{"field-id": 1, "name": "snapshot_id", "type": ["null", "long"]}},
  {{"field-id": 3, "name": "sequence_number", "type": ["null", "long"]}},
  {{"field-id": 4, "name": "file_sequence_number", "type": ["null", "long"]}},
  {{"field-id": 2, "name": "data_file", "type": {{"type": "record", "name": "r2", "fields": [
    {{"field-id": 134, "name": "content", "type": "int"}},
    {{"field-id": 100, "name": "file_path", "type": "string"}},
    {{"field-id": 101, "name": "file_format", "type": "string"}},
    {{"field-id": 102, "name": "partition",
     "type": {{"type": "record", "name": "r102", "fields": [{}]}}}},
    {{"field-id": 103, "name": "record_count", "type": "long"}},
    {{"field-id": 104, "name": "file_size_in_bytes", "type": "long"}},
    {},
    {{"field-id": 132, "name": "split_offsets",
     "type": ["null", {{"type": "array", "element-id": 133, "items": "long"}}]}},
    {{"field-id": 135, "name": "equality_ids",
     "type": ["null", {{"type": "array", "element-id": 136, "items": "int"}}]}},
    {{"field-id": 140, "name": "sort_order_id", "type": ["null", "int"]}},
    {{"field-id": 143, "name": "referenced_data_file", "type": ["null", "string"]}}]}}}}]}})";

constexpr std::string_view kListSchema = R"({"type": "record", "name": "manifest_file",
"fields": [
  {"field-id": 500, "name": "manifest_path", "type": "string"},
  {"field-id": 501, "name": "manifest_length", "type": "long"},
  {"field-id": 502, "name": "partition_spec_id", "type": "int"},
  {"field-id": 517, "name": "content", "type": "int"},
  {"field-id": 515, "name": "sequence_number", "type": "long"},
  {"field-id": 516, "name": "min_sequence_number", "type": "long"},
  {"field-id": 503, "name": "added_snapshot_id", "type": "long"},
  {"field-id": 504, "name": "added_files_count", "type": "int"},
  {"field-id": 505, "name": "existing_files_count", "type": "int"},
  {"field-id": 506, "name": "deleted_files_count", "type": "int"},
  {"field-id": 512, "name": "added_rows_count", "type": "long"},
  {"field-id": 513, "name": "existing_rows_count", "type": "long"},
  {"field-id": 514, "name": "deleted_rows_count", "type": "long"},
  {"field-id": 507, "name": "partitions", "type": ["null", {"type": "array", "element-id": 508,
   "items": {"type": "record", "name": "r508", "fields": [
    {"field-id": 509, "name": "contains_null", "type": "boolean"},
    {"field-id": 518, "name": "contains_nan", "type": ["null", "boolean"]},
    {"field-id": 510, "name": "lower_bound", "type": ["null", "bytes"]},
    {"field-id": 511, "name": "upper_bound", "type": ["null", "bytes"]}]}}]}]})";

/// As the counts are listed.
constexpr std::array kListedStatuses = {Status::Added, Status::Existing, Status::Deleted};

/// The id of a map's values follows that of its keys.
template <typename T>
struct MetricsMap {
  std::string_view name;
  int id;
  int keyId;
  std::map<int32_t, T> ColumnMetrics::* member;
};

constexpr auto kCounts = std::to_array<MetricsMap<int64_t>>({
    {"column_sizes", 108, 117, &ColumnMetrics::sizes},
    {"value_counts", 109, 119, &ColumnMetrics::valueCounts},
    {"null_value_counts", 110, 121, &ColumnMetrics::nullCounts},
    {"nan_value_counts", 137, 138, &ColumnMetrics::nanCounts},
});
constexpr auto kBounds = std::to_array<MetricsMap<std::string>>({
    {"lower_bounds", 125, 126, &ColumnMetrics::lowerBounds},
    {"upper_bounds", 128, 129, &ColumnMetrics::upperBounds},
});

template <typename T>
std::string mapSchema(const MetricsMap<T>& map) {
  return fmt::format(
      R"({{"field-id": {1}, "name": "{0}", "type": ["null", {{"type": "array", )"
      R"("logicalType": "map", "items": {{"type": "record", "name": "k{2}_v{3}", "fields": [)"
      R"({{"field-id": {2}, "name": "key", "type": "int"}}, )"
      R"({{"field-id": {3}, "name": "value", "type": "{4}"}}]}}}}]}})",
      map.name, map.id, map.keyId, map.keyId + 1, std::is_integral_v<T> ? "long" : "bytes");
}

/// The fewest that hold any number of its digits, with a sign.
size_t decimalBytes(const Type& type) {
  return encodeBound(Value::integer(type, kPowersOfTen[type.precision()] - 1)).size();
}

std::string avroTypeOf(const LakeField& field) {
  switch (const Type& type = field.type; type.kind()) {
    case TypeKind::Boolean:
      return R"("boolean")";
    case TypeKind::Int:
      return R"("int")";
    case TypeKind::BigInt:
      return R"("long")";
    case TypeKind::String:
      return R"("string")";
    case TypeKind::Binary:
      return R"("bytes")";
    case TypeKind::Date:
      return R"({"type": "int", "logicalType": "date"})";
    case TypeKind::DateTime:
      return fmt::format(
          R"({{"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": {}}})",
          field.isInstant);
    default:
      check(type.is(TypeKind::Decimal), "a partition's type is one that is written");
      return fmt::format(R"({{"type": "fixed", "name": "d{}", "size": {}, )"
                         R"("logicalType": "decimal", "precision": {}, "scale": {}}})",
                         field.id, decimalBytes(type), type.precision(), type.scale());
  }
}

/// Avro has few letters for a name, and a reader does not go by it.
std::string avroNameOf(const LakeField& field) {
  const bool isPlain = !field.name.empty() &&
                       std::isalpha(static_cast<unsigned char>(field.name.front())) != 0 &&
                       std::ranges::all_of(field.name, [](unsigned char letter) {
                         return std::isalnum(letter) != 0 || letter == '_';
                       });
  return isPlain ? field.name : fmt::format("_{}", field.id);
}

std::string entrySchema(std::span<const LakeField> partition) {
  const auto describe = [](const LakeField& field) {
    return fmt::format(R"({{"field-id": {}, "name": "{}", "type": ["null", {}]}})", field.id,
                       avroNameOf(field), avroTypeOf(field));
  };
  std::vector<std::string> maps(std::from_range,
                                kCounts | std::views::transform(mapSchema<int64_t>));
  maps.append_range(kBounds | std::views::transform(mapSchema<std::string>));
  return fmt::format(kEntrySchema, fmt::join(partition | std::views::transform(describe), ", "),
                     fmt::join(maps, ",\n"));
}

void writeDatum(avro::DatumWriter& row, int64_t number) {
  row.writeLong(number);
}

void writeDatum(avro::DatumWriter& row, const std::string& bytes) {
  row.writeBytes(bytes);
}

void writeTruth(avro::DatumWriter& row, bool truth) {
  row.writeFixed(std::string(1, truth ? 1 : 0));
}

template <typename T>
void writeDatum(avro::DatumWriter& row, const std::pair<const int32_t, T>& entry) {
  writeDatum(row, entry.first);
  writeDatum(row, entry.second);
}

/// Writes the branch of an optional field, and returns `isPresent`.
bool writePresence(avro::DatumWriter& row, bool isPresent) {
  row.writeLong(isPresent ? 1 : 0);
  return isPresent;
}

template <typename T>
void writeDatum(avro::DatumWriter& row, const std::optional<T>& value) {
  if (writePresence(row, value.has_value())) {
    writeDatum(row, *value);
  }
}

void writeUnlessEmpty(avro::DatumWriter& row, const auto& items) {
  if (writePresence(row, !items.empty())) {
    row.writeItems(items, [&](const auto& item) { writeDatum(row, item); });
  }
}

void writePartitionValue(avro::DatumWriter& row, const Value& value, const Type& type) {
  if (!writePresence(row, !value.isNull())) {
    return;
  }
  if (type.isBytes()) {
    row.writeBytes(value.asBytes());
  } else if (type.is(TypeKind::Boolean)) {
    writeTruth(row, value.asInteger() != 0);
  } else if (type.is(TypeKind::Decimal)) {
    const std::string digits = encodeBound(value);
    if (digits.size() > decimalBytes(type)) {
      throwUser(ErrorCode::OutOfRange, "The partition {} does not fit a {}", value.toString(),
                type.toString());
    }
    row.writeFixed(std::string(decimalBytes(type) - digits.size(), value.asInteger() < 0 ? -1 : 0));
    row.writeFixed(digits);
  } else {
    row.writeLong(static_cast<int64_t>(value.asInteger()));
  }
}

std::vector<int64_t> integersIn(const Record& list) {
  return {std::from_range, list.items() | std::views::transform(&Record::integer)};
}

std::optional<std::string> bytesIn(const Record& item) {
  return item ? std::optional(std::string(item.text())) : std::nullopt;
}

}  // namespace

ListedFile ListedFile::of(const Entry& entry, std::span<const LakeField> partition) {
  const Record& file = entry.file;
  if (file["key_metadata"]) {
    refuseFeature("encryption");
  }
  ListedFile listed{.content = entry.content,
                    .path = std::string(entry.path()),
                    .format = std::string(file["file_format"].text()),
                    .partition = partitionValues(entry.partition, partition),
                    .rows = file["record_count"].integer(),
                    .bytes = file["file_size_in_bytes"].integer(),
                    .splitOffsets = integersIn(file["split_offsets"]),
                    .equalityIds = integersIn(file["equality_ids"]),
                    .dataFile = bytesIn(file["referenced_data_file"])};
  if (const Record order = file["sort_order_id"]) {
    listed.sortOrderId = order.integer();
  }
  for (const auto& map : kCounts) {
    for (const auto& [id, count] : file[map.name].pairs()) {
      (listed.metrics.*map.member).emplace(id, count.integer());
    }
  }
  for (const auto& map : kBounds) {
    for (const auto& [id, bound] : file[map.name].pairs()) {
      (listed.metrics.*map.member).emplace(id, bound.text());
    }
  }
  return listed;
}

std::optional<ListedManifest> ListedManifest::of(const Manifest& manifest) {
  const Record& row = manifest.row;
  ListedManifest listed{.path = manifest.path,
                        .bytes = manifest.size.value_or(0),
                        .specId = manifest.specId.value_or(0),
                        .holdsDeletes = manifest.holdsDeletes,
                        .snapshotId = manifest.snapshotId,
                        .sequence = manifest.sequence,
                        .leastSequence = row["min_sequence_number"].integerOr(0)};
  // These are by Status.
  listed.files = {
      row["existing_files_count"].integerOr(row["existing_data_files_count"].integerOr(-1)),
      row["added_files_count"].integerOr(row["added_data_files_count"].integerOr(-1)),
      row["deleted_files_count"].integerOr(row["deleted_data_files_count"].integerOr(-1))};
  listed.rows = {row["existing_rows_count"].integerOr(-1), row["added_rows_count"].integerOr(-1),
                 row["deleted_rows_count"].integerOr(-1)};
  if (std::ranges::min(listed.files) < 0 || std::ranges::min(listed.rows) < 0) {
    return std::nullopt;
  }
  if (row["key_metadata"]) {
    refuseFeature("encryption");
  }
  for (const Record& summary : manifest.summaries) {
    const Record nan = summary["contains_nan"];
    listed.partitions.push_back({.hasNull = summary["contains_null"].integerOr(1) != 0,
                                 .hasNan = nan ? std::optional(nan.integer() != 0) : std::nullopt,
                                 .lower = bytesIn(summary["lower_bound"]),
                                 .upper = bytesIn(summary["upper_bound"])});
  }
  return listed;
}

ManifestWriter::ManifestWriter(OutputFile& file, ManifestShape shape)
    : shape_(std::move(shape)),
      container_(file, entrySchema(shape_.partition),
                 {{"format-version", "2"},
                  {"content", shape_.holdsDeletes ? "deletes" : "data"},
                  {"schema", shape_.schema},
                  {"schema-id", std::to_string(shape_.schemaId)},
                  {"partition-spec", shape_.spec},
                  {"partition-spec-id", std::to_string(shape_.specId)}}),
      listed_{.specId = shape_.specId,
              .holdsDeletes = shape_.holdsDeletes,
              .partitions = std::vector(shape_.partition.size(), FieldSummary{.hasNan = false})},
      ranges_(shape_.partition.size()) {}

void ManifestWriter::add(const ListedFile& file, const Provenance& provenance) {
  avro::DatumWriter row;
  writeDatum(row, std::to_underlying(provenance.status));
  writeDatum(row, std::optional(provenance.snapshotId));
  writeDatum(row, provenance.sequence);
  writeDatum(row, provenance.fileSequence);
  writeDatum(row, std::to_underlying(file.content));
  writeDatum(row, file.path);
  writeDatum(row, file.format);
  for (size_t field = 0; field < shape_.partition.size(); ++field) {
    const Value& value = file.partition[field];
    writePartitionValue(row, value, shape_.partition[field].type);
    if (auto& range = ranges_[field]; value.isNull()) {
      listed_.partitions[field].hasNull = true;
    } else {
      range = range ? std::pair(std::min(range->first, value), std::max(range->second, value))
                    : std::pair(value, value);
    }
  }
  writeDatum(row, file.rows);
  writeDatum(row, file.bytes);
  for (const auto& map : kCounts) {
    writeUnlessEmpty(row, file.metrics.*map.member);
  }
  for (const auto& map : kBounds) {
    writeUnlessEmpty(row, file.metrics.*map.member);
  }
  writeUnlessEmpty(row, file.splitOffsets);
  writeUnlessEmpty(row, file.equalityIds);
  writeDatum(row, file.sortOrderId);
  writeDatum(row, file.dataFile);
  container_.append(row);

  listed_.files[std::to_underlying(provenance.status)] += 1;
  listed_.rows[std::to_underlying(provenance.status)] += file.rows;
  if (provenance.status != Status::Deleted && provenance.sequence) {
    listed_.leastSequence =
        std::min(listed_.leastSequence.value_or(INT64_MAX), *provenance.sequence);
  }
}

ListedManifest ManifestWriter::finish() {
  container_.finish();
  for (auto [summary, range] : std::views::zip(listed_.partitions, ranges_)) {
    if (range) {
      summary.lower = encodeBound(range->first);
      summary.upper = encodeBound(range->second);
    }
  }
  return std::move(listed_);
}

void writeManifestList(OutputFile& file, int64_t snapshotId, int64_t sequence,
                       std::span<const ListedManifest> manifests) {
  avro::ContainerWriter container(file, kListSchema,
                                  {{"format-version", "2"},
                                   {"snapshot-id", std::to_string(snapshotId)},
                                   {"sequence-number", std::to_string(sequence)}});
  for (const ListedManifest& manifest : manifests) {
    avro::DatumWriter row;
    writeDatum(row, manifest.path);
    for (const int64_t number : {manifest.bytes, manifest.specId, int64_t{manifest.holdsDeletes},
                                 manifest.sequence.value_or(sequence),
                                 manifest.leastSequence.value_or(sequence), manifest.snapshotId}) {
      writeDatum(row, number);
    }
    for (const auto& counts : {manifest.files, manifest.rows}) {
      for (const Status status : kListedStatuses) {
        writeDatum(row, counts[std::to_underlying(status)]);
      }
    }
    if (writePresence(row, !manifest.partitions.empty())) {
      row.writeItems(manifest.partitions, [&](const FieldSummary& summary) {
        writeTruth(row, summary.hasNull);
        if (writePresence(row, summary.hasNan.has_value())) {
          writeTruth(row, *summary.hasNan);
        }
        writeDatum(row, summary.lower);
        writeDatum(row, summary.upper);
      });
    }
    container.append(row);
  }
  container.finish();
}

}  // namespace tarn::iceberg
