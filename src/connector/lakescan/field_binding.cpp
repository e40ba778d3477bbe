#include "connector/lakescan/field_binding.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/names.h"
#include "catalog/table_definition.h"
#include "connector/filescan/declared_readers.h"
#include "connector/lakescan/scalar_conversion.h"
#include "vector/calendar.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// The columns of a file, or the fields of one of its STRUCTs.
class StoredFields {
 public:
  /// Without `ids`, fields are found by name.
  StoredFields(std::span<const Field> fields, std::span<const int32_t> ids) {
    for (size_t position = 0; position < fields.size(); ++position) {
      if (ids.empty()) {
        byName_.emplace(fields[position].name, position);
        byFoldedName_.emplace(toLowerAscii(fields[position].name), position);
      } else if (ids[position] >= 0) {
        byId_.emplace(ids[position], position);
      }
    }
  }

  /// A column that one of the wanted fields names exactly is no other's in another case.
  void claimExact(std::span<const LakeField> wanted) {
    for (const LakeField& field : wanted) {
      for (const std::string& name : field.storedNames) {
        if (byName_.contains(name)) {
          byFoldedName_.erase(toLowerAscii(name));
        }
      }
    }
  }

  std::optional<size_t> find(const LakeField& field) const {
    std::optional<size_t> position = lookUp(byId_, field.id);
    for (const std::string& name : field.storedNames) {
      position = position ? position : lookUp(byName_, name);
    }
    for (const std::string& name : field.storedNames) {
      position = position ? position : lookUp(byFoldedName_, toLowerAscii(name));
    }
    return position;
  }

 private:
  static std::optional<size_t> lookUp(const auto& positions, const auto& key) {
    const auto found = positions.find(key);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
  }

  std::unordered_map<int32_t, size_t> byId_;
  std::unordered_map<std::string_view, size_t> byName_;
  std::unordered_map<std::string, size_t> byFoldedName_;
};

class Binder {
 public:
  Binder(const LakeMapping& mapping, const FileMetadata& file)
      : mapping_(mapping),
        file_(file),
        usesIds_(mapping.match != FieldMatch::ByName && hasAny(file.fieldIds())) {}

  bool lacksIds() const { return mapping_.match == FieldMatch::ById && !usesIds_; }

  std::vector<FieldBinding> bindColumns() {
    StoredFields stored(file_.schema(), usesIds_ ? file_.fieldIds() : std::span<const int32_t>());
    stored.claimExact(mapping_.fields);
    std::vector<FieldBinding> bindings;
    for (const LakeField& field : mapping_.fields) {
      const std::optional<size_t> position = stored.find(field);
      column_ = position.value_or(0);
      bindings.push_back(position ? bind(field, *position, file_.schema()[*position].type)
                                  : FieldBinding());
    }
    return bindings;
  }

 private:
  /// Some writers without ids give every field the same one, zero or below.
  static bool hasAny(std::span<const int32_t> ids) {
    return std::ranges::any_of(ids, [](int32_t id) { return id > 0; }) ||
           std::ranges::count(ids, 0) == 1;
  }

  FieldBinding bind(const LakeField& field, size_t position, const Type& stored) {
    if (stored.is(TypeKind::Null) || field.type.is(TypeKind::Null)) {
      return {};
    }
    if (!field.type.isNested() || field.type.kind() != stored.kind()) {
      return {.position = position, .conversion = scalarConversion(field, stored)};
    }
    FieldBinding binding{
        .position = position,
        .conversion = field.type == stored ? Conversion::None : Conversion::General};
    const std::vector<std::optional<size_t>> places = placeChildren(field, stored);
    for (size_t child = 0; child < places.size(); ++child) {
      const std::optional<size_t> place = places[child];
      steps_.push_back(place.value_or(0));
      const FieldBinding& inner = binding.children.emplace_back(
          place ? bind(field.children[child], *place, stored.children()[*place].type)
                : FieldBinding());
      steps_.pop_back();
      if (inner.position != child || inner.conversion != Conversion::None) {
        binding.conversion = std::max({binding.conversion, inner.conversion, Conversion::General});
      }
    }
    return binding;
  }

  std::vector<std::optional<size_t>> placeChildren(const LakeField& field, const Type& stored) {
    if (!stored.is(TypeKind::Struct)) {
      return {std::from_range, std::views::iota(size_t{0}, field.children.size())};
    }
    std::vector<int32_t> ids;
    for (uint32_t child = 0; usesIds_ && child < stored.children().size(); ++child) {
      steps_.push_back(child);
      ids.push_back(file_.nestedFieldId(column_, steps_));
      steps_.pop_back();
    }
    StoredFields fields(stored.children(), hasAny(ids) ? ids : std::span<const int32_t>());
    fields.claimExact(field.children);
    return {std::from_range, field.children | std::views::transform([&](const LakeField& child) {
                               return fields.find(child);
                             })};
  }

