#include "format/avro/types.h"

#include <array>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "format/value_bytes.h"

namespace tarn::avro {
namespace {

constexpr uint32_t kDurationSize = 12;

struct TimeAnnotation {
  std::string_view name;
  Kind stored;
  TypeKind kind;
  TimeUnit unit;
  bool isInstant = false;
};

constexpr auto kTimeAnnotations = std::to_array<TimeAnnotation>({
    {"time-millis", Kind::Int, TypeKind::Time, TimeUnit::Millis},
    {"time-micros", Kind::Long, TypeKind::Time, TimeUnit::Micros},
    {"timestamp-millis", Kind::Long, TypeKind::DateTime, TimeUnit::Millis, true},
    {"timestamp-micros", Kind::Long, TypeKind::DateTime, TimeUnit::Micros, true},
    {"timestamp-nanos", Kind::Long, TypeKind::DateTime, TimeUnit::Nanos, true},
    {"local-timestamp-millis", Kind::Long, TypeKind::DateTime, TimeUnit::Millis},
    {"local-timestamp-micros", Kind::Long, TypeKind::DateTime, TimeUnit::Micros},
    {"local-timestamp-nanos", Kind::Long, TypeKind::DateTime, TimeUnit::Nanos},
});

Type bytesType(const Node& node, const Annotation& annotation) {
  const auto& [name, precision, scale, adjustsToUtc] = annotation;
  if (name == "decimal" && precision > 0 && scale >= 0 && scale <= precision) {
    return precision > Type::kMaxPrecision
               ? Type::unsupported(fmt::format("DECIMAL({},{})", precision, scale))
               : Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
  }
  if ((name == "duration" && node.size == kDurationSize) ||
      (name == "big-decimal" && node.kind == Kind::Bytes)) {
    return Type::unsupported(std::string(name));
  }
  return name == "uuid" && node.size == kUuidBytes ? TypeKind::String : TypeKind::Binary;
}

Type nestedType(const Node& node) {
  for (const Child& child : node.children) {
    if (child.node->type.is(TypeKind::Unsupported)) {
      return child.node->type;
    }
  }
  if (node.kind == Kind::Array) {
    return Type::array(node.children[0].node->type);
  }
  if (node.kind == Kind::Map) {
    return Type::map(node.children[0].node->type, node.children[1].node->type);
  }
  // A STRUCT must have fields. Iceberg's manifests have none where a table has no partitions.
  return node.children.empty() ? TypeKind::Null : Type::structOf(fieldsOf(node.children));
}

Type typeOf(const Node& node, const Annotation& annotation) {
  switch (node.kind) {
    case Kind::Null:
      return TypeKind::Null;
    case Kind::Boolean:
      return TypeKind::Boolean;
    case Kind::Int:
      return annotation.name == "date" ? TypeKind::Date : TypeKind::Int;
    case Kind::Long:
      return TypeKind::BigInt;
    case Kind::Float:
      return TypeKind::Float;
    case Kind::Double:
      return TypeKind::Double;
    case Kind::String:
    case Kind::Enum:
      return TypeKind::String;
    case Kind::Bytes:
    case Kind::Fixed:
      return bytesType(node, annotation);
    case Kind::Record:
    case Kind::Array:
    case Kind::Map:
      return nestedType(node);
    case Kind::Union: {
      // The specification allows no union directly within another.
      const Node* branch = node.onlyBranch();
      return branch != nullptr && branch->kind != Kind::Union ? branch->type
                                                              : Type::unsupported("UNION");
    }
  }
  std::unreachable();
}

}  // namespace

void assignType(Node& node, const Annotation& annotation) {
  node.type = typeOf(node, annotation);
  for (const TimeAnnotation& time : kTimeAnnotations) {
    if (time.name == annotation.name && time.stored == node.kind) {
      node.type = time.kind == TypeKind::Time ? Type::time(Type::kMaxDateTimeScale)
                                              : Type::dateTime(Type::kMaxDateTimeScale);
      node.unit = time.unit;
      node.isInstant = time.isInstant && annotation.adjustsToUtc;
    }
  }
}

Schema fieldsOf(std::span<const Child> children) {
  Schema fields;
  for (const Child& child : children) {
    fields.push_back({child.name, child.node->type});
  }
  return fields;
}

}  // namespace tarn::avro
