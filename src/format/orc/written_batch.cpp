#include "format/orc/written_batch.h"

#include <algorithm>

#include "base/error.h"
#include "format/file_format.h"
#include "function/cast.h"
#include "vector/calendar.h"
#include "vector/dispatch.h"
#include "vector/reshape.h"

namespace tarn::orc {
namespace {

library::TypeKind scalarKind(TypeKind kind) {
  switch (kind) {
    case TypeKind::Null:
    case TypeKind::Boolean:
      return library::BOOLEAN;
    case TypeKind::TinyInt:
      return library::BYTE;
    case TypeKind::SmallInt:
      return library::SHORT;
    case TypeKind::Int:
      return library::INT;
    case TypeKind::BigInt:
      return library::LONG;
    case TypeKind::Float:
      return library::FLOAT;
    case TypeKind::Double:
      return library::DOUBLE;
    case TypeKind::Date:
      return library::DATE;
    case TypeKind::DateTime:
      return library::TIMESTAMP;
    case TypeKind::Binary:
    case TypeKind::Bitmap:
    case TypeKind::Hll:
      return library::BINARY;
    default:
      return library::STRING;
  }
}

std::unique_ptr<library::Type> libraryTypeOf(const Type& type) {
  const std::span<const Field> children = type.children();
  switch (type.kind()) {
    case TypeKind::Array:
      return library::createListType(libraryTypeOf(children[0].type));
    case TypeKind::Map:
      return library::createMapType(libraryTypeOf(children[0].type),
                                    libraryTypeOf(children[1].type));
    case TypeKind::Struct:
      return typeToWrite(children);
    case TypeKind::Decimal:
      return library::createDecimalType(type.precision(), type.scale());
    default:
      return library::createPrimitiveType(scalarKind(type.kind()));
  }
}

class BatchFiller {
 public:
  /// `validity` is that of the struct around it. The library skips a field's row only if the field
  /// itself is NULL there.
  void fill(const ColumnPtr& encoded, const Buffer& validity, library::ColumnVectorBatch& target) {
    ColumnPtr column = flatten(encoded);
    if (validity) {
      column = column->withValidity(bits::intersect(validity, column->validity(), column->size()));
    }
    if (dynamic_cast<library::StringVectorBatch*>(&target) != nullptr &&
        !column->type().isBytes()) {
      column = flatten(castColumn(column, TypeKind::String));
    }
    kept_.push_back(column);
    target.resize(column->size());
    target.numElements = column->size();
    target.hasNulls = column->mayHaveNulls();
    for (size_t row = 0; row < column->size(); ++row) {
      target.notNull[row] = column->isNull(row) ? 0 : 1;
    }
    fillValues(*column, target);
  }

  std::vector<ColumnPtr> kept() && { return std::move(kept_); }

 private:
  void fillValues(const Column& column, library::ColumnVectorBatch& target) {
    if (auto* structs = dynamic_cast<library::StructVectorBatch*>(&target)) {
      for (const auto [child, field] : std::views::zip(column.children(), structs->fields)) {
        fill(child, column.validity(), *field);
      }
    } else if (auto* lists = dynamic_cast<library::ListVectorBatch*>(&target)) {
      fillItems(column, lists->offsets.data(), {lists->elements.get()});
    } else if (auto* maps = dynamic_cast<library::MapVectorBatch*>(&target)) {
      fillItems(column, maps->offsets.data(), {maps->keys.get(), maps->elements.get()});
    } else if (auto* strings = dynamic_cast<library::StringVectorBatch*>(&target)) {
      fillStrings(column, *strings);
    } else if (auto* times = dynamic_cast<library::TimestampVectorBatch*>(&target)) {
      fillTimes(column, *times);
    } else if (auto* wide = dynamic_cast<library::Decimal128VectorBatch*>(&target)) {
      for (size_t row = 0; row < column.size(); ++row) {
        const Int128 value = column.values<Int128>()[row];
        wide->values[row] = {static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value)};
      }
    } else if (auto* narrow = dynamic_cast<library::Decimal64VectorBatch*>(&target)) {
      copyNumbers(column, narrow->values.data());
    } else if (auto* reals = dynamic_cast<library::DoubleVectorBatch*>(&target)) {
      copyNumbers(column, reals->data.data());
    } else {
      copyNumbers(column, dynamic_cast<library::LongVectorBatch&>(target).data.data());
    }
  }

  void fillItems(const Column& column, int64_t* offsets,
                 std::initializer_list<library::ColumnVectorBatch*> targets) {
    std::vector<uint32_t> items;
    offsets[0] = 0;
    for (size_t row = 0; row < column.size(); ++row) {
      if (!column.isNull(row)) {
        items.append_range(std::views::iota(column.offsets()[row], column.offsets()[row + 1]));
      }
      offsets[row + 1] = std::ssize(items);
    }
    for (const auto [child, target] : std::views::zip(column.children(), targets)) {
      fill(take(child, items), {}, *target);
    }
  }

  static void fillStrings(const Column& column, library::StringVectorBatch& target) {
    for (size_t row = 0; row < column.size(); ++row) {
      const StringView& text = column.values<StringView>()[row];
      target.data[row] = const_cast<char*>(text.data());
      target.length[row] = text.size();
    }
  }

  static void fillTimes(const Column& column, library::TimestampVectorBatch& target) {
    for (size_t row = 0; row < column.size(); ++row) {
      const int64_t micros = column.values<int64_t>()[row];
      // Their seconds are rounded to zero, so every reader would take them for times in 1970.
      if (micros < 0 && micros >= kMicrosPerMilli - kMicrosPerSecond && !column.isNull(row)) {
        throwUser(ErrorCode::WrongArguments,
                  "ORC cannot hold a time within the last second of 1969, such as {}",
                  column.valueAt(row).toString());
      }
      target.data[row] = floorDivide(micros, kMicrosPerSecond);
      target.nanoseconds[row] = (micros - (target.data[row] * kMicrosPerSecond)) * kNanosPerMicro;
    }
  }

  template <typename Stored>
  static void copyNumbers(const Column& column, Stored* out) {
    dispatchNumber(column.physical(), [&]<typename T> {
      std::transform(column.values<T>(), column.values<T>() + column.size(), out,
                     [](T value) { return static_cast<Stored>(value); });
    });
  }

  std::vector<ColumnPtr> kept_;
};

}  // namespace

std::unique_ptr<library::Type> typeToWrite(std::span<const Field> fields) {
  requireDistinctNames(fields);
  std::unique_ptr<library::Type> type = library::createStructType();
  for (const Field& field : fields) {
    type->addStructField(field.name, libraryTypeOf(field.type));
  }
  return type;
}

std::vector<ColumnPtr> fillBatch(const Batch& batch, library::ColumnVectorBatch& target) {
  auto& root = dynamic_cast<library::StructVectorBatch&>(target);
  root.resize(batch.rows);
  root.numElements = batch.rows;
  std::fill_n(root.notNull.data(), batch.rows, 1);
  BatchFiller filler;
  for (const auto [column, field] : std::views::zip(batch.columns, root.fields)) {
    filler.fill(column, {}, *field);
  }
  return std::move(filler).kept();
}

}  // namespace tarn::orc
