// NOT, XOR and the tests for NULL. AND and OR skip rows, so they belong to the evaluator.
#include "function/registry.h"

namespace tarn {
namespace {

ColumnPtr logicalNot(Arguments arguments, size_t rows) {
  const ColumnPtr input = decode(arguments[0]);
  const Buffer truths = Buffer::allocate<bool>(rows);
  std::transform(input->values<int8_t>(), input->values<int8_t>() + rows, truths.as<bool>(),
                 std::logical_not<>());
  return Column::flat(TypeKind::Boolean, rows, truths, input->validity());
}

Binder nullTest(bool wantsNull) {
  const auto kernel = [wantsNull](Arguments arguments, size_t rows) {
    const Column& input = *arguments[0];
    const Buffer truths = Buffer::allocate<bool>(rows);
    for (size_t row = 0; row < rows; ++row) {
      truths.as<bool>()[row] = input.isNull(row) == wantsNull;
    }
    return Column::flat(TypeKind::Boolean, rows, truths);
  };
  return [kernel](std::span<const Argument> arguments) {
    return ScalarBinding{.parameters = {arguments[0].type},
                         .result = TypeKind::Boolean,
                         .traits = {.propagatesNull = false},
                         .kernel = kernel};
  };
}

}  // namespace

void registerLogic(FunctionRegistry& registry) {
  const Type boolean = TypeKind::Boolean;
  registry.add({"not"}, {.parameters = {boolean}, .result = boolean, .kernel = logicalNot});
  registry.addRowwise<int8_t, int8_t, int8_t>({"xor"}, {boolean, boolean}, boolean,
                                              std::not_equal_to<>());
  registry.add({"is_null", "isnull"}, 1, 1, nullTest(true));
  registry.add({"is_not_null"}, 1, 1, nullTest(false));
}

}  // namespace tarn