  Conversion scalarConversion(const LakeField& field, const Type& stored) const {
    if (field.type == stored) {
      return field.isPadded ? Conversion::General : Conversion::None;
    }
    if (field.type.isNested() || stored.isNested()) {
      return Conversion::Impossible;
    }
    if (isEncodedAs(field, stored)) {
      return Conversion::General;
    }
    if (isStoredAs(field.type, stored) || widens(stored, field.type)) {
      return field.writtenType || field.isPadded ? Conversion::General : Conversion::Widening;
    }
    return mapping_.casts && canEvolve(stored, field.type) ? Conversion::General
                                                           : Conversion::Impossible;
  }

  const LakeMapping& mapping_;
  const FileMetadata& file_;
  bool usesIds_;
  /// The way to the stored field that is being bound.
  size_t column_ = 0;
  std::vector<uint32_t> steps_;
};

ColumnPtr withParts(const Column& column, const Type& type, std::vector<ColumnPtr> children) {
  return Column::nested(type, column.size(), column.data(), std::move(children), column.validity());
}

ColumnPtr moveInstants(const ColumnPtr& column, const LakeField& field, auto move) {
  if (!holdsInstants(field)) {
    return column;
  }
  const ColumnPtr flat = decode(column);
  if (field.type.isNested()) {
    std::vector<ColumnPtr> children;
    for (const auto& [stored, child] : std::views::zip(flat->children(), field.children)) {
      children.push_back(moveInstants(stored, child, move));
    }
    return withParts(*flat, field.type, std::move(children));
  }
  const Buffer times = Buffer::allocate<int64_t>(flat->size());
  for (size_t row = 0; row < flat->size(); ++row) {
    const int64_t time = flat->isNull(row) ? 0 : move(flat->values<int64_t>()[row]);
    if (time < kMinDateTime || time > kMaxDateTime) {
      throwOutOfRange(field.type);
    }
    times.as<int64_t>()[row] = time;
  }
  return Column::flat(field.type, flat->size(), times, flat->validity());
}

}  // namespace

std::vector<FieldBinding> bindFields(const LakeMapping& mapping, const FileMetadata& file,
                                     std::string_view path) {
  Binder binder(mapping, file);
  if (binder.lacksIds()) {
    throwData("Cannot read '{}': it has no field ids, and its table has no name mapping", path);
  }
  return binder.bindColumns();
}

ColumnPtr convertField(const ColumnPtr& stored, const LakeField& field,
                       const FieldBinding& binding) {
  if (binding.conversion == Conversion::None) {
    return stored;
  }
  const ColumnPtr flat = decode(stored);
  if (!field.type.isNested()) {
    return convertScalars(flat, field);
  }
  // The children of a MAP are equally long, and those of a STRUCT are as long as it is.
  const size_t size = flat->children().front()->size();
  std::vector<ColumnPtr> children;
  for (const auto& [child, inner] : std::views::zip(field.children, binding.children)) {
    const Value absent = child.initial.isNull() ? Value::null(child.type) : child.initial;
    children.push_back(flatten(inner.position
                                   ? convertField(flat->children()[*inner.position], child, inner)
                                   : Column::constant(absent, size)));
  }
  return withParts(*flat, field.type, std::move(children));
}

bool holdsInstants(const LakeField& field) {
  return field.isInstant || std::ranges::any_of(field.children, holdsInstants);
}

ColumnPtr inLocalTime(const ColumnPtr& column, const LakeField& field, LocalClock& clock) {
  return moveInstants(column, field, [&](int64_t instant) { return clock.toLocal(instant); });
}

ColumnPtr inUtc(const ColumnPtr& column, const LakeField& field, LocalClock& clock) {
  return moveInstants(column, field, [&](int64_t local) { return clock.toInstant(local); });
}

ColumnBounds boundsInLocalTime(ColumnBounds instants, LocalClock& clock) {
  if (clock.isUtc()) {
    return instants;
  }
  ColumnBounds local{.mayHaveNulls = instants.mayHaveNulls,
                     .mayHaveValues = instants.mayHaveValues};
  if (instants.min && instants.max && instants.min->asInteger() >= kMinDateTime &&
      instants.max->asInteger() <= kMaxDateTime && *instants.min <= *instants.max) {
    const auto [first, last] = clock.localBounds(static_cast<int64_t>(instants.min->asInteger()),
                                                 static_cast<int64_t>(instants.max->asInteger()));
    local.min = Value::integer(instants.min->type(), first);
    local.max = Value::integer(instants.max->type(), last);
  }
  return local;
}

}  // namespace tarn
