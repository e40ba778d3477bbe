// Functions that make one value of an array.
#include <algorithm>

#include "function/collections.h"
#include "function/families.h"

namespace tarn::functions {
namespace {

MaybeBinding bindSize(Call call) {
  const std::optional<Type> type =
      call[0].type.is(TypeKind::Map) ? call[0].type : commonArrayType(call);
  return type.transform([&](const Type& own) {
    return bindAllAs(own, call, TypeKind::BigInt, [](Arguments arguments, size_t rows) {
      const Collections collections(arguments[0]);
      return generateRows<int64_t>(TypeKind::BigInt, rows, arguments[0]->validity(),
                                   [&](size_t row) { return collections[row].size(); });
    });
  });
}

/// Runs an aggregate function with each array as a group.
ColumnPtr aggregateEach(const AggregateFunction& function, const ColumnPtr& column) {
  const Collections arrays(column);
  std::vector<uint32_t> items;
  std::vector<uint32_t> groups;
  for (uint32_t row = 0; row < column->size(); ++row) {
    items.append_range(arrays.isNull(row) ? Items() : arrays[row]);
    groups.resize(items.size(), row);
  }
  const size_t stride = function.stateSize();
  const Buffer memory = Buffer::zeroed(column->size() * stride);
  const States states{.first = memory.as(), .stride = stride};
  StringArena arena;
  if (!items.empty()) {
    function.update(states, groups.data(),
                    {.columns = {take(arrays.elements(), items)}, .rows = items.size()}, arena);
  }
  return function.finish(states, column->size());
}

Binder aggregating(Text name) {
  return [name](Call call) {
    return elementTypeOf(call[0].type).transform([&](const Type& element) {
      const AggregateSignature signature = resolveAggregate(name, {&element, 1});
      const std::shared_ptr function = makeAggregate(signature);
      return bindAllAs(Type::array(signature.parameters.front()), call, signature.result,
                       [function](Arguments arguments, size_t) {
                         return aggregateEach(*function, arguments[0]);
                       },
                       {.canFail = name == "sum" || name == "avg"});
    });
  };
}

ColumnPtr join(Arguments arguments, size_t rows) {
  const Collections arrays(arguments[0]);
  const Operand<StringView> elements(arrays.elements());
  const Operand<StringView> separators(arguments[1]);
  const Operand<StringView> nulls(arguments.back());
  std::string out;
  return generateRows<StringView>(
      TypeKind::String, rows, jointValidity(arguments, rows), [&](size_t row) -> Text {
        out.clear();
        Text separator;
        for (const uint32_t item : arrays[row]) {
          if (!elements.isNull(item) || arguments.size() == 3) {
            out += std::exchange(separator, separators[row].view());
            out += elements.isNull(item) ? nulls[row].view() : elements[item].view();
            requireGeneratedBytes(out.size(), "array_join");
          }
        }
        return out;
      });
}

MaybeBinding bindJoin(Call call) {
  return elementTypeOf(call[0].type).transform([&](const Type& /*element*/) {
    ScalarBinding binding = bindAllAs(TypeKind::String, call, TypeKind::String, join);
    binding.parameters.front() = Type::array(TypeKind::String);
    return binding;
  });
}

/// What there is to know of an array of truths.
struct Tally {
  int64_t trues = 0;
  int64_t nulls = 0;
  int64_t falses = 0;
  /// The positions of TRUEs, or 0.
  int64_t first = 0;
  int64_t last = 0;
};

/// With `nullIsEmpty`, a NULL array has the answer of an empty one.
template <typename Out, typename Answer>
Binder tallying(const Type& result, Answer answer, bool nullIsEmpty = false) {
  const auto kernel = [=](Arguments arguments, size_t rows) {
    const Collections arrays(arguments[0]);
    const Operand<int8_t> truths(arrays.elements());
    const Buffer validity = nullIsEmpty ? Buffer() : arguments[0]->validity();
    return generateRows<Out>(result, rows, validity, [&](size_t row) {
      Tally tally;
      for (const uint32_t item : arrays.isNull(row) ? Items() : arrays[row]) {
        if (truths.isNull(item) || truths[item] == 0) {
          ++(truths.isNull(item) ? tally.nulls : tally.falses);
          continue;
        }
        tally.last = item - arrays[row].front() + 1;
        tally.first = tally.trues++ == 0 ? tally.last : tally.first;
      }
      return answer(tally);
    });
  };
  return [=](Call call) {
    return bindAllAs(Type::array(TypeKind::Boolean), call, result, kernel,
                     {.propagatesNull = !nullIsEmpty});
  };
}

void addTests(Registry& registry) {
  const Type number = TypeKind::BigInt;
  const Type truth = TypeKind::Boolean;
  registry.add({"array_exists", "(lambda, array, ...) or (array) -> ARRAY<BOOLEAN>",
                "The truth at each position.", "array_exists(x -> x > 1, [1, 2])", "[0, 1]"},
               {1, 1}, [truth](Call call) {
                 return bindAllAs(Type::array(truth), call, Type::array(truth), firstArgument);
               });
  registry.add({"array_count", "(lambda, array, ...) or (array) -> BIGINT",
                "How many are TRUE; 0 for NULL.", "array_count(x -> x > 1, [1, 2, 3])", "2"},
               {1, 1}, tallying<int64_t>(number, [](Tally tally) { return tally.trues; }, true));
  registry.add({"array_first_index", "(lambda, array, ...) -> BIGINT",
                "Where it is first TRUE, or 0.", "array_first_index(x -> x > 1, [1, 2, 3])", "2"},
               {1, 1}, tallying<int64_t>(number, [](Tally tally) { return tally.first; }));
  registry.add({"array_last_index", "(lambda, array, ...) -> BIGINT",
                "Where it is last TRUE, or 0.", "array_last_index(x -> x > 1, [1, 2, 3])", "3"},
               {1, 1}, tallying<int64_t>(number, [](Tally tally) { return tally.last; }));
  registry.add({"array_match_any", "(lambda, array, ...) -> BOOLEAN", "The OR of its values.",
                "array_match_any(x -> x > 2, [1, 3])", "1"},
               {1, 1}, tallying<int8_t>(truth, [](Tally tally) {
                 return onlyIf(tally.trues > 0 || tally.nulls == 0, tally.trues > 0);
               }));
  registry.add({"array_match_all", "(lambda, array, ...) -> BOOLEAN", "The AND of its values.",
                "array_match_all(x -> x > 2, [1, 3])", "0"},
               {1, 1}, tallying<int8_t>(truth, [](Tally tally) {
                 return onlyIf(tally.falses > 0 || tally.nulls == 0, tally.falses == 0);
               }));
}

}  // namespace

void addArrayReductions(Registry& registry) {
  registry.add({"size array_size cardinality map_size", "(array or map) -> BIGINT",
                "The number of elements or entries.", "size([1, NULL])", "2"},
               {1, 1}, bindSize);
  registry.add({"array_min", "(array) -> an element", "The min() of the elements.",
                "array_min([3, NULL, 1])", "1"},
               {1, 1}, aggregating("min"));
  registry.add({"array_max", "(array) -> an element", "The max() of the elements.",
                "array_max([3, NULL, 1])", "3"},
               {1, 1}, aggregating("max"));
  registry.add({"array_sum", "(array) -> number", "The sum() of the elements.",
                "array_sum([3, NULL, 1])", "4"},
               {1, 1}, aggregating("sum"));
  registry.add({"array_avg", "(array) -> number", "The avg() of the elements.",
                "array_avg([2, NULL, 1])", "1.5"},
               {1, 1}, aggregating("avg"));
  registry.add({"array_join", "(array, separator[, null]) -> STRING",
                "The elements as text. NULLs are skipped unless a text for them is given.",
                "array_join([1, NULL, 3], '_', '?')", "1_?_3"},
               {2, 3}, bindJoin);
  addTests(registry);
}

}  // namespace tarn::functions
