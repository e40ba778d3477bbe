#include "format/parquet/leaf_types.h"

#include <utility>

#include "base/error.h"
#include "format/value_bytes.h"
#include "vector/string_view.h"

namespace tarn::parquet {
namespace {

constexpr uint32_t kInt96Size = 12;
constexpr int64_t kFloat16Size = 2;

struct Mapping {
  Type type;
  Conversion conversion = Conversion::None;
};

Mapping unsupported(std::string description) {
  return {.type = Type::unsupported(std::move(description))};
}

Mapping onlyIf(bool fits, Mapping mapping, PhysicalType physical) {
  return fits ? std::move(mapping)
              : unsupported(
                    fmt::format("{} stored as {}", mapping.type.toString(), nameOf(physical)));
}

bool isBytes(PhysicalType physical) {
  return physical == PhysicalType::ByteArray || physical == PhysicalType::FixedBytes;
}

Mapping mapBytes(TypeKind kind, PhysicalType physical) {
  const bool fixed = physical == PhysicalType::FixedBytes;
  return onlyIf(isBytes(physical), {kind, fixed ? Conversion::FixedBytes : Conversion::None},
                physical);
}

Mapping mapUnannotated(PhysicalType physical) {
  switch (physical) {
    case PhysicalType::Boolean:
      return {TypeKind::Boolean};
    case PhysicalType::Int32:
      return {TypeKind::Int};
    case PhysicalType::Int64:
      return {TypeKind::BigInt};
    case PhysicalType::Int96:
      return {Type::dateTime(Type::kMaxDateTimeScale), Conversion::Int96};
    case PhysicalType::Float:
      return {TypeKind::Float};
    case PhysicalType::Double:
      return {TypeKind::Double};
    case PhysicalType::ByteArray:
    case PhysicalType::FixedBytes:
      return mapBytes(TypeKind::Binary, physical);
  }
  return unsupported(fmt::format("physical type {}", nameOf(physical)));
}

Mapping mapInteger(const LogicalType& logical, PhysicalType physical) {
  if (physical == PhysicalType::Int64) {
    return logical.isSigned ? Mapping{TypeKind::BigInt}
                            : Mapping{TypeKind::LargeInt, Conversion::Unsigned};
  }
  Mapping mapping{TypeKind::Int};
  if (logical.bitWidth == 8) {
    mapping = {logical.isSigned ? TypeKind::TinyInt : TypeKind::SmallInt, Conversion::Narrow};
  } else if (logical.bitWidth == 16 && logical.isSigned) {
    mapping = {TypeKind::SmallInt, Conversion::Narrow};
  } else if (logical.bitWidth != 16 && !logical.isSigned) {
    mapping = {TypeKind::BigInt, Conversion::Unsigned};
  }
  return onlyIf(physical == PhysicalType::Int32, mapping, physical);
}

Mapping mapDecimal(const LogicalType& logical, PhysicalType physical) {
  if (logical.precision == kLargeIntDigits && logical.scale == 0 && isBytes(physical)) {
    return {TypeKind::LargeInt, Conversion::BinaryDecimal};
  }
  if (logical.precision < 1 || logical.precision > Type::kMaxPrecision || logical.scale < 0 ||
      logical.scale > logical.precision) {
    return unsupported(fmt::format("DECIMAL({},{})", logical.precision, logical.scale));
  }
  const Type type =
      Type::decimal(static_cast<int>(logical.precision), static_cast<int>(logical.scale));
  if (isBytes(physical)) {
    return {type, Conversion::BinaryDecimal};
  }
  return onlyIf(physical == PhysicalType::Int32 || physical == PhysicalType::Int64,
                {type, Conversion::IntegerDecimal}, physical);
}

Mapping mapTimestamp(const LogicalType& logical, PhysicalType physical) {
  if (logical.unit < TimeUnit::Millis || logical.unit > TimeUnit::Nanos) {
    return unsupported("TIMESTAMP in an unknown unit");
  }
  if (physical == PhysicalType::Int96) {
    return mapUnannotated(physical);
  }
  return onlyIf(physical == PhysicalType::Int64,
                {Type::dateTime(Type::kMaxDateTimeScale), Conversion::Timestamp}, physical);
}

Mapping mapTime(const LogicalType& logical, PhysicalType physical) {
  if (logical.unit < TimeUnit::Millis || logical.unit > TimeUnit::Nanos) {
    return unsupported("TIME in an unknown unit");
  }
  const bool isShort = logical.unit == TimeUnit::Millis;
  return onlyIf(physical == (isShort ? PhysicalType::Int32 : PhysicalType::Int64),
                {Type::time(Type::kMaxDateTimeScale), Conversion::Time}, physical);
}

Mapping mapPrimitive(const SchemaElement& element, PhysicalType physical) {
  const bool fixed = physical == PhysicalType::FixedBytes;
  if (fixed && (element.typeLength < 1 || element.typeLength > INT32_MAX)) {
    return unsupported(fmt::format("FIXED_LEN_BYTE_ARRAY({})", element.typeLength));
  }
  switch (element.logical.kind) {
    case LogicalKind::String:
    case LogicalKind::Enum:
    case LogicalKind::Json:
      return mapBytes(TypeKind::String, physical);
    case LogicalKind::Integer:
      return mapInteger(element.logical, physical);
    case LogicalKind::Decimal:
      return mapDecimal(element.logical, physical);
    case LogicalKind::Date:
      return onlyIf(physical == PhysicalType::Int32, {TypeKind::Date, Conversion::Date}, physical);
    case LogicalKind::Timestamp:
      return mapTimestamp(element.logical, physical);
    case LogicalKind::Uuid:
      return onlyIf(fixed && std::cmp_equal(element.typeLength, kUuidBytes),
                    {TypeKind::String, Conversion::Uuid}, physical);
    case LogicalKind::Float16:
      return onlyIf(fixed && element.typeLength == kFloat16Size,
                    {TypeKind::Float, Conversion::Float16}, physical);
    case LogicalKind::Null:
      return {TypeKind::Null};
    case LogicalKind::Time:
      return mapTime(element.logical, physical);
    case LogicalKind::Interval:
      return unsupported("INTERVAL");
    default:
      // The format asks that an annotation which a reader does not know be ignored.
      return mapUnannotated(physical);
  }
}

uint32_t storedWidth(const SchemaElement& element, PhysicalType physical) {
  switch (physical) {
    case PhysicalType::Boolean:
      return 1;
    case PhysicalType::Int32:
    case PhysicalType::Float:
      return sizeof(int32_t);
    case PhysicalType::Int96:
      return kInt96Size;
    case PhysicalType::ByteArray:
      return sizeof(StringView);
    case PhysicalType::FixedBytes:
      return element.typeLength;
    default:
      return sizeof(int64_t);
  }
}

TrustedOrder trustedOrder(const Footer& footer, const ColumnLayout& column,
                          const LogicalType& logical) {
  // parquet-cpp compared binary decimals wrongly until its version 4, when it also changed its
  // name.
  const bool miscompared = column.conversion == Conversion::BinaryDecimal &&
                           footer.createdBy.starts_with("parquet-cpp version");
  if (column.physical == PhysicalType::Int96 || logical.kind > LogicalKind::Float16 ||
      miscompared) {
    return TrustedOrder::Neither;
  }
  const ColumnOrder order = column.leaf < footer.columnOrders.size()
                                ? footer.columnOrders[column.leaf]
                                : ColumnOrder::Undefined;
  const bool typed = order == ColumnOrder::TypeDefined ||
                     (order == ColumnOrder::Ieee754Total && column.field.type.isFloating());
  if (isBytes(column.physical) || !logical.isSigned) {
    return typed ? TrustedOrder::Typed : TrustedOrder::Neither;
  }
  return typed ? TrustedOrder::Both : TrustedOrder::Signed;
}

}  // namespace

ColumnLayout mapLeaf(const Footer& footer, const SchemaElement& element, size_t leaf) {
  Mapping mapping = mapPrimitive(element, *element.type);
  ColumnLayout column{
      .field = {std::string(element.name), std::move(mapping.type)},
      .leaf = leaf,
      .physical = *element.type,
      .width = storedWidth(element, *element.type),
      .conversion = mapping.conversion,
      .unit = element.logical.unit,
      .isInstant = mapping.conversion == Conversion::Int96 || element.logical.adjustedToUtc};
  column.order = trustedOrder(footer, column, element.logical);
  return column;
}

}  // namespace tarn::parquet
