#include "connector/iceberg/write/new_metadata.h"

#include <set>
#include <utility>

#include "base/names.h"
#include "base/random_name.h"
#include "connector/iceberg/write/written_spec.h"
#include "connector/lake/json_tree.h"
#include "connector/lake/lake_fields.h"
#include "connector/lakewrite/partitioned_files.h"
#include "connector/lakewrite/small_files.h"

namespace tarn::iceberg {
namespace {

constexpr int64_t kUsualPreviousVersions = 100;

JsonTree typeJson(const Type& type, int32_t& nextId);

JsonTree fieldJson(const std::string& name, const Type& type, int32_t& nextId) {
  JsonTree field = {{"id", nextId++}, {"name", name}, {"required", false}};
  field["type"] = typeJson(type, nextId);
  return field;
}

JsonTree typeJson(const Type& type, int32_t& nextId) {
  if (!type.isNested()) {
    const std::optional<std::string> name = primitiveTypeOf(type);
    if (!name) {
      throwUser(ErrorCode::NotSupported, "Iceberg has no type for {}", type.toString());
    }
    return *name;
  }
  JsonTree parts = JsonTree::array();
  for (const Field& child : type.children()) {
    parts.push_back(fieldJson(child.name, child.type, nextId));
  }
  if (type.is(TypeKind::Array)) {
    return {{"type", "list"},
            {"element-id", parts[0]["id"]},
            {"element", parts[0]["type"]},
            {"element-required", false}};
  }
  if (type.is(TypeKind::Map)) {
    return {{"type", "map"},
            {"key-id", parts[0]["id"]},
            {"key", parts[0]["type"]},
            {"value-id", parts[1]["id"]},
            {"value", parts[1]["type"]},
            {"value-required", false}};
  }
  return {{"type", "struct"}, {"fields", parts}};
}

int32_t countFields(const Type& type) {
  int32_t count = 1;
  for (const Field& child : type.children()) {
    count += countFields(child.type);
  }
  return count;
}

JsonTree partitionJson(const PartitionTerm& term, const ColumnDefinition& column, int32_t id) {
  std::string name = term.function.empty() ? "identity" : term.function;
  // Spark has the plurals.
  name.resize(name.size() - (name.ends_with('s') ? 1 : 0));
  const Transform transform = transformNamed(name);
  const bool takesNumber = transform == Transform::Bucket || transform == Transform::Truncate;
  if (!canTransform(transform, column.type) || takesNumber != term.parameter.has_value() ||
      term.parameter == 0 || term.parameter > INT32_MAX) {
    throwUser(ErrorCode::WrongArguments,
              "Cannot partition by {} of '{}', which is {}. There are year(c), month(c), day(c) "
              "and hour(c) for times, bucket(n, c), truncate(n, c), and a column that is not "
              "floating-point or nested",
              name, column.name, column.type.toString());
  }
  const std::string suffix = transform == Transform::Truncate ? "trunc" : name;
  return {{"name", term.function.empty() ? column.name : fmt::format("{}_{}", column.name, suffix)},
          {"transform", takesNumber ? fmt::format("{}[{}]", name, *term.parameter) : name},
          {"source-id", column.id},
          {"field-id", id}};
}

/// Iceberg refuses a second field of one name, or a second period of one column.
JsonTree specJson(std::span<const PartitionTerm> terms, std::span<const ColumnDefinition> columns) {
  JsonTree fields = JsonTree::array();
  std::set<std::string> taken;
  for (int32_t id = kNoPartitionField; const PartitionTerm& term : terms) {
    const JsonTree& field = fields.emplace_back(partitionJson(term, columns[term.column], ++id));
    const std::string name = field["name"];
    const bool isPeriod = !term.function.empty() && !term.parameter;
    if (!taken.insert(isPeriod ? fmt::format("period of {}", term.column) : name).second ||
        (!term.function.empty() && std::ranges::contains(columns, name, &ColumnDefinition::name))) {
      throwUser(ErrorCode::WrongArguments, "The partition field '{}' repeats a column or another",
                name);
    }
  }
  return {{"spec-id", 0}, {"fields", fields}};
}

/// Some have other names in Doris.
Properties propertiesOf(const NewTable& table) {
  Properties properties = {{std::string(kCodecProperty), "zstd"}};
  for (const auto& [key, value] : table.properties) {
    const bool isFormat = key == "write-format" || key == "write.format.default";
    if ((isFormat && !equalsIgnoreCase(value, "parquet")) ||
        (key == "format-version" && value != "2")) {
      throwUser(
          ErrorCode::NotSupported,
          "'{}' = '{}' is not supported. Tarn writes Parquet, in version 2 of Iceberg's format",
          key, value);
    }
    if (!isFormat && key != "format-version" && key != "location") {
      properties[key == "compression-codec" ? std::string(kCodecProperty) : key] = value;
    }
  }
  if (!table.comment.empty()) {
    properties["comment"] = table.comment;
  }
  return properties;
}

}  // namespace

std::optional<std::string> primitiveTypeOf(const Type& type) {
  switch (type.kind()) {
    case TypeKind::Boolean:
      return "boolean";
    case TypeKind::TinyInt:
    case TypeKind::SmallInt:
    case TypeKind::Int:
      return "int";
    case TypeKind::BigInt:
      return "long";
    case TypeKind::Float:
      return "float";
    case TypeKind::Double:
      return "double";
    case TypeKind::Decimal:
      return fmt::format("decimal({}, {})", type.precision(), type.scale());
    case TypeKind::Date:
      return "date";
    case TypeKind::DateTime:
      return "timestamp";
    case TypeKind::String:
    case TypeKind::Json:
      return "string";
    case TypeKind::Binary:
      return "binary";
    default:
      return std::nullopt;
  }
}

std::string schemaJson(std::span<const ColumnDefinition> columns, int64_t schemaId) {
  JsonTree fields = JsonTree::array();
  for (const ColumnDefinition& column : columns) {
    int32_t nextId = column.id;
    JsonTree& field = fields.emplace_back(fieldJson(column.name, column.type, nextId));
    field["required"] = !column.nullable;
    if (!column.comment.empty()) {
      field["doc"] = column.comment;
    }
  }
  return jsonText({{"type", "struct"}, {"schema-id", schemaId}, {"fields", fields}});
}

std::string codecNamed(std::string_view name) {
  return name.empty()                             ? "zstd"
         : equalsIgnoreCase(name, "uncompressed") ? "plain"
                                                  : toLowerAscii(name);
}

TableDraft TableDraft::of(const NewTable& table, const FileStore& store) {
  if (!table.engine.empty() && table.engine != "iceberg") {
    throwUser(ErrorCode::WrongArguments, "This catalog's tables have ENGINE = iceberg");
  }
  TableDraft draft{
      .properties = propertiesOf(table),
      .lastPartitionId = kNoPartitionField + static_cast<int32_t>(table.partitioning.size())};
  std::vector<ColumnDefinition> columns = table.columns;
  for (ColumnDefinition& column : columns) {
    column.id = draft.lastColumnId + 1;
    draft.lastColumnId += countFields(column.type);
  }
  draft.schema = schemaJson(columns, 0);
  draft.spec = jsonText(specJson(table.partitioning, columns));
  if (const auto location = table.properties.find("location"); location != table.properties.end()) {
    draft.location = requireAbsolute(location->second);
  }
  const FileShape shape{
      .options = {.schema = TableDefinition{.columns = columns}.schema(),
                  .compression = codecNamed(draft.properties.find(kCodecProperty)->second)}};
  shape.requireWritable(store.format("parquet"), store.memory());
  return draft;
}

std::string TableDraft::metadata(std::string_view folder) const {
  const JsonTree unsorted = {{"order-id", 0}, {"fields", JsonTree::array()}};
  return jsonText({{"format-version", 2},
                   {"table-uuid", randomUuid()},
                   {"location", folder},
                   {"last-sequence-number", 0},
                   {"last-updated-ms", nowInMillis()},
                   {"last-column-id", lastColumnId},
                   {"current-schema-id", 0},
                   {"schemas", JsonTree::array({parseTree(schema)})},
                   {"default-spec-id", 0},
                   {"partition-specs", JsonTree::array({parseTree(spec)})},
                   {"last-partition-id", lastPartitionId},
                   {"default-sort-order-id", 0},
                   {"sort-orders", JsonTree::array({unsorted})},
                   {"properties", properties}});
}

void requireSoundHistory(const Metadata& table) {
  const Json& document = table.document();
  document["metadata-log"].items();
  document["snapshot-log"].items();
  document["refs"]["main"].entries();
  if (document["last-sequence-number"].integer() == INT64_MAX) {
    throwData("it has no sequence numbers left");
  }
}

std::string withSnapshot(const Metadata& base, std::string_view snapshot) {
  JsonTree table = parseTree(base.document().dump());
  const JsonTree added = parseTree(snapshot);
  JsonTree& log = table["metadata-log"];
  log.push_back(JsonTree::object({{"timestamp-ms", base.document()["last-updated-ms"].integer()},
                                  {"metadata-file", base.path()}}));
  const int64_t kept =
      std::max<int64_t>(1, wholeNumber(base.property("write.metadata.previous-versions-max"))
                               .value_or(kUsualPreviousVersions));
  log.erase(log.begin(), log.end() - std::min<int64_t>(kept, std::ssize(log)));

  table["snapshots"].push_back(added);
  table["snapshot-log"].push_back(JsonTree::object(
      {{"timestamp-ms", added["timestamp-ms"]}, {"snapshot-id", added["snapshot-id"]}}));
  table["current-snapshot-id"] = added["snapshot-id"];
  table["refs"]["main"]["snapshot-id"] = added["snapshot-id"];
  table["refs"]["main"]["type"] = "branch";
  table["last-sequence-number"] = added["sequence-number"];
  table["last-updated-ms"] = added["timestamp-ms"];
  return jsonText(table);
}

int64_t nowInMillis() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace tarn::iceberg
