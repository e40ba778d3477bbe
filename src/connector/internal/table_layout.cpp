#include "connector/internal/table_layout.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.h"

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

void addFields(const Field& field, int32_t parent, std::vector<FieldRecord>& records) {
  const auto* stored = std::ranges::find(kStoredTypes, field.type.kind(), &StoredType::kind);
  check(stored != kStoredTypes.end(), "a column has a type that can be stored");
  const auto id = static_cast<int32_t>(records.size() + 1);
  records.push_back({.id = id,
                     .parent = parent,
                     .name = field.name,
                     .type = std::string(stored->name),
                     .size = field.type.precision(),
                     .scale = field.type.scale()});
  for (const Field& child : field.type.children()) {
    addFields(child, id, records);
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

}  // namespace

TableRecord recordOf(const TableDefinition& definition) {
  TableRecord record{.options = definition.options};
  for (const ColumnDefinition& column : definition.columns) {
    const size_t first = record.fields.size();
    addFields({column.name, column.type}, 0, record.fields);
    FieldRecord& field = record.fields[first];
    field.type = column.isChar ? kChar : field.type;
    field.size = column.mostBytes > 0 ? static_cast<int32_t>(column.mostBytes) : field.size;
    field.nullable = column.nullable;
    field.defaultSql = column.defaultSql;
    field.comment = column.comment;
  }
  return record;
}

TableLayout layoutOf(const TableRecord& record) {
  TableLayout layout{.definition = {.options = record.options}};
  layout.fieldIds.append_range(record.fields | std::views::transform(&FieldRecord::id));
  for (std::span<const FieldRecord> rest = record.fields; !rest.empty();) {
    const FieldRecord& field = rest.front();
    const Type type = takeField(rest).type;
    layout.columnIds.push_back(field.id);
    layout.definition.columns.push_back(
        {.name = field.name,
         .type = type,
         .mostBytes = static_cast<uint32_t>(type.is(TypeKind::String) ? field.size : 0),
         .isChar = field.type == kChar,
         .nullable = field.nullable,
         .defaultSql = field.defaultSql,
         .comment = field.comment});
  }
  return layout;
}

}  // namespace tarn
