#include "connector/es/merged_layout.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "connector/es/date_format.h"

namespace tarn::es {
namespace {

/// What the indexes so far say of one column.
struct MergedColumn {
  /// The first to have it.
  std::string index;
  /// Its own field, in the type that all share.
  FieldMapping field;
  bool isArray = false;
};

int scaleOf(const FieldMapping& date) {
  return date.type.is(TypeKind::BigInt) ? kMillisScale : date.type.scale();
}

std::optional<Type> commonType(const FieldMapping& left, const FieldMapping& right) {
  if (left.type == right.type) {
    return left.type;
  }
  if (left.date && right.date) {
    return Type::dateTime(std::max(scaleOf(left), scaleOf(right)));
  }
  if (left.type.isInteger() && right.type.isInteger()) {
    return Type(std::max(left.type.kind(), right.type.kind()));
  }
  if (left.type.isNumeric() && right.type.isNumeric()) {
    return Type(TypeKind::Double);
  }
  return std::nullopt;
}

void widen(MergedColumn& column, const std::string& index, const FieldMapping& field) {
  Type& type = column.field.type;
  if (const std::optional<Type> common = commonType(column.field, field)) {
    type = *common;
    if (!field.date) {
      column.field.date.reset();
    }
  } else if (!type.is(TypeKind::Unsupported)) {
    type = Type::unsupported(fmt::format("{} in index {}, but {} in {}", type.toString(),
                                         column.index, field.type.toString(), index));
    column.field.date.reset();
  }
}

/// The index may have gained the field since its mapping was read, so documents are still asked.
FieldMapping unmappedField(const std::string& name, const MergedColumn& column, bool hasSource) {
  const Origin origin = column.field.date ? Origin::Server : Origin::Source;
  return {.name = name,
          .type = column.field.type,
          .origin = hasSource ? origin : Origin::Constant,
          .date = column.field.date};
}

FieldMapping fieldOf(const IndexFields& index, const std::string& name,
                     const MergedColumn& column) {
  const auto own = index.fields.find(name);
  if (own == index.fields.end()) {
    return unmappedField(name, column, index.hasSource);
  }
  FieldMapping field = own->second;
  if (column.field.date) {
    field.date->isInstant |= field.type.is(TypeKind::BigInt);
    field.type = column.field.type;
  }
  if (column.isArray) {
    // Doc values are sorted, and without repeats.
    field.hasDocValues = false;
    field.terms.reset();
  }
  return field;
}

}  // namespace

TableLayout mergeIndexes(const std::map<std::string, IndexFields>& indexes, bool showsId) {
  std::map<std::string, MergedColumn> columns;
  for (const auto& [indexName, index] : indexes) {
    for (const auto& [name, field] : index.fields) {
      MergedColumn& column = columns.try_emplace(name, indexName, field).first->second;
      widen(column, indexName, field);
      column.isArray |= index.arrays.contains(name);
    }
  }
  TableLayout table;
  Layout start;
  if (showsId || columns.empty()) {
    const std::string id(kIdField);
    table.schema.push_back({.name = id, .type = TypeKind::String});
    start.fields.push_back(
        {.name = id, .type = TypeKind::String, .origin = Origin::Id, .terms = Terms{.field = id}});
  }
  for (const auto& [name, column] : columns) {
    const Type& type = column.field.type;
    const bool isArray = column.isArray && !type.is(TypeKind::Unsupported);
    table.schema.push_back({.name = name, .type = isArray ? Type::array(type) : type});
  }
  for (const auto& [indexName, index] : indexes) {
    Layout layout{.fields = start.fields, .largestPage = index.largestPage};
    for (const auto& [name, column] : columns) {
      layout.fields.push_back(fieldOf(index, name, column));
    }
    for (FieldMapping& field : layout.fields) {
      if (field.terms) {
        field.terms->mostInList = index.mostTerms;
      }
    }
    const size_t position = std::ranges::find(table.layouts, layout) - table.layouts.begin();
    if (position == table.layouts.size()) {
      table.layouts.push_back(std::move(layout));
    }
    table.layoutOf.emplace(indexName, position);
  }
  return table;
}

}  // namespace tarn::es
