#include "connector/iceberg/partition_spec.h"

#include <utility>

#include "base/serialization.h"
#include "connector/filescan/declared_readers.h"
#include "connector/filescan/path_partitions.h"
#include "connector/iceberg/stored_values.h"
#include "connector/lake/lake_fields.h"
#include "function/murmur.h"
#include "vector/calendar.h"

namespace tarn::iceberg {
namespace {

/// In the order of Transform.
constexpr auto kTransformNames = std::to_array<std::string_view>(
    {"identity", "bucket", "truncate", "year", "month", "day", "hour", "void"});
/// Version 1 may leave their ids out, which then count up from this.
constexpr int64_t kFirstFieldId = 1000;

/// The first microsecond of the nth year, month, day or hour since 1970, if that is in the
/// calendar.
std::optional<int64_t> startOf(Transform unit, int64_t count) {
  if (unit == Transform::Day || unit == Transform::Hour) {
    const Int128 micros = Int128{count} * (unit == Transform::Day ? kMicrosPerDay : kMicrosPerHour);
    return micros >= kMinDateTime && micros <= kMaxDateTime
               ? std::optional(static_cast<int64_t>(micros))
               : std::nullopt;
  }
  const int64_t months = unit == Transform::Year ? count * kMonthsPerYear : count;
  const int64_t years = floorDivide(months, kMonthsPerYear);
  if (kEpochYear + years < 0 || kEpochYear + years > static_cast<int>(toCivil(kMaxDate).year())) {
    return std::nullopt;
  }
  return toDays(std::chrono::year(static_cast<int>(kEpochYear + years)) /
                static_cast<int>(months - (years * kMonthsPerYear) + 1) / 1) *
         kMicrosPerDay;
}

/// Iceberg before 0.11 put some times before 1970 into the next unit.
ColumnBounds boundsOfPeriods(Transform unit, int64_t first, int64_t last, const Type& type) {
  const auto asValue = [&](int64_t micros) {
    return Value::integer(type, type.is(TypeKind::Date) ? dayOf(micros) : micros);
  };
  if (!type.isTemporal() || !std::in_range<int32_t>(first) || !std::in_range<int32_t>(last)) {
    return {};
  }
  return {.min = startOf(unit, first <= 0 ? first - 1 : first).transform(asValue),
          .max = startOf(unit, last + 1).transform([&](int64_t end) { return asValue(end - 1); })};
}

ColumnBounds boundsOfTruncated(const Value& first, const Value& last, int64_t width) {
  const Type& type = first.type();
  if (type.is(TypeKind::String)) {
    return {.min = first, .max = aboveAllWith(last.asBytes())};
  }
  if (!type.isInteger()) {
    return {};
  }
  // The lowest numbers wrap around when they are truncated, also if the column was an INT then.
  const Int128 highest = last.asInteger() + width - 1;
  const bool mayHaveWrapped =
      highest > INT64_MAX || (highest > INT32_MAX && first.asInteger() <= INT32_MAX);
  return mayHaveWrapped ? ColumnBounds() : ColumnBounds{first, Value::integer(type, highest)};
}

std::optional<int64_t> bucketOf(const Value& value, const LakeField& column, int64_t buckets) {
  const Type& type = column.type;
  std::string bytes;
  if (type.isString() && !column.isUuid) {
    bytes = value.asBytes();
  } else if (type.isInteger() || type.is(TypeKind::Date) || column.microsPerUnit == 1) {
    bytes = serialize(static_cast<int64_t>(value.asInteger()));
  } else {
    return std::nullopt;
  }
  return bucketOfBytes(bytes, buckets);
}

/// On the values that are not NULL, where the transform gives from `first` to `last`.
ColumnBounds boundsOfRange(const PartitionField& field, const Value& first, const Value& last,
                           const LakeField& column, const PartitionSpec::Required& required) {
  if (keepsType(field.transform)) {
    return field.transform == Transform::Identity ? ColumnBounds{first, last}
                                                  : boundsOfTruncated(first, last, field.parameter);
  }
  const auto low = static_cast<int64_t>(first.asInteger());
  const auto high = static_cast<int64_t>(last.asInteger());
  if (field.transform != Transform::Bucket) {
    return boundsOfPeriods(field.transform, low, high, column.type);
  }
  const auto mayBeThere = [&](const Value& value) {
    if (value.isNull()) {
      return false;
    }
    const std::optional<int64_t> bucket = bucketOf(value, column, field.parameter);
    return !bucket || (low <= *bucket && *bucket <= high);
  };
  // That is not so, but the query wants none of the values that are there.
  return {.mayHaveValues = !required || std::ranges::any_of(*required, mayBeThere)};
}

bool tellsOf(const PartitionField& field, const LakeField& column) {
  return field.sourceId == column.id && field.transform < Transform::Void &&
         !column.type.is(TypeKind::Unsupported);
}

/// "2025", "2025-01", "2025-01-31" or "2025-01-31-23". Any other value is given back.
Value periodText(Transform unit, const Value& count) {
  constexpr auto kLengths = std::to_array<size_t>({4, 7, 10, 13});
  const bool isPeriod = unit >= Transform::Year && unit <= Transform::Hour && !count.isNull() &&
                        (count.type().isInteger() || count.type().is(TypeKind::Date)) &&
                        std::in_range<int32_t>(static_cast<int64_t>(count.asInteger()));
  const std::optional<int64_t> start =
      isPeriod ? startOf(unit, static_cast<int64_t>(count.asInteger())) : std::nullopt;
  if (!start) {
    return count;
  }
  std::string text = Value::integer(TypeKind::DateTime, *start).toString();
  std::ranges::replace(text, ' ', '-');
  return Value::string(
      text.substr(0, kLengths.at(std::to_underlying(unit) - std::to_underlying(Transform::Year))));
}

}  // namespace

Transform transformNamed(std::string_view name) {
  return static_cast<Transform>(std::ranges::find(kTransformNames, name) - kTransformNames.begin());
}

int64_t bucketOfBytes(std::string_view bytes, int64_t buckets) {
  return (murmur32(bytes, 0) & INT32_MAX) % buckets;
}

PartitionSpec::PartitionSpec(const Json& fields) {
  for (const Json& json : fields.items()) {
    const std::string_view name = json["transform"].text();
    PartitionField field{
        .name = std::string(json["name"].textOr("")),
        .id = static_cast<int32_t>(json["field-id"].integerOr(kFirstFieldId + std::ssize(fields_))),
        .sourceId = static_cast<int32_t>(json["source-id"].integerOr(-1)),
        .transform = transformNamed(name.substr(0, name.find('[')))};
    if (field.transform == Transform::Bucket || field.transform == Transform::Truncate) {
      const std::vector<int64_t> numbers = typeParameters(name);
      field.parameter = numbers.size() == 1 ? numbers.front() : 0;
      field.transform = field.parameter > 0 ? field.transform : Transform::Unknown;
    }
    fields_.push_back(field);
  }
}

bool PartitionSpec::isUnpartitioned() const {
  return std::ranges::all_of(
      fields_, [](const PartitionField& field) { return field.transform == Transform::Void; });
}

std::vector<Record> PartitionSpec::partitionOf(const Record& file) const {
  std::vector<Record> partition = file["partition"].items();
  if (partition.size() != fields_.size()) {
    throwData("a file's partition has {} values, and its spec {} fields", partition.size(),
              fields_.size());
  }
  return partition;
}

ColumnBounds PartitionSpec::boundsOfFile(std::span<const Record> partition, const LakeField& column,
                                         const Required& required) const {
  ColumnBounds bounds;
  for (const auto& [field, item] : std::views::zip(fields_, partition)) {
    if (!tellsOf(field, column)) {
      continue;
    }
    if (!item) {
      return {.mayHaveValues = false};
    }
    const Value value =
        keepsType(field.transform) ? partitionValue(item, column) : Value::bigInt(item.integer());
    bounds = intersect(std::move(bounds), boundsOfRange(field, value, value, column, required));
    bounds.mayHaveNulls = false;
  }
  return bounds;
}

ColumnBounds PartitionSpec::boundsOfManifest(std::span<const Record> summaries,
                                             const LakeField& column,
                                             const Required& required) const {
  const LakeField counter{.type = TypeKind::Int};
  ColumnBounds bounds;
  for (const auto& [field, summary] : std::views::zip(fields_, summaries)) {
    if (!tellsOf(field, column) || column.type.isFloating()) {
      continue;
    }
    const LakeField& result = keepsType(field.transform) ? column : counter;
    const std::optional<Value> first = decodeBound(summary["lower_bound"], result);
    const std::optional<Value> last = decodeBound(summary["upper_bound"], result);
    if (first && last) {
      bounds = intersect(std::move(bounds), boundsOfRange(field, *first, *last, column, required));
    }
    bounds.mayHaveNulls &= summary["contains_null"].integerOr(1) != 0;
  }
  return bounds;
}

std::map<int32_t, Value> PartitionSpec::constants(std::span<const Record> partition,
                                                  std::span<const LakeField> columns) const {
  std::map<int32_t, Value> constants;
  for (const auto& [field, item] : std::views::zip(fields_, partition)) {
    const auto column = std::ranges::find(columns, field.sourceId, &LakeField::id);
    if (field.transform == Transform::Identity && column != columns.end() &&
        tellsOf(field, *column)) {
      constants.emplace(column->id, partitionValue(item, *column));
    }
  }
  return constants;
}

std::string PartitionSpec::nameOf(std::span<const Record> partition,
                                  std::span<const LakeField> columns) const {
  std::string name;
  for (const auto& [field, item] : std::views::zip(fields_, partition)) {
    const auto column = std::ranges::find(columns, field.sourceId, &LakeField::id);
    const bool isOfColumn =
        keepsType(field.transform) && column != columns.end() && tellsOf(field, *column);
    if (field.transform != Transform::Void) {
      extendPartitionName(
          name, field.name,
          isOfColumn ? partitionValue(item, *column) : periodText(field.transform, item.value()));
    }
  }
  return name;
}

std::string partitionKey(int64_t specId, std::span<const Record> partition) {
  Encoder key;
  key.write(specId);
  for (const Record& item : partition) {
    const Value value = item.value();
    key.write(value.isNull());
    if (value.type().isBytes()) {
      key.write(value.asBytes());
    } else if (value.type().isFloating()) {
      key.write(value.asFloating());
    } else if (!value.isNull() && !value.type().isNested()) {
      key.write(value.asInteger());
    }
  }
  return std::move(key).finish();
}

}  // namespace tarn::iceberg
