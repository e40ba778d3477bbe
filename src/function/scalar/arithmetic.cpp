// The arithmetic and bit operators. Overflow is an error, and division by zero gives NULL.
#include <algorithm>
#include <cmath>
#include <functional>

#include "function/coercion.h"
#include "function/decimal.h"
#include "function/decimal_arithmetic.h"
#include "function/families.h"
#include "vector/dispatch.h"

namespace tarn::functions {
namespace {

template <char kOperation, typename In, typename Out>
bool overflows(In left, In right, Out& out) {
  if constexpr (std::floating_point<In>) {
    out = kOperation == '+' ? left + right : (kOperation == '-' ? left - right : left * right);
    return false;
  } else if constexpr (kOperation == '+') {
    return __builtin_add_overflow(left, right, &out);
  } else if constexpr (kOperation == '-') {
    return __builtin_sub_overflow(left, right, &out);
  } else {
    return __builtin_mul_overflow(left, right, &out);
  }
}

template <char kOperation, typename In, typename Out>
ScalarBinding bindRingOperation(const Type& operand, const Type& result) {
  const auto kernel = [result](Arguments arguments, size_t rows) {
    const Buffer values = Buffer::allocate<Out>(rows);
    const Buffer validity = jointValidity(arguments, rows);
    Out* __restrict out = values.as<Out>();
    forEachPair<In>(arguments, rows, [&](size_t row, In left, In right) {
      if (overflows<kOperation>(left, right, out[row]) &&
          (!validity || bits::test(validity.as<uint64_t>(), row))) [[unlikely]] {
        throwOutOfRange(result, std::string(1, kOperation));
      }
    });
    return Column::flat(result, rows, values, validity);
  };
  return {.parameters = {operand, operand},
          .result = result,
          .traits = {.canFail = operand.isInteger() && operand == result},
          .kernel = kernel};
}

/// + - and *, which widen an integer by one step, up to BIGINT.
template <char kOperation>
ScalarBinding bindRingOperation(const Type& type) {
  switch (type.kind()) {
    case TypeKind::TinyInt:
      return bindRingOperation<kOperation, int8_t, int16_t>(type, TypeKind::SmallInt);
    case TypeKind::SmallInt:
      return bindRingOperation<kOperation, int16_t, int32_t>(type, TypeKind::Int);
    case TypeKind::Int:
      return bindRingOperation<kOperation, int32_t, int64_t>(type, TypeKind::BigInt);
    case TypeKind::BigInt:
      return bindRingOperation<kOperation, int64_t, int64_t>(type, type);
    case TypeKind::LargeInt:
      return bindRingOperation<kOperation, Int128, Int128>(type, type);
    default:
      return bindRingOperation<kOperation, double, double>(TypeKind::Double, TypeKind::Double);
  }
}

/// + or - of BIGINTs, with NULL in place of an error.
template <char kOperation>
MaybeBinding bindOrNull(Call /*arguments*/) {
  return rowwise([](int64_t left, int64_t right) {
           int64_t result = 0;
           const bool fits = !overflows<kOperation>(left, right, result);
           return onlyIf(fits, result);
         })
      .bind();
}

ScalarBinding bindDivide(const Type& /*type*/) {
  return rowwise([](double left, double right) { return onlyIf(right != 0, left / right); }).bind();
}

template <typename T>
std::optional<T> modulo(T left, T right) {
  if (right == 0) {
    return std::nullopt;
  }
  if constexpr (std::floating_point<T>) {
    return std::fmod(left, right);
  } else {
    // The least integer modulo -1 traps.
    return right == -1 ? 0 : left % right;
  }
}

ScalarBinding bindModulo(const Type& type) {
  if (!type.isInteger()) {
    return rowwise([](double left, double right) { return modulo(left, right); }).bind();
  }
  return dispatchInteger(type.physical(), []<typename T> {
    return rowwise([](T left, T right) { return modulo(left, right); }).bind();
  });
}

/// The remainder that has the sign of the divisor.
template <typename T>
ScalarBinding bindPositiveModulo() {
  return rowwise([](T left, T right) {
           const std::optional<T> rest = modulo(left, right);
           return rest && *rest != 0 && (*rest < 0) != (right < 0) ? *rest + right : rest;
         })
      .bind();
}

Binder arithmetic(char operation, ScalarBinding (*bindOthers)(const Type&)) {
  return [=](Call arguments) -> MaybeBinding {
    const auto left = numericType(arguments[0].type);
    const auto right = numericType(arguments[1].type);
    const auto common = left && right ? commonType(*left, *right) : std::nullopt;
    if (!left || !right || !common) {
      return std::nullopt;
    }
    return common->is(TypeKind::Decimal)
               ? bindDecimalArithmetic(operation, asDecimal(*left), asDecimal(*right))
               : bindOthers(*common);
  };
}

/// Binds an operator on integers. Any other operand becomes BIGINT first.
template <typename Bind>
Binder integerOperator(Bind bind) {
  return [bind](Call arguments) {
    TypeKind kind = TypeKind::TinyInt;
    for (const Argument& argument : arguments) {
      const Type type = numericType(argument.type).value_or(TypeKind::BigInt);
      kind = std::max(kind, type.isInteger() ? type.kind() : TypeKind::BigInt);
    }
    const Type type(kind);
    return dispatchInteger(type.physical(),
                           [&]<typename T> { return bind.template operator()<T>(type); });
  };
}

template <typename T>
T negate(T value, const Type& type) {
  T result{};
  if constexpr (std::floating_point<T>) {
    result = -value;
  } else if (__builtin_sub_overflow(T{0}, value, &result)) {
    throwOutOfRange(type, "-");
  }
  return result;
}

MaybeBinding bindNegate(Call arguments) {
  const Type type = numericType(arguments[0].type).value_or(TypeKind::Double);
  return dispatchNumber(type.physical(), [&]<typename T> {
    // A narrow integer's least value has a negation in BIGINT.
    using Out = std::conditional_t<std::integral<T> && sizeof(T) < sizeof(int64_t), int64_t, T>;
    const Type result = std::same_as<Out, T> ? type : TypeKind::BigInt;
    return rowwise([result](T value) { return negate<Out>(value, result); })
        .taking(0, type)
        .returning(result)
        .with({.canFail = type.isInteger() && type == result})
        .bind();
  });
}

MaybeBinding bindAverageOf(Call arguments) {
  const Type& sum = arguments[0].type;
  if (!sum.is(TypeKind::Decimal)) {
    return bindDivide(TypeKind::Double);
  }
  const Type result = decimalAverageType(sum);
  const int shift = result.scale() - sum.scale();
  const auto average = [=](Int128 total, int64_t count) -> std::optional<Int128> {
    if (count == 0) {
      return std::nullopt;
    }
    return requireFit(divideDecimal(total, shift, count), result, "avg");
  };
  return rowwise(average).taking(0, sum).returning(result).with({.canFail = shift > 0}).bind();
}

Binder integerDivision() {
  return integerOperator([]<typename T>(const Type& type) {
    const auto divide = [type](T left, T right) -> std::optional<T> {
      if (right == 0) {
        return std::nullopt;
      }
      return right == -1 ? negate(left, type) : left / right;
    };
    return rowwise(divide).failing().bind();
  });
}

template <typename Operation>
Binder bitOperator() {
  return integerOperator([]<typename T>(const Type& /*type*/) {
    return rowwise([](T left, T right) -> T { return Operation()(left, right); }).bind();
  });
}

void addBitOperators(Registry& registry) {
  const Binder bitAnd = bitOperator<std::bit_and<>>();
  const Binder bitOr = bitOperator<std::bit_or<>>();
  const Binder bitXor = bitOperator<std::bit_xor<>>();
  const Binder bitNot = integerOperator([]<typename T>(const Type& /*type*/) {
    return rowwise([](T value) -> T { return ~value; }).bind();
  });
  registry.addOperator("&", {2, 2}, bitAnd);
  registry.addOperator("|", {2, 2}, bitOr);
  registry.addOperator("^", {2, 2}, bitXor);
  registry.addOperator("~", {1, 1}, bitNot);
  registry.add(
      {"bitand", "(a, b) -> integer", "The bits that are set in both.", "bitand(12, 10)", "8"},
      {2, 2}, bitAnd);
  registry.add(
      {"bitor", "(a, b) -> integer", "The bits that are set in either.", "bitor(12, 10)", "14"},
      {2, 2}, bitOr);
  registry.add(
      {"bitxor", "(a, b) -> integer", "The bits that are set in just one.", "bitxor(12, 10)", "6"},
      {2, 2}, bitXor);
  registry.add({"bitnot", "(a) -> integer", "Flips every bit.", "bitnot(7)", "-8"}, {1, 1}, bitNot);
}

}  // namespace

void addArithmetic(Registry& registry) {
  registry.addOperator("+", {2, 2}, arithmetic('+', bindRingOperation<'+'>));
  registry.addOperator("-", {2, 2}, arithmetic('-', bindRingOperation<'-'>));
  registry.addOperator("*", {2, 2}, arithmetic('*', bindRingOperation<'*'>));
  registry.addOperator("/", {2, 2}, arithmetic('/', bindDivide));
  registry.addOperator("%", {2, 2}, arithmetic('%', bindModulo));
  registry.addOperator("div", {2, 2}, integerDivision());
  registry.addOperator("$add_or_null", {2, 2}, bindOrNull<'+'>);
  registry.addOperator("$subtract_or_null", {2, 2}, bindOrNull<'-'>);
  registry.addOperator("$average_of", {2, 2}, bindAverageOf);
  registry.add({"negative", "(x) -> number", "The same as `-x`.", "negative(2.5)", "-2.5"}, {1, 1},
               bindNegate);
  registry.add({"mod fmod", "(x, y) -> number",
                "The same as `x % y`: the remainder, with the sign of `x`. NULL if `y` is 0.",
                "mod(-13, 5)", "-3"},
               {2, 2}, arithmetic('%', bindModulo));
  registry.add({"pmod", "(x, y) -> BIGINT or DOUBLE",
                "The remainder, with the sign of `y`. NULL if `y` is 0.", "pmod(-13, 5)", "2"},
               {2, 2}, [](Call call) {
                 const auto fitsBigInt = [](const Argument& argument) {
                   return argument.type.kind() <= TypeKind::BigInt;
                 };
                 return std::ranges::all_of(call, fitsBigInt) ? bindPositiveModulo<int64_t>()
                                                              : bindPositiveModulo<double>();
               });
  addBitOperators(registry);
}

}  // namespace tarn::functions
