#include "function/collections.h"

#include <algorithm>

#include "function/coercion.h"
#include "function/comparison.h"
#include "vector/ordered_bytes.h"

namespace tarn::functions {

std::optional<Type> elementTypeOf(const Type& type) {
  if (type.is(TypeKind::Array)) {
    return type.children().front().type;
  }
  return type.is(TypeKind::Null) ? std::optional(type) : std::nullopt;
}

std::optional<Type> commonArrayType(std::span<const Argument> arguments) {
  std::optional<Type> common = Type::array({});
  for (const Argument& argument : arguments) {
    common = common ? commonType(*common, argument.type) : common;
  }
  return common;
}

Type searchType(const Type& element, const Argument& wanted) {
  const auto [own, other] = comparisonOperands({.type = element}, wanted);
  return commonType(own, other).value_or(own);
}

void requireOneLength(std::string_view function, Items first, Items second) {
  if (first.size() != second.size()) {
    throwUser(ErrorCode::WrongArguments,
              "The arrays of '{}' must have one length, but they have {} and {} elements", function,
              first.size(), second.size());
  }
}

Operand<StringView> keysOf(const ColumnPtr& column) {
  return Operand<StringView>(column->isConstant()
                                 ? Column::constant(toOrderedBytes(column->base()), column->size())
                                 : toOrderedBytes(column));
}

ColumnPtr concatenateArrays(Arguments arrays, size_t rows) {
  const std::vector<Collections> sources(arrays.begin(), arrays.end());
  std::vector<ColumnPtr> parts;
  for (const Collections& source : sources) {
    parts.push_back(source.elements());
  }
  const ColumnPtr all = concatenate(parts.front()->type(), parts);
  const auto pick = [&](size_t row, std::vector<uint32_t>& items) {
    for (size_t start = 0; const Collections& source : sources) {
      for (const uint32_t item : source[row]) {
        items.push_back(start + item);
      }
      start += source.elements()->size();
    }
  };
  return pickCollections(arrays[0]->type(), {&all, 1}, rows, jointValidity(arrays, rows), pick);
}

ColumnPtr interleave(const Type& element, Arguments columns, size_t rows) {
  const ColumnPtr all = concatenate(element, columns);
  return pickCollections(Type::array(element), {&all, 1}, rows, {}, [&](size_t row, auto& items) {
    for (size_t column = 0; column < columns.size(); ++column) {
      items.push_back((column * rows) + row);
    }
  });
}

ColumnPtr withUniqueKeys(const ColumnPtr& maps) {
  const Collections entries(maps);
  const Operand<StringView> keys = keysOf(entries.elements());
  const auto keyOf = [&](uint32_t item) -> const StringView& { return keys[item]; };
  std::vector<uint32_t> own;
  return pickCollections(maps->type(), entries.children(), maps->size(), maps->validity(),
                         [&](size_t row, auto& items) {
                           own.assign_range(entries[row] | std::views::reverse);
                           std::ranges::stable_sort(own, {}, keyOf);
                           own.erase(std::ranges::unique(own, {}, keyOf).begin(), own.end());
                           std::ranges::sort(own);
                           items.append_range(own);
                         });
}

void StringsBuilder::add(std::optional<std::string_view> text) {
  if (arena_.allocatedBytes() + (views_.size() * sizeof(StringView)) > kMostBatchBytes) {
    throwBatchTooLarge();
  }
  if (!text) {
    nulls_.push_back(views_.size());
  }
  views_.push_back(arena_.store(text.value_or("")));
}

ColumnPtr StringsBuilder::finish(const Type& type) const {
  const Buffer values = Buffer::allocate<StringView>(views_.size());
  std::ranges::copy(views_, values.as<StringView>());
  const Buffer validity = nulls_.empty() ? Buffer() : bits::allSet(views_.size());
  for (const uint32_t row : nulls_) {
    bits::clear(validity.as<uint64_t>(), row);
  }
  return Column::flat(type, views_.size(), values, validity, arena_.owners());
}

}  // namespace tarn::functions
