#include "vector/column.h"

#include <concepts>
#include <utility>

#include "base/error.h"
#include "vector/dispatch.h"
#include "vector/string_arena.h"

namespace tarn {
namespace {

ColumnPtr nestedFromValues(const Type& type, std::span<const Value> values, Buffer validity) {
  const std::span<const Field> fields = type.children();
  const bool hasOffsets = !type.is(TypeKind::Struct);
  std::vector<std::vector<Value>> items(fields.size());
  const Buffer offsets = hasOffsets ? Buffer::zeroed<uint32_t>(values.size() + 1) : Buffer();
  for (size_t row = 0; row < values.size(); ++row) {
    if (!values[row].isNull()) {
      for (size_t next = 0; const Value& item : values[row].asNested()) {
        items[next++ % fields.size()].push_back(item);
      }
    }
    if (hasOffsets) {
      offsets.as<uint32_t>()[row + 1] = items.front().size();
    } else {
      for (std::vector<Value>& field : items) {
        field.resize(row + 1);
      }
    }
  }
  std::vector<ColumnPtr> children;
  children.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    children.push_back(Column::fromValues(fields[i].type, items[i]));
  }
  return Column::nested(type, values.size(), offsets, std::move(children), std::move(validity));
}

Value nestedValueAt(const Column& column, size_t row) {
  const bool hasOffsets = !column.type().is(TypeKind::Struct);
  const size_t begin = hasOffsets ? column.offsets()[row] : row;
  const size_t end = hasOffsets ? column.offsets()[row + 1] : row + 1;
  std::vector<Value> items;
  for (size_t item = begin; item < end; ++item) {
    for (const ColumnPtr& child : column.children()) {
      items.push_back(child->valueAt(item));
    }
  }
  return Value::nested(column.type(), std::move(items));
}

}  // namespace

StringOwners ownStrings(std::vector<Buffer> buffers) {
  return buffers.empty() ? nullptr : std::make_shared<std::vector<Buffer>>(std::move(buffers));
}

Column::Column(Private /*key*/, Type type, Encoding encoding, size_t size)
    : type_(std::move(type)), physical_(type_.physical()), encoding_(encoding), size_(size) {}

ColumnPtr Column::flat(Type type, size_t size, Buffer values, Buffer validity,
                       StringOwners strings) {
  auto column = std::make_shared<Column>(Private{}, std::move(type), Encoding::Flat, size);
  column->data_ = std::move(values);
  column->validity_ = std::move(validity);
  column->strings_ = std::move(strings);
  return column;
}

ColumnPtr Column::narrowDecimal(Type type, size_t size, Buffer values, Buffer validity) {
  auto column = std::make_shared<Column>(Private{}, std::move(type), Encoding::Flat, size);
  column->physical_ = Physical::Int64;
  column->data_ = std::move(values);
  column->validity_ = std::move(validity);
  return column;
}

ColumnPtr Column::constant(const Value& value, size_t size) {
  if (value.type().is(TypeKind::Decimal) &&
      (value.isNull() || magnitude(value.asInteger()) <= INT64_MAX)) {
    const Buffer stored = Buffer::allocate<int64_t>(1);
    *stored.as<int64_t>() = value.isNull() ? 0 : static_cast<int64_t>(value.asInteger());
    const Buffer validity = value.isNull() ? bits::allClear(1) : Buffer();
    return constant(narrowDecimal(value.type(), 1, stored, validity), size);
  }
  return constant(fromValues(value.type(), {&value, 1}), size);
}

ColumnPtr Column::constant(ColumnPtr base, size_t size) {
  check(base->isFlat() && base->size() == 1, "a constant's base is one flat row");
  auto column = std::make_shared<Column>(Private{}, base->type_, Encoding::Constant, size);
  column->physical_ = base->physical_;
  column->validity_ = base->isNull(0) ? bits::allClear(size) : Buffer();
  column->base_ = std::move(base);
  return column;
}

