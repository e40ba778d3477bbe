// Each leaf is read by itself, and the column is then built from the top, one pass over levels for
// each field. Any leaf below a field tells where that field is NULL and how long its lists are, so
// the first is used. That the others agree shows in the sizes of the children.
#include "format/parquet/nested_reader.h"

#include <deque>
#include <utility>
#include <vector>

#include "format/parquet/leaf_reader.h"
#include "format/parquet/page_values.h"
#include "vector/reshape.h"

namespace tarn::parquet {
namespace {

/// The rows of one field's own column.
struct Shape {
  size_t size = 0;
  Buffer validity;
  /// Only for an ARRAY or MAP.
  Buffer offsets;
  size_t childSize = 0;
};

/// An entry is a row of the field if it is defined as far as `exists`, the level at which the
/// nearest list around the field is not empty, and does not continue a list within the field.
Shape shapeOf(const ColumnLayout& field, const LeafEntries& entries, uint8_t exists) {
  const size_t count = entries.definitions.size();
  const bool isList = field.field.type.is(TypeKind::Array) || field.field.type.is(TypeKind::Map);
  const Buffer validity = bits::allSet(count);
  const Buffer offsets = isList ? Buffer::zeroed<uint32_t>(count + 1) : Buffer();
  size_t size = 0;
  uint32_t items = 0;
  bool hasNulls = false;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t definition = entries.definitions[i];
    const uint8_t repetition = entries.repetitions[i];
    if (repetition <= field.repetition && definition >= exists) {
      if (definition < field.definition) {
        bits::clear(validity.as<uint64_t>(), size);
        hasNulls = true;
      }
      ++size;
    }
    if (isList) {
      items += repetition <= field.repetition + 1 && definition > field.definition ? 1 : 0;
      offsets.as<uint32_t>()[size] = items;
    }
  }
  return {.size = size,
          .validity = hasNulls ? validity : Buffer(),
          .offsets = offsets,
          .childSize = isList ? items : size};
}

/// Puts a leaf's values at those of its rows that are not NULL.
ColumnPtr spread(const Type& type, std::span<const ColumnPtr> parts, const Shape& shape) {
  if (parts.empty() || type.is(TypeKind::Null)) {
    return flatten(Column::constant(Value::null(type), shape.size));
  }
  ColumnPtr values = concatenate(type, parts);
  if (!shape.validity) {
    return values;
  }
  std::vector<uint32_t> sources(shape.size);
  for (uint32_t row = 0, next = 0; row < shape.size; ++row) {
    sources[row] = bits::test(shape.validity.as<uint64_t>(), row) ? next++ : 0;
  }
  return take(values, sources)->withValidity(shape.validity);
}

class NestedReader final : public ChunkReader {
 public:
  NestedReader(const ColumnLayout& column, const RowGroup& group, const ReadContext& context)
      : column_(column), file_(context.file) {
    column.forEachLeaf([&](const ColumnLayout& leaf) {
      readers_.emplace_back(leaf, group.chunks[leaf.leaf], context);
    });
  }

  ColumnPtr read(uint64_t start, Rows rows, bool /*keepDictionary*/) override {
    try {
      std::vector<LeafEntries> leaves;
      for (LeafReader& reader : readers_) {
        leaves.push_back(reader.read(start, rows));
      }
      return assemble(column_, leaves, 0, rows.size());
    } catch (const Error& error) {
      throwWithinColumn(error, file_, column_.field.name);
    }
  }

  ColumnPtr completeDictionary() override { return nullptr; }

 private:
  ColumnPtr assemble(const ColumnLayout& field, std::span<const LeafEntries> leaves, uint8_t exists,
                     size_t size) const {
    const LeafEntries& entries = leaves[field.leaf - column_.leaf];
    const Shape shape = shapeOf(field, entries, exists);
    if (shape.size != size) {
      throwData("its parts disagree about how long its lists are");
    }
    if (field.children.empty()) {
      return spread(field.field.type, entries.values, shape);
    }
    std::vector<ColumnPtr> children;
    for (const ColumnLayout& child : field.children) {
      children.push_back(
          assemble(child, leaves, shape.offsets ? field.definition + 1 : exists, shape.childSize));
    }
    return Column::nested(field.field.type, size, shape.offsets, std::move(children),
                          shape.validity);
  }

  const ColumnLayout& column_;
  const InputFile& file_;
  std::deque<LeafReader> readers_;
};

}  // namespace

std::unique_ptr<ChunkReader> makeNestedReader(const ColumnLayout& column, const RowGroup& group,
                                              const ReadContext& context) {
  try {
    return std::make_unique<NestedReader>(column, group, context);
  } catch (const Error& error) {
    throwWithinColumn(error, context.file, column.field.name);
  }
}

}  // namespace tarn::parquet
