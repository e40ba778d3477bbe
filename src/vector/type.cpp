#include "vector/type.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/serialization.h"

namespace tarn {

size_t widthOf(Physical physical) {
  switch (physical) {
    case Physical::Int8:
      return 1;
    case Physical::Int16:
      return 2;
    case Physical::Int32:
    case Physical::Float:
      return 4;
    case Physical::Int64:
    case Physical::Double:
      return 8;
    case Physical::Int128:
    case Physical::String:
      return 16;
    case Physical::Nested:
      return 0;
  }
  std::unreachable();
}

Type::Type(TypeKind kind, std::vector<Field> children)
    : kind_(kind), children_(std::make_shared<const std::vector<Field>>(std::move(children))) {
  measureDepth();
}

void Type::measureDepth() {
  for (const Field& child : children()) {
    depth_ = std::max<uint8_t>(depth_, child.type.depth_ + 1);
  }
  if (depth_ > kMaxDepth) {
    throwUser(ErrorCode::OutOfRange, "ARRAY, MAP and STRUCT types may nest {} deep", kMaxDepth);
  }
}

Type Type::decimal(int precision, int scale) {
  if (precision < 1 || precision > kMaxPrecision || scale < 0 || scale > precision) {
    throwUser(ErrorCode::OutOfRange,
              "DECIMAL({},{}) is not a type: the precision is 1 to {}, and the scale 0 to the "
              "precision",
              precision, scale, kMaxPrecision);
  }
  Type type(TypeKind::Decimal);
  type.precision_ = precision;
  type.scale_ = scale;
  return type;
}

Type Type::dateTime(int scale) {
  if (scale < 0 || scale > kMaxDateTimeScale) {
    throwUser(ErrorCode::OutOfRange, "DATETIME({}) is not a type: the scale is 0 to {}", scale,
              kMaxDateTimeScale);
  }
  Type type(TypeKind::DateTime);
  type.scale_ = scale;
  return type;
}

Type Type::time(int scale) {
  if (scale < 0 || scale > kMaxDateTimeScale) {
    throwUser(ErrorCode::OutOfRange, "TIME({}) is not a type: the scale is 0 to {}", scale,
              kMaxDateTimeScale);
  }
  Type type(TypeKind::Time);
  type.scale_ = scale;
  return type;
}

Type Type::array(Type element) {
  return {TypeKind::Array, {{.name = "element", .type = std::move(element)}}};
}

Type Type::map(Type key, Type value) {
  return {TypeKind::Map,
          {{.name = "key", .type = std::move(key)}, {.name = "value", .type = std::move(value)}}};
}

Type Type::structOf(std::vector<Field> fields) {
  return {TypeKind::Struct, std::move(fields)};
}

Type Type::unsupported(std::string description) {
  return {TypeKind::Unsupported, {{.name = std::move(description)}}};
}

std::span<const Field> Type::children() const {
  return isNested() ? std::span(*children_) : std::span<const Field>();
}

const std::string& Type::unsupportedDescription() const {
  check(is(TypeKind::Unsupported) && children_ != nullptr, "the type has no description");
  return children_->front().name;
}

Physical Type::physical() const {
  switch (kind_) {
    case TypeKind::Null:
    case TypeKind::Boolean:
    case TypeKind::TinyInt:
    case TypeKind::Unsupported:
      return Physical::Int8;
    case TypeKind::SmallInt:
      return Physical::Int16;
    case TypeKind::Int:
    case TypeKind::Date:
      return Physical::Int32;
    case TypeKind::BigInt:
    case TypeKind::DateTime:
    case TypeKind::Time:
      return Physical::Int64;
    case TypeKind::LargeInt:
      return Physical::Int128;
    case TypeKind::Float:
      return Physical::Float;
    case TypeKind::Double:
      return Physical::Double;
    case TypeKind::Decimal:
      return precision_ <= kMaxShortPrecision ? Physical::Int64 : Physical::Int128;
    case TypeKind::String:
    case TypeKind::Binary:
    case TypeKind::Json:
    case TypeKind::Bitmap:
    case TypeKind::Hll:
      return Physical::String;
    case TypeKind::Array:
    case TypeKind::Map:
    case TypeKind::Struct:
      return Physical::Nested;
  }
  std::unreachable();
}

bool Type::isComparable() const {
  return !is(TypeKind::Json) && !isOpaque() && !is(TypeKind::Unsupported) &&
         std::ranges::all_of(children(), &Type::isComparable, &Field::type);
}

std::string Type::toString() const {
  constexpr std::array kNames = {
      "null",   "boolean", "tinyint", "smallint", "int",    "bigint",     "largeint",  "float",
      "double", "decimal", "date",    "datetime", "time",   "text",       "varbinary", "json",
      "bitmap", "hll",     "array",   "map",      "struct", "unsupported"};
  static_assert(kNames.size() == std::to_underlying(TypeKind::Unsupported) + 1);
  std::string text = kNames[std::to_underlying(kind_)];
  if (is(TypeKind::Decimal)) {
    text += fmt::format("({},{})", precision(), scale());
  } else if (scale() > 0) {
    text += fmt::format("({})", scale());
  } else if (isNested()) {
    text += '<';
    for (const Field& child : children()) {
      text += &child == children().data() ? "" : ",";
      text += is(TypeKind::Struct) ? child.name + ":" : "";
      text += child.type.toString();
    }
    text += '>';
  }
  return text;
}

bool Type::operator==(const Type& other) const {
  return kind_ == other.kind_ && precision_ == other.precision_ && scale_ == other.scale_ &&
         (children_ == other.children_ || std::ranges::equal(children(), other.children()));
}

void Type::encode(Encoder& encoder) const {
  encoder.write(kind_);
  encoder.write(precision_);
  encoder.write(scale_);
  encoder.write(children_);
}

Type Type::decode(Decoder& decoder) {
  Type type(decoder.read<TypeKind>());
  type.precision_ = decoder.read<uint8_t>();
  type.scale_ = decoder.read<uint8_t>();
  type.children_ = decoder.read<decltype(children_)>();
  type.measureDepth();
  return type;
}

}  // namespace tarn
