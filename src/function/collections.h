// Reading and building columns of arrays and maps. Most functions only choose items, by their row
// numbers in the child column, and compare them by their ordered bytes, so that one piece of code
// serves every element type.
#pragma once

#include <ranges>
#include <vector>

#include "function/kernel.h"
#include "function/result_limits.h"
#include "function/scalar_function.h"
#include "vector/reshape.h"

namespace tarn::functions {

/// Row numbers in a collection's child columns.
using Items = std::ranges::iota_view<uint32_t, uint32_t>;

/// The elements of an ARRAY, and NULL for those of a bare NULL. Nothing for other types.
std::optional<Type> elementTypeOf(const Type& type);

/// The type at which all the arguments meet, as CASE's branches do. It must be an ARRAY or NULL.
std::optional<Type> commonArrayType(std::span<const Argument> arguments);

/// The type at which a value is looked for among elements. As in a comparison, a literal takes the
/// elements' type where that loses nothing.
Type searchType(const Type& element, const Argument& wanted);

/// Reads an ARRAY or MAP argument by row, whatever its encoding. A constant is not expanded.
class Collections {
 public:
  explicit Collections(const ColumnPtr& column)
      : mask_(column->isConstant() ? 0 : SIZE_MAX), flat_(operandValues(column, 0)) {}

  /// Those of a NULL row mean nothing.
  Items operator[](size_t row) const {
    return Items(flat_->offsets()[row & mask_], flat_->offsets()[(row & mask_) + 1]);
  }
  bool isNull(size_t row) const { return flat_->isNull(row & mask_); }

  /// An array's elements, or a map's keys.
  const ColumnPtr& elements() const { return flat_->children().front(); }
  std::span<const ColumnPtr> children() const { return flat_->children(); }

 private:
  size_t mask_;
  ColumnPtr flat_;
};

/// Throws a user error if two arrays that `function` pairs up differ in length.
void requireOneLength(std::string_view function, Items first, Items second);

/// A column's values as keys that compare as the values do, with NULL first and equal to itself.
Operand<StringView> keysOf(const ColumnPtr& column);

/// A column of arrays or maps, made of the rows of `children` that `pick(row, items)` appends for
/// each row that `validity` keeps.
template <typename Pick>
ColumnPtr pickCollections(const Type& type, std::span<const ColumnPtr> children, size_t rows,
                          const Buffer& validity, Pick pick) {
  const Buffer offsets = Buffer::zeroed<uint32_t>(rows + 1);
  std::vector<uint32_t> items;
  for (size_t row = 0; row < rows; ++row) {
    if (isValid(validity, row)) {
      pick(row, items);
    }
    if (items.size() > kMostBatchElements) {
      throwBatchTooLarge();
    }
    offsets.as<uint32_t>()[row + 1] = items.size();
  }
  std::vector<ColumnPtr> picked;
  for (const ColumnPtr& child : children) {
    picked.push_back(flatten(takeOrNull(child, items)));
  }
  return Column::nested(type, rows, offsets, std::move(picked), validity);
}

/// Each row's arrays, one after the other. They have one type.
ColumnPtr concatenateArrays(Arguments arrays, size_t rows);

/// Arrays whose elements are the same row of each of `columns`, which have the element type.
ColumnPtr interleave(const Type& element, Arguments columns, size_t rows);

/// The same maps, each with only the last entry of a key that repeats.
ColumnPtr withUniqueKeys(const ColumnPtr& maps);

/// Collects strings whose number is not known in advance.
class StringsBuilder {
 public:
  /// Nothing adds a NULL.
  void add(std::optional<std::string_view> text);
  size_t size() const { return views_.size(); }
  ColumnPtr finish(const Type& type) const;

 private:
  std::vector<StringView> views_;
  std::vector<uint32_t> nulls_;
  StringArena arena_;
};

}  // namespace tarn::functions
