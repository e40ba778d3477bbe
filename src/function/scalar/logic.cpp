// NOT, XOR and the tests for NULL. AND and OR skip rows, so they belong to the evaluator.
#include "function/families.h"

namespace tarn::functions {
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
  return [kernel](Call arguments) {
    return ScalarBinding{.parameters = {arguments[0].type},
                         .result = TypeKind::Boolean,
                         .traits = {.propagatesNull = false},
                         .kernel = kernel};
  };
}

}  // namespace

void addLogic(Registry& registry) {
  registry.addOperator("not", {1, 1}, [](Call call) {
    return bindAllAs(TypeKind::Boolean, call, TypeKind::Boolean, logicalNot);
  });
  registry.addOperator("xor", {2, 2}, [](Call /*call*/) {
    return rowwise([](bool left, bool right) { return left != right; }).bind();
  });
  registry.add(
      {"is_null isnull", "(x) -> BOOLEAN", "The same as `x IS NULL`.", "isnull(1 / 0)", "1"},
      {1, 1}, nullTest(true));
  registry.addOperator("is_not_null", {1, 1}, nullTest(false));
}

}  // namespace tarn::functions
