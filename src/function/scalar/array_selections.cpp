// Functions that choose or reorder an array's elements. Positions count from 1, or from -1 at the
// end.
#include <algorithm>

#include "function/collections.h"
#include "function/families.h"
#include "vector/reshape.h"

namespace tarn::functions {
namespace {

/// Binds a function of an array and further arguments of fixed types, whose result is an array too.
Binder onArray(const std::vector<Type>& further, const Overload::Loop& loop,
               FunctionTraits traits = {}) {
  return [=](Call call) {
    return commonArrayType(call.first(1)).transform([&](const Type& type) {
      std::vector<Type> parameters = {type};
      parameters.append_range(further | std::views::take(call.size() - 1));
      return Overload(parameters, type, loop).with(traits).bind();
    });
  };
}

/// As an offset from the start, which lies outside the array for a position that does.
uint64_t offsetOf(int64_t position, Items items) {
  return static_cast<uint64_t>(position) + (position < 0 ? items.size() : -uint64_t{1});
}

ColumnPtr elementAt(const Type& /*result*/, Arguments arguments, size_t rows) {
  const Collections arrays(arguments[0]);
  const Operand<int64_t> positions(arguments[1]);
  std::vector<uint32_t> items(rows, kNoRow);
  for (size_t row = 0; row < rows; ++row) {
    const uint64_t offset = offsetOf(positions[row], arrays[row]);
    if (!arrays.isNull(row) && !positions.isNull(row) && offset < arrays[row].size()) {
      items[row] = arrays[row].front() + offset;
    }
  }
  return flatten(takeOrNull(arrays.elements(), items));
}

MaybeBinding bindElementAt(Call call) {
  const Type& type = call[0].type;
  if (type.is(TypeKind::Map) || type.is(TypeKind::Struct)) {
    return bindScalarFunction(type.is(TypeKind::Map) ? "$map_value" : "struct_element", call);
  }
  return elementTypeOf(type).transform([](const Type& element) {
    return Overload({Type::array(element), Type(TypeKind::BigInt)}, element, elementAt).bind();
  });
}

ColumnPtr sliceArrays(const Type& result, Arguments arguments, size_t rows) {
  const Collections arrays(arguments[0]);
  const Operand<int64_t> positions(arguments[1]);
  const Operand<int64_t> lengths(
      arguments.size() == 3 ? arguments[2] : Column::constant(Value::bigInt(INT64_MAX), rows));
  return pickCollections(result, arrays.children(), rows, jointValidity(arguments, rows),
                         [&](size_t row, auto& items) {
                           const Items all = arrays[row];
                           const uint64_t start =
                               std::min<uint64_t>(offsetOf(positions[row], all), all.size());
                           items.append_range(all | std::views::drop(start) |
                                              std::views::take(std::max<int64_t>(lengths[row], 0)));
                         });
}

/// `choose(all, items)` appends some of a row's items.
template <typename Choose>
Binder byPosition(Choose choose) {
  return onArray({}, [choose](const Type& result, Arguments arguments, size_t rows) {
    const Collections arrays(arguments[0]);
    return pickCollections(result, arrays.children(), rows, arguments[0]->validity(),
                           [&](size_t row, auto& items) { choose(arrays[row], items); });
  });
}

/// An element without a truth is dropped.
ColumnPtr filter(const Type& result, Arguments arguments, size_t rows) {
  const Collections arrays(arguments[0]);
  const Collections tests(arguments[1]);
  const Operand<int8_t> truths(tests.elements());
  return pickCollections(
      result, arrays.children(), rows, arguments[0]->validity(), [&](size_t row, auto& items) {
        for (const auto [item, test] :
             std::views::zip(arrays[row], tests.isNull(row) ? Items() : tests[row])) {
          if (!truths.isNull(test) && truths[test] != 0) {
            items.push_back(item);
          }
        }
      });
}

/// Sorts the first argument by the last, stably. Without keys it stays as it is.
ColumnPtr sortBy(Arguments arguments, size_t rows, bool descending) {
  const Collections arrays(arguments.front());
  const Collections sortKeys(arguments.back());
  const Operand<StringView> keys = keysOf(sortKeys.elements());
  return pickCollections(
      arguments[0]->type(), arrays.children(), rows, arguments[0]->validity(),
      [&](size_t row, auto& items) {
        const auto first = std::ssize(items);
        items.append_range(arrays[row]);
        if (sortKeys.isNull(row)) {
          return;
        }
        requireOneLength("array_sortby", arrays[row], sortKeys[row]);
        const uint32_t shift = *sortKeys[row].begin() - *arrays[row].begin();
        std::sort(items.begin() + first, items.end(), [&](uint32_t left, uint32_t right) {
          const auto order = keys[left + shift] <=> keys[right + shift];
          return order == 0 ? left < right : (order < 0) != descending;
        });
      });
}

Binder sorter(bool descending) {
  return [descending](Call call) -> MaybeBinding {
    const std::optional<Type> type = commonArrayType(call.first(1));
    const std::optional<Type> keys = commonArrayType(call.last(1));
    if (!type || !keys || !keys->isComparable()) {
      return std::nullopt;
    }
    const auto kernel = [descending](Arguments arguments, size_t rows) {
      return sortBy(arguments, rows, descending);
    };
    const bool paired = call.size() == 2;
    ScalarBinding binding =
        bindAllAs(*keys, call, *type, kernel, {.canFail = paired, .propagatesNull = !paired});
    binding.parameters.front() = *type;
    return binding;
  };
}

void addOrders(Registry& registry) {
  registry.add(
      {"array_reverse", "(array) -> ARRAY", "Backwards.", "array_reverse([1, 2, 3])", "[3, 2, 1]"},
      {1, 1},
      byPosition([](Items all, auto& items) { items.append_range(all | std::views::reverse); }));
  registry.add({"array_sort", "(array) -> ARRAY", "In ascending order, NULLs first.",
                "array_sort([3, NULL, 1])", "[null, 1, 3]"},
               {1, 1}, sorter(false));
  registry.add({"array_reverse_sort", "(array) -> ARRAY", "In descending order, NULLs last.",
                "array_reverse_sort([1, NULL, 3])", "[3, 1, null]"},
               {1, 1}, sorter(true));
  registry.add({"array_sortby", "(array, keys) or (lambda, array, ...) -> ARRAY",
                "In the order of the keys, or of the lambda's values.",
                "array_sortby(['a', 'b', 'c'], [3, 2, 1])", R"(["c", "b", "a"])"},
               {2, 2}, sorter(false));
}

}  // namespace

void addArraySelections(Registry& registry) {
  const Type number = TypeKind::BigInt;
  registry.add({"element_at", "(array, position) or (map, key) -> an element",
                "The same as `x[i]`. NULL if there is none.", "element_at([1, 2, 3], -1)", "3"},
               {2, 2}, bindElementAt);
  registry.add(
      {"array_slice", "(array, position[, length]) -> ARRAY", "The elements from a position.",
       "array_slice([1, 2, 3, 4, 5, 6], -4, 2)", "[3, 4]"},
      {2, 3}, onArray({number, number}, sliceArrays));
  registry.add({"array_popfront", "(array) -> ARRAY", "Without the first element.",
                "array_popfront([1, 2, 3])", "[2, 3]"},
               {1, 1}, byPosition([](Items all, auto& items) {
                 items.append_range(all | std::views::drop(1));
               }));
  registry.add({"array_popback", "(array) -> ARRAY", "Without the last element.",
                "array_popback([1, 2, 3])", "[1, 2]"},
               {1, 1}, byPosition([](Items all, auto& items) {
                 items.append_range(all | std::views::take(all.empty() ? 0 : all.size() - 1));
               }));
  registry.add(
      {"array_filter", "(array, truths) or (lambda, array, ...) -> ARRAY",
       "The elements for which it is TRUE.", "array_filter(x -> x > 1, [1, 2, NULL, 3])", "[2, 3]"},
      {2, 2}, onArray({Type::array(TypeKind::Boolean)}, filter, {.propagatesNull = false}));
  registry.describe({"array_first", "(lambda, array, ...) -> an element",
                     "The first element for which it is TRUE, or NULL.",
                     "array_first(x -> x > 1, [1, 2, 3])", "2"});
  registry.describe({"array_last", "(lambda, array, ...) -> an element",
                     "The last element for which it is TRUE, or NULL.",
                     "array_last(x -> x < 3, [1, 2, 3])", "2"});
  addOrders(registry);
}

}  // namespace tarn::functions