ColumnPtr Column::dictionary(ColumnPtr base, size_t size, Buffer indices, Buffer validity) {
  check(base->isFlat() && base->size() > 0, "a dictionary is flat and has entries");
  auto column = std::make_shared<Column>(Private{}, base->type_, Encoding::Dictionary, size);
  if (base->mayHaveNulls()) {
    validity = bits::intersect(validity,
                               bits::gather(base->validity_, {indices.as<uint32_t>(), size}), size);
  }
  column->physical_ = base->physical_;
  column->data_ = std::move(indices);
  column->validity_ = std::move(validity);
  column->base_ = std::move(base);
  return column;
}

ColumnPtr Column::nested(Type type, size_t size, Buffer offsets, std::vector<ColumnPtr> children,
                         Buffer validity) {
  check(type.children().size() == children.size(), "a nested column has its type's children");
  auto column = std::make_shared<Column>(Private{}, std::move(type), Encoding::Flat, size);
  column->data_ = std::move(offsets);
  column->children_ = std::move(children);
  column->validity_ = std::move(validity);
  return column;
}

ColumnPtr Column::fromValues(const Type& type, std::span<const Value> values) {
  Buffer validity;
  if (std::ranges::any_of(values, &Value::isNull)) {
    validity = bits::generate(values.size(), [&](size_t row) { return !values[row].isNull(); });
  }
  if (type.isNested()) {
    return nestedFromValues(type, values, validity);
  }
  return dispatchScalar(type.physical(), [&]<typename T> {
    const Buffer data = Buffer::zeroed<T>(values.size());
    StringArena arena;
    for (size_t row = 0; row < values.size(); ++row) {
      if (values[row].isNull()) {
        continue;
      }
      if constexpr (std::same_as<T, StringView>) {
        data.as<T>()[row] = arena.store(values[row].asBytes());
      } else if constexpr (std::floating_point<T>) {
        data.as<T>()[row] = static_cast<T>(values[row].asFloating());
      } else {
        data.as<T>()[row] = static_cast<T>(values[row].asInteger());
      }
    }
    return flat(type, values.size(), data, validity, arena.owners());
  });
}

ColumnPtr Column::withValidity(Buffer validity) const {
  auto column = std::make_shared<Column>(*this);
  if (isConstant() && validity) {
    // The rows no longer agree, so it becomes a dictionary of one entry.
    column->encoding_ = Encoding::Dictionary;
    column->data_ = Buffer::zeroed<uint32_t>(size_);
  }
  column->validity_ = std::move(validity);
  return column;
}

Value Column::valueAt(size_t row) const {
  if (isNull(row)) {
    return Value::null(type_);
  }
  if (!isFlat()) {
    return base_->valueAt(isConstant() ? 0 : indices()[row]);
  }
  if (type_.isNested()) {
    return nestedValueAt(*this, row);
  }
  return dispatchScalar(physical_, [&]<typename T> {
    if constexpr (std::same_as<T, StringView>) {
      return Value::bytes(type_, std::string(values<T>()[row].view()));
    } else if constexpr (std::floating_point<T>) {
      return Value::floating(type_, values<T>()[row]);
    } else {
      return Value::integer(type_, values<T>()[row]);
    }
  });
}

size_t Column::retainedBytes() const {
  size_t bytes = sizeof(Column) + data_.size() + validity_.size();
  if (base_) {
    bytes += base_->retainedBytes();
  }
  if (strings_) {
    for (const Buffer& owner : *strings_) {
      bytes += owner.size();
    }
  }
  for (const ColumnPtr& child : children_) {
    bytes += child->retainedBytes();
  }
  return bytes;
}

size_t Batch::retainedBytes() const {
  size_t bytes = sizeof(Batch);
  for (const ColumnPtr& column : columns) {
    bytes += column->retainedBytes();
  }
  return bytes;
}

}  // namespace tarn
