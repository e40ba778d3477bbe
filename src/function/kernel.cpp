#include "function/kernel.h"

#include <cstring>

#include "function/result_limits.h"

namespace tarn {

ColumnPtr operandValues(const ColumnPtr& column, size_t width) {
  ColumnPtr flat = decode(column->isConstant() ? column->base() : column);
  if (widthOf(flat->physical()) == width) {
    return flat;
  }
  check(width == sizeof(Int128), "a kernel reads a column at another width");
  return Column::flat(TypeKind::LargeInt, flat->size(), wideValues(*flat), flat->validity());
}

Buffer jointValidity(Arguments arguments, size_t rows) {
  Buffer validity;
  for (const ColumnPtr& argument : arguments) {
    validity = bits::intersect(validity, argument->validity(), rows);
  }
  return validity;
}

ResultBuffers::ResultBuffers(size_t rows, size_t width, const Buffer& validity)
    : rows_(rows),
      width_(width),
      values_(validity ? Buffer::zeroed(rows * width) : Buffer::allocate(rows * width)),
      // A copy, as setNull() writes to it.
      validity_(validity ? bits::intersect(validity, validity, rows) : Buffer()) {}

ResultBuffers::~ResultBuffers() = default;

void ResultBuffers::setNull(size_t row) {
  if (!validity_) {
    validity_ = bits::allSet(rows_);
  }
  bits::clear(validity_.as<uint64_t>(), row);
  std::memset(values_.as() + (row * width_), 0, width_);
}

void ResultBuffers::setString(size_t row, std::string_view text) {
  if (arena_.allocatedBytes() > kMostBatchBytes) [[unlikely]] {
    throwBatchTooLarge();
  }
  values<StringView>()[row] = arena_.store(text);
}

ColumnPtr ResultBuffers::finish(const Type& type) const {
  return Column::flat(type, rows_, values_, validity_, arena_.owners());
}

ColumnPtr relabel(const ColumnPtr& column, const Type& type) {
  const ColumnPtr flat = flatten(column);
  return Column::flat(type, flat->size(), flat->data(), flat->validity(), flat->strings());
}

ColumnPtr addNulls(const ColumnPtr& column, const Buffer& validity) {
  return validity
             ? column->withValidity(bits::intersect(column->validity(), validity, column->size()))
             : column;
}

}  // namespace tarn
