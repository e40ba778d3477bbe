// Functions that make arrays.
#include "function/coercion.h"
#include "function/collections.h"
#include "function/families.h"

namespace tarn::functions {
namespace {

MaybeBinding bindArray(Call call) {
  std::optional<Type> element = Type();
  for (const Argument& argument : call) {
    element = element ? commonType(*element, argument.type) : element;
  }
  return element.transform([&](const Type& type) {
    const auto kernel = [type](Arguments values, size_t rows) {
      return interleave(type, values, rows);
    };
    return bindAllAs(type, call, Type::array(type), kernel, {.propagatesNull = false});
  });
}

void requireElements(Int128 count, Text function) {
  if (count > kMostGeneratedElements) {
    throwError(ErrorKind::Resource, ErrorCode::OutOfRange,
               "The result of '{}' would pass the limit of {} elements", function,
               kMostGeneratedElements);
  }
}

ColumnPtr makeRanges(const Type& result, Arguments arguments, size_t rows) {
  const Operand<int32_t> starts(arguments[0]);
  const Operand<int32_t> ends(arguments[1]);
  const Operand<int32_t> steps(arguments[2]);
  const Buffer present = jointValidity(arguments, rows);
  const Buffer validity = bits::generate(rows, [&](size_t row) {
    return isValid(present, row) && starts[row] >= 0 && ends[row] >= 0 && steps[row] > 0;
  });
  const Buffer offsets = Buffer::zeroed<uint32_t>(rows + 1);
  auto* offset = offsets.as<uint32_t>();
  for (size_t row = 0; row < rows; ++row) {
    const bool filled = isValid(validity, row) && starts[row] < ends[row];
    const int32_t count = filled ? ((ends[row] - starts[row] - 1) / steps[row]) + 1 : 0;
    requireElements(count, "array_range");
    offset[row + 1] = offset[row] + count;
    if (offset[row + 1] > kMostBatchElements) {
      throwBatchTooLarge();
    }
  }
  const Buffer values = Buffer::allocate<int32_t>(offset[rows]);
  for (size_t row = 0; row < rows; ++row) {
    for (uint32_t item = offset[row]; item < offset[row + 1]; ++item) {
      values.as<int32_t>()[item] =
          starts[row] + (static_cast<int32_t>(item - offset[row]) * steps[row]);
    }
  }
  return Column::nested(result, rows, offsets, {Column::flat(TypeKind::Int, offset[rows], values)},
                        validity);
}

MaybeBinding bindRange(Call call) {
  const auto isNumber = [](const Type& type) { return type.kind() <= TypeKind::Decimal; };
  if (!std::ranges::all_of(call, isNumber, &Argument::type)) {
    return std::nullopt;
  }
  const Type result = Type::array(TypeKind::Int);
  const auto kernel = [result](Arguments given, size_t rows) {
    const auto number = [&](int value) {
      return Column::constant(Value::integer(TypeKind::Int, value), rows);
    };
    const std::array all = {given.size() == 1 ? number(0) : given[0],
                            given[given.size() == 1 ? 0 : 1],
                            given.size() == 3 ? given[2] : number(1)};
    return makeRanges(result, all, rows);
  };
  return bindAllAs(TypeKind::Int, call, result, kernel, {.canFail = true});
}

MaybeBinding bindRepeat(Call call) {
  const Type result = Type::array(call[0].type);
  const auto kernel = [result](Arguments arguments, size_t rows) {
    const Operand<int64_t> counts(arguments[1]);
    return pickCollections(result, arguments.first(1), rows, arguments[1]->validity(),
                           [&](size_t row, auto& items) {
                             requireElements(counts[row], "array_repeat");
                             items.insert(items.end(), std::max<int64_t>(counts[row], 0), row);
                           });
  };
  return ScalarBinding{.parameters = {call[0].type, TypeKind::BigInt},
                       .result = result,
                       .traits = {.canFail = true, .propagatesNull = false},
                       .kernel = kernel};
}

Binder pusher(bool atEnd) {
  return [atEnd](Call call) -> MaybeBinding {
    const std::optional<Type> type =
        commonArrayType(std::array{call[0], Argument{.type = Type::array(call[1].type)}});
    if (!type) {
      return std::nullopt;
    }
    const Type& element = type->children().front().type;
    const auto kernel = [=](Arguments arguments, size_t rows) {
      const ColumnPtr one = interleave(element, arguments.subspan(1), rows);
      return concatenateArrays(std::array{atEnd ? arguments[0] : one, atEnd ? one : arguments[0]},
                               rows);
    };
    return ScalarBinding{.parameters = {*type, element},
                         .result = *type,
                         .traits = {.propagatesNull = false},
                         .kernel = kernel};
  };
}

ColumnPtr zip(const Type& result, Arguments arguments, size_t rows) {
  const std::vector<Collections> arrays(arguments.begin(), arguments.end());
  const Buffer validity = jointValidity(arguments, rows);
  std::vector<ColumnPtr> fields;
  Buffer offsets;
  for (size_t i = 0; i < arrays.size(); ++i) {
    const auto pick = [&](size_t row, auto& items) {
      requireOneLength("array_zip", arrays[i][row], arrays.front()[row]);
      items.append_range(arrays[i][row]);
    };
    const ColumnPtr own =
        pickCollections(arguments[i]->type(), arrays[i].children(), rows, validity, pick);
    fields.push_back(own->children().front());
    offsets = own->data();
  }
  const ColumnPtr structs =
      Column::nested(result.children().front().type, fields.front()->size(), {}, fields);
  return Column::nested(result, rows, offsets, {structs}, validity);
}

MaybeBinding bindZip(Call call) {
  std::vector<Field> fields;
  std::vector<Type> parameters;
  for (const Argument& argument : call) {
    const Type element = elementTypeOf(argument.type).value_or(argument.type);
    fields.push_back({.name = std::to_string(fields.size() + 1), .type = element});
    parameters.push_back(Type::array(element));
  }
  return Overload(parameters, Type::array(Type::structOf(fields)), zip).failing().bind();
}

MaybeBinding bindFlatten(Call call) {
  const std::optional<Type> inner = elementTypeOf(call[0].type);
  if (!inner || !inner->is(TypeKind::Array)) {
    return std::nullopt;
  }
  return bindAllAs(call[0].type, call, *inner, [type = *inner](Arguments arguments, size_t rows) {
    const Collections outer(arguments[0]);
    const Collections arrays(outer.elements());
    return pickCollections(type, arrays.children(), rows, arguments[0]->validity(),
                           [&](size_t row, auto& items) {
                             for (const uint32_t array : outer[row]) {
                               items.append_range(arrays.isNull(array) ? Items() : arrays[array]);
                             }
                           });
  });
}

}  // namespace

void addArrayBuilders(Registry& registry) {
  registry.add({"array", "(x, ...) -> ARRAY", "The same as `[x, ...]`.", "array(1, NULL, 3)",
                "[1, null, 3]"},
               {0}, bindArray);
  registry.add(
      {"array_range sequence", "([start, ]end[, step]) -> ARRAY<INT>",
       "The integers from `start`, or 0, up to but without `end`. NULL if one is negative.",
       "array_range(2, 8, 2)", "[2, 4, 6]"},
      {1, 3}, bindRange);
  registry.add({"array_repeat", "(x, n) -> ARRAY", "`x`, `n` times.", "array_repeat('a', 2)",
                R"(["a", "a"])"},
               {2, 2}, bindRepeat);
  registry.add({"array_concat", "(array, ...) -> ARRAY", "The elements of all.",
                "array_concat([1, 2], [2, 3])", "[1, 2, 2, 3]"},
               {1}, [](Call call) {
                 return commonArrayType(call).transform([&](const Type& type) {
                   return bindAllAs(type, call, type, concatenateArrays);
                 });
               });
  registry.add({"array_pushback array_append", "(array, x) -> ARRAY", "With `x` at the end.",
                "array_pushback([1, 2], 3)", "[1, 2, 3]"},
               {2, 2}, pusher(true));
  registry.add({"array_pushfront", "(array, x) -> ARRAY", "With `x` at the start.",
                "array_pushfront([1, 2], 3)", "[3, 1, 2]"},
               {2, 2}, pusher(false));
  registry.add({"array_zip", "(array, ...) -> ARRAY<STRUCT>",
                "A struct for each position of arrays of one length.", "array_zip(['a'], [1])",
                R"([{"1":"a", "2":1}])"},
               {1}, bindZip);
  registry.add({"array_flatten", "(arrays) -> ARRAY", "The elements of an array's arrays.",
                "array_flatten([[1, 2], [3]])", "[1, 2, 3]"},
               {1, 1}, bindFlatten);
  registry.describe({"array_map", "(lambda, array, ...) -> ARRAY",
                     "The lambda's value at each position. Every lambda has a parameter for each "
                     "array, and these have one length.",
                     "array_map((x, y) -> x * y, [1, 2], [10, 20])", "[10, 40]"});
}

}  // namespace tarn::functions
