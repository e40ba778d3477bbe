// Functions that choose among their arguments. Those that skip some are nodes of the evaluator.
#include <algorithm>

#include "function/coercion.h"
#include "function/collections.h"
#include "function/families.h"
#include "function/temporal.h"
#include "vector/dispatch.h"
#include "vector/ordering.h"

namespace tarn::functions {
namespace {

/// The type at which all the arguments compare.
std::optional<Type> typeToCompare(Call call) {
  const bool hasDate = std::ranges::any_of(call, &Type::isTemporal, &Argument::type);
  std::optional<Type> common = Type();
  for (const Argument& argument : call) {
    const bool isDateLiteral = hasDate && argument.constant && argument.type.isString();
    common = common
                 ? comparisonType(*common, isDateLiteral ? temporalType(argument) : argument.type)
                 : common;
  }
  return common;
}

ColumnPtr chooseExtreme(const Type& type, Arguments arguments, size_t rows, bool greatest) {
  return dispatchScalar(type.physical(), [&]<typename T> {
    const std::vector<Operand<T>> candidates(arguments.begin(), arguments.end());
    return generateRows<T>(type, rows, jointValidity(arguments, rows), [&](size_t row) {
      T best = candidates.front()[row];
      for (const Operand<T>& candidate : candidates) {
        best = (greatest ? sqlLess(best, candidate[row]) : sqlLess(candidate[row], best))
                   ? candidate[row]
                   : best;
      }
      return best;
    });
  });
}

Binder extreme(bool greatest) {
  return [greatest](Call call) -> MaybeBinding {
    const std::optional<Type> type = typeToCompare(call);
    if (!type || type->isNested()) {
      return std::nullopt;
    }
    return bindAllAs(*type, call, *type, [=](Arguments arguments, size_t rows) {
      return chooseExtreme(*type, arguments, rows, greatest);
    });
  };
}

ColumnPtr findField(Arguments arguments, size_t rows) {
  std::vector<Operand<StringView>> keys;
  std::ranges::transform(arguments, std::back_inserter(keys), keysOf);
  return generateRows<int32_t>(TypeKind::Int, rows, {}, [&](size_t row) -> size_t {
    for (size_t i = 1; i < keys.size() && !arguments[0]->isNull(row); ++i) {
      if (keys[i][row] == keys[0][row]) {
        return i;
      }
    }
    return 0;
  });
}

MaybeBinding bindElement(Call call) {
  const auto kernel = [](Arguments arguments, size_t rows) {
    const Operand<int64_t> positions(arguments[0]);
    const std::vector<Operand<StringView>> texts(arguments.begin() + 1, arguments.end());
    return generateRows<StringView>(
        TypeKind::String, rows, arguments[0]->validity(), [&](size_t row) {
          const uint64_t index = static_cast<uint64_t>(positions[row]) - 1;
          return index < texts.size() && !texts[index].isNull(row)
                     ? std::optional(texts[index][row].view())
                     : std::nullopt;
        });
  };
  ScalarBinding binding =
      bindAllAs(TypeKind::String, call, TypeKind::String, kernel, {.propagatesNull = false});
  binding.parameters.front() = TypeKind::BigInt;
  return binding;
}

}  // namespace

void addConditionals(Registry& registry) {
  registry.describe({"if", "(condition, then, else) -> their common type",
                     "`then` if the condition is TRUE, and otherwise `else`.",
                     "if(1 > 2, 'a', 'b')", "b"});
  registry.describe({"ifnull nvl", "(x, otherwise) -> their common type", "`x` unless it is NULL.",
                     "ifnull(NULL, 10)", "10"});
  registry.describe({"coalesce", "(x, ...) -> their common type", "The first that is not NULL.",
                     "coalesce(NULL, NULL, 3)", "3"});
  registry.describe({"nullif", "(x, y) -> the type of x",
                     "NULL if they are equal, and otherwise `x`.", "nullif(1, 1)", "NULL"});
  registry.add({"greatest", "(x, ...) -> their common type", "The greatest. NULL if any is.",
                "greatest(2, 7.5, 3)", "7.5"},
               {1}, extreme(true));
  registry.add({"least", "(x, ...) -> their common type", "The least. NULL if any is.",
                "least('b', 'a', 'c')", "a"},
               {1}, extreme(false));
  registry.add({"field", "(x, candidate, ...) -> INT",
                "The place of `x` among the candidates, or 0.", "field('b', 'a', 'b', 'c')", "2"},
               {2}, [](Call call) {
                 return typeToCompare(call).transform([&](const Type& type) {
                   return bindAllAs(type, call, TypeKind::Int, findField,
                                    {.propagatesNull = false});
                 });
               });
  registry.add(
      {"elt", "(n, text, ...) -> STRING", "The nth text, or NULL.", "elt(2, 'a', 'b', 'c')", "b"},
      {2}, bindElement);
}

}  // namespace tarn::functions
