#include "connector/internal/definition_records.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.h"
#include "catalog/internal_catalog.h"
#include "catalog/partitioning.h"
#include "connector/filescan/declared_file.h"
#include "function/cast.h"

namespace tarn {
namespace {

struct StoredType {
  std::string_view name;
  TypeKind kind;
};

/// The names are stored. A kind's usual one comes first.
constexpr auto kStoredTypes = std::to_array<StoredType>({
    {"null", TypeKind::Null},         {"boolean", TypeKind::Boolean},
    {"tinyint", TypeKind::TinyInt},   {"smallint", TypeKind::SmallInt},
    {"int", TypeKind::Int},           {"bigint", TypeKind::BigInt},
    {"largeint", TypeKind::LargeInt}, {"float", TypeKind::Float},
    {"double", TypeKind::Double},     {"decimal", TypeKind::Decimal},
    {"date", TypeKind::Date},         {"datetime", TypeKind::DateTime},
    {"time", TypeKind::Time},         {"string", TypeKind::String},
    {"char", TypeKind::String},       {"varbinary", TypeKind::Binary},
    {"json", TypeKind::Json},         {"bitmap", TypeKind::Bitmap},
    {"hll", TypeKind::Hll},           {"array", TypeKind::Array},
    {"map", TypeKind::Map},           {"struct", TypeKind::Struct},
});
constexpr std::string_view kChar = "char";

/// Numbers the field and those below it from `nextId` on.
void addFields(const Field& field, int32_t parent, int32_t& nextId,
               std::vector<FieldRecord>& records) {
  const auto* stored = std::ranges::find(kStoredTypes, field.type.kind(), &StoredType::kind);
  check(stored != kStoredTypes.end(), "a column has a type that can be stored");
  const int32_t id = nextId++;
  records.push_back({.id = id,
                     .parent = parent,
                     .name = field.name,
                     .type = std::string(stored->name),
                     .size = field.type.precision(),
                     .scale = field.type.scale()});
  for (const Field& child : field.type.children()) {
    addFields(child, id, nextId, records);
  }
}

/// Takes a field, and those below it, off the front.
Field takeField(std::span<const FieldRecord>& records) {
  const FieldRecord& record = records.front();
  records = records.subspan(1);
  Schema children;
  while (!records.empty() && records.front().parent == record.id) {
    children.push_back(takeField(records));
  }
  const auto* stored = std::ranges::find(kStoredTypes, record.type, &StoredType::name);
  if (stored == kStoredTypes.end()) {
    throwData("The metadata store gives '{}' the unknown type {}", record.name, record.type);
  }
  switch (stored->kind) {
    case TypeKind::Decimal:
      return {record.name, Type::decimal(record.size, record.scale)};
    case TypeKind::DateTime:
      return {record.name, Type::dateTime(record.scale)};
    case TypeKind::Time:
      return {record.name, Type::time(record.scale)};
    case TypeKind::Array:
      return {record.name, Type::array(children.at(0).type)};
    case TypeKind::Map:
      return {record.name, Type::map(children.at(0).type, children.at(1).type)};
    case TypeKind::Struct:
      return {record.name, Type::structOf(std::move(children))};
    default:
      return {record.name, stored->kind};
  }
}

Value valueOf(const std::string& text, const Type& type) {
  return type.isBytes() ? Value::bytes(type, text) : castValue(Value::string(text), type);
}

std::optional<std::string> initialTextOf(const ColumnDefinition& column) {
  const Value& value = column.initialValue;
  if (value.isNull()) {
    return std::nullopt;
  }
  std::string text = column.type.isBytes() ? value.asBytes() : value.toString();
  if (valueOf(text, column.type).toString() != value.toString()) {
    throwUser(ErrorCode::InvalidDefault,
              "Column '{}' cannot be added with the default {}, whose text does not read back",
              column.name, text);
  }
  return text;
}

PartitionRecord partitionRecordOf(const Partition& partition) {
  using enum PartitionValueRecord::Kind;
  PartitionRecord record{.id = partition.id, .name = partition.name};
  for (const PartitionTuple& tuple : partition.tuples) {
    auto& values = record.tuples.emplace_back();
    for (const std::optional<Value>& value : tuple) {
      values.push_back(value && !value->isNull()
                           ? PartitionValueRecord{Text, value->toString()}
                           : PartitionValueRecord{.kind = value ? Null : MaxValue});
    }
  }
  return record;
}

Partition partitionOf(const PartitionRecord& record, const TableDefinition& table) {
  using enum PartitionValueRecord::Kind;
  const std::vector<uint32_t> columns = table.positionsOf(*table.partitionKey());
  Partition partition{.id = record.id, .name = record.name};
  for (const auto& values : record.tuples) {
    PartitionTuple& tuple = partition.tuples.emplace_back(values.size());
    for (const auto& [value, stored, column] : std::views::zip(tuple, values, columns)) {
      const Type& type = table.columns[column].type;
      if (stored.kind != MaxValue) {
        value = stored.kind == Null ? Value::null(type) : valueOf(stored.text, type);
      }
    }
  }
  return partition;
}

}  // namespace

TableRecord recordOf(const TableDefinition& definition) {
  TableRecord record{.options = definition.options};
  int32_t& lastId = record.options.lastFieldId;
  for (const ColumnDefinition& column : definition.columns) {
    const size_t first = record.fields.size();
    int32_t nextId = column.id != 0 ? column.id : lastId + 1;
    addFields({column.name, column.type}, 0, nextId, record.fields);
    lastId = std::max(lastId, nextId - 1);

    FieldRecord& field = record.fields[first];
    field.type = column.isChar ? kChar : field.type;
    field.size = column.mostBytes > 0 ? static_cast<int32_t>(column.mostBytes) : field.size;
    field.nullable = column.nullable;
    field.aggregate = column.aggregate;
    field.defaultSql = column.defaultSql;
    field.initialValue = initialTextOf(column);
    field.comment = column.comment;
  }
  for (const Partition& partition : definition.partitions) {
    record.partitions.push_back(partitionRecordOf(partition));
  }
  return record;
}

TableDefinition definitionOf(const TableRecord& record) {
  TableDefinition definition{.options = record.options};
  for (std::span<const FieldRecord> rest = record.fields; !rest.empty();) {
    const FieldRecord& field = rest.front();
    const Type type = takeField(rest).type;
    definition.columns.push_back(
        {.name = field.name,
         .type = type,
         .mostBytes = static_cast<uint32_t>(type.is(TypeKind::String) ? field.size : 0),
         .isChar = field.type == kChar,
         .nullable = field.nullable,
         .aggregate = field.aggregate,
         .defaultSql = field.defaultSql,
         .comment = field.comment,
         .id = field.id,
         .initialValue =
             field.initialValue ? valueOf(*field.initialValue, type) : Value::null(type)});
  }
  for (const PartitionRecord& partition : record.partitions) {
    definition.partitions.push_back(partitionOf(partition, definition));
  }
  settlePartitions(definition);
  return definition;
}

TableDefinition withRowIdColumn(TableDefinition definition) {
  definition.columns.push_back({.name = std::string(kRowIdColumn),
                                .type = TypeKind::BigInt,
                                .id = DeclaredLayout::kRowIdField});
  return definition;
}

std::vector<int32_t> fieldIdsOf(const TableDefinition& definition) {
  return std::ranges::to<std::vector>(
      recordOf(TableDefinition{.columns = definition.columns}).fields |
      std::views::transform(&FieldRecord::id));
}

}  // namespace tarn
