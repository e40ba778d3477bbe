// The tree of fields. A list is written as three levels today, and was as one or two before:
//
//   group (LIST) { repeated group { element } }     group (MAP) { repeated group { key, value } }
//   group (LIST) { repeated element }
//   repeated element
//
// Each optional or repeated field on the way to a leaf adds a definition level, and each repeated
// one a repetition level.
#include "format/parquet/schema.h"

#include <span>
#include <utility>

#include "base/error.h"
#include "format/parquet/leaf_types.h"

namespace tarn::parquet {
namespace {

/// It bounds the recursion over a type, and keeps levels within a byte.
constexpr size_t kDeepestNesting = 100;

struct Levels {
  uint8_t definition = 0;
  uint8_t repetition = 0;

  Levels within(const SchemaElement& element) const {
    return {
        static_cast<uint8_t>(definition + (element.repetition != Repetition::Required ? 1 : 0)),
        static_cast<uint8_t>(repetition + (element.repetition == Repetition::Repeated ? 1 : 0))};
  }
};

/// How much of the footer's list a field takes, with all that is below it.
struct Extent {
  size_t elements = 0;
  size_t leaves = 0;
  size_t depth = 0;
};

bool isLeaf(const SchemaElement& element) {
  return element.children == 0 && element.type;
}

Extent measure(std::span<const SchemaElement> elements) {
  Extent extent;
  // For each level above the next element, how many fields it has yet to show.
  std::vector<uint32_t> open = {1};
  while (!open.empty()) {
    if (extent.elements == elements.size()) {
      throwData("its schema is cut short");
    }
    const SchemaElement& element = elements[extent.elements++];
    if (element.repetition > Repetition::Repeated) {
      throwData("its schema has a field that is neither required, optional nor repeated");
    }
    extent.leaves += isLeaf(element) ? 1 : 0;
    extent.depth = std::max(extent.depth, open.size());
    --open.back();
    open.push_back(element.children);
    while (!open.empty() && open.back() == 0) {
      open.pop_back();
    }
  }
  return extent;
}

ColumnLayout unsupportedColumn(std::string_view name, std::string description) {
  return {.field = {std::string(name), Type::unsupported(std::move(description))}};
}

/// Maps one top-level field, taking its elements in order. They are known to form a tree.
class FieldMapper {
 public:
  FieldMapper(const Footer& footer, const SchemaElement* first, size_t firstLeaf)
      : footer_(footer), next_(first), nextLeaf_(firstLeaf) {}

  /// `outer` are the levels of the group that holds the next field.
  ColumnLayout field(Levels outer) {
    const SchemaElement& element = *next_;
    ColumnLayout mapped = value(outer.within(element));
    if (element.repetition == Repetition::Repeated) {
      mapped = nested(TypeKind::Array, element, outer, {std::move(mapped)});
    }
    mapped.fieldId = element.fieldId;
    return mapped;
  }

 private:
  /// One occurrence of the next field, however it repeats.
  ColumnLayout value(Levels levels) {
    const SchemaElement& element = *next_++;
    if (isLeaf(element)) {
      ColumnLayout leaf = mapLeaf(footer_, element, nextLeaf_++);
      leaf.definition = levels.definition;
      leaf.repetition = levels.repetition;
      return leaf;
    }
    const LogicalKind kind = element.logical.kind;
    const bool holdsEntries = element.children == 1 && next_->repetition == Repetition::Repeated;
    if (holdsEntries && kind == LogicalKind::List) {
      return list(element, levels);
    }
    // pyarrow, too, reads a map without values as a list of its keys.
    if (holdsEntries && kind == LogicalKind::Map &&
        (next_->children == 1 || next_->children == 2)) {
      const SchemaElement& entry = *next_++;
      return nested(entry.children == 1 ? TypeKind::Array : TypeKind::Map, element, levels,
                    fieldsOf(entry, levels.within(entry)));
    }
    std::vector<ColumnLayout> fields = fieldsOf(element, levels);
    if (kind == LogicalKind::Variant) {
      return unsupportedColumn(element.name, "VARIANT");
    }
    return nested(TypeKind::Struct, element, levels, std::move(fields));
  }

  /// The format's rules for backward compatibility tell two levels from three.
  ColumnLayout list(const SchemaElement& element, Levels levels) {
    const SchemaElement& entry = *next_;
    const bool isElement = entry.children != 1 || next_[1].repetition == Repetition::Repeated ||
                           entry.name == "array" ||
                           entry.name == fmt::format("{}_tuple", element.name);
    next_ += isElement ? 0 : 1;
    const Levels inner = levels.within(entry);
    return nested(TypeKind::Array, element, levels, {isElement ? value(inner) : field(inner)});
  }

  std::vector<ColumnLayout> fieldsOf(const SchemaElement& group, Levels levels) {
    std::vector<ColumnLayout> fields(group.children);
    std::ranges::generate(fields, [&] { return field(levels); });
    return fields;
  }

  static ColumnLayout nested(TypeKind kind, const SchemaElement& element, Levels levels,
                             std::vector<ColumnLayout> children) {
    if (children.empty()) {
      return unsupportedColumn(element.name, "a STRUCT without fields");
    }
    Schema fields;
    for (const ColumnLayout& child : children) {
      if (child.field.type.is(TypeKind::Unsupported)) {
        return unsupportedColumn(element.name, child.field.type.unsupportedDescription());
      }
      fields.push_back(child.field);
    }
    const Type type = kind == TypeKind::Array ? Type::array(fields[0].type)
                      : kind == TypeKind::Map ? Type::map(fields[0].type, fields[1].type)
                                              : Type::structOf(fields);
    return {.field = {std::string(element.name), type},
            .leaf = children.front().leaf,
            .children = std::move(children),
            .definition = levels.definition,
            .repetition = levels.repetition};
  }

  const Footer& footer_;
  const SchemaElement* next_;
  size_t nextLeaf_;
};

}  // namespace

FileLayout mapSchema(const Footer& footer) {
  FileLayout layout;
  std::span<const SchemaElement> rest = std::span(footer.schema).subspan(1);
  while (!rest.empty()) {
    const Extent extent = measure(rest);
    layout.columns.push_back(
        extent.depth > kDeepestNesting
            ? unsupportedColumn(rest.front().name,
                                fmt::format("nested over {} deep", kDeepestNesting))
            : FieldMapper(footer, rest.data(), layout.leaves).field({}));
    layout.fieldIds.push_back(rest.front().fieldId);
    layout.leaves += extent.leaves;
    rest = rest.subspan(extent.elements);
  }
  if (layout.columns.size() != footer.schema.front().children) {
    throwData("its schema announces {} columns but has {}", footer.schema.front().children,
              layout.columns.size());
  }
  return layout;
}

}  // namespace tarn::parquet
