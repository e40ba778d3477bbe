// The arithmetic and bit operators. Overflow is an error, and division by zero gives NULL.
#include <algorithm>
#include <cmath>
#include <functional>

#include "function/coercion.h"
#include "function/decimal.h"
#include "function/decimal_arithmetic.h"
#include "function/registry.h"
#include "vector/dispatch.h"

namespace tarn {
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

template <typename T, typename Function>
ScalarBinding bindClosed(const Type& type, Function function, FunctionTraits traits = {}) {
  return {.parameters = {type, type},
          .result = type,
          .traits = traits,
          .kernel = FunctionRegistry::rowwise<T, T, T>(type, function)};
}

ScalarBinding bindDivide(const Type& /*type*/) {
  return bindClosed<double>(TypeKind::Double, [](double left, double right) {
    return right == 0 ? std::nullopt : std::optional(left / right);
  });
}

ScalarBinding bindModulo(const Type& type) {
  if (!type.isInteger()) {
    return bindClosed<double>(TypeKind::Double, [](double left, double right) {
      return right == 0 ? std::nullopt : std::optional(std::fmod(left, right));
    });
  }
  return dispatchInteger(type.physical(), [&]<typename T> {
    return bindClosed<T>(type, [](T left, T right) -> std::optional<T> {
      // The least integer modulo -1 traps.
      return right == 0 ? std::nullopt : std::optional<T>(right == -1 ? 0 : left % right);
    });
  });
}

Binder arithmetic(char operation, ScalarBinding (*bindOthers)(const Type&)) {
  return [=](std::span<const Argument> arguments) -> std::optional<ScalarBinding> {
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
  return [bind](std::span<const Argument> arguments) {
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

std::optional<ScalarBinding> bindNegate(std::span<const Argument> arguments) {
  const Type type = numericType(arguments[0].type).value_or(TypeKind::Double);
  return dispatchNumber(type.physical(), [&]<typename T> {
    // A narrow integer's least value has a negation in BIGINT.
    using Out = std::conditional_t<std::integral<T> && sizeof(T) < sizeof(int64_t), int64_t, T>;
    const Type result = std::same_as<Out, T> ? type : TypeKind::BigInt;
    return ScalarBinding{.parameters = {type},
                         .result = result,
                         .traits = {.canFail = type.isInteger() && type == result},
                         .kernel = FunctionRegistry::rowwise<Out, T>(
                             result, [result](T value) { return negate<Out>(value, result); })};
  });
}

std::optional<ScalarBinding> bindAverageOf(std::span<const Argument> arguments) {
  const Type& sum = arguments[0].type;
  if (!sum.is(TypeKind::Decimal)) {
    return bindDivide(TypeKind::Double);
  }
  const Type result = decimalAverageType(sum);
  const int shift = result.scale() - sum.scale();
  return ScalarBinding{.parameters = {sum, TypeKind::BigInt},
                       .result = result,
                       .traits = {.canFail = shift > 0},
                       .kernel = FunctionRegistry::rowwise<Int128, Int128, int64_t>(
                           result, [=](Int128 total, int64_t count) -> std::optional<Int128> {
                             if (count == 0) {
                               return std::nullopt;
                             }
                             return requireFit(divideDecimal(total, shift, count), result, "avg");
                           })};
}

template <typename Operation>
Binder bitOperator() {
  return integerOperator(
      []<typename T>(const Type& type) { return bindClosed<T>(type, Operation()); });
}

}  // namespace

void registerArithmetic(FunctionRegistry& registry) {
  registry.add({"+"}, 2, 2, arithmetic('+', bindRingOperation<'+'>));
  registry.add({"-"}, 2, 2, arithmetic('-', bindRingOperation<'-'>));
  registry.add({"*"}, 2, 2, arithmetic('*', bindRingOperation<'*'>));
  registry.add({"/"}, 2, 2, arithmetic('/', bindDivide));
  registry.add({"%", "mod"}, 2, 2, arithmetic('%', bindModulo));
  registry.add({"negative"}, 1, 1, bindNegate);
  registry.add({"$average_of"}, 2, 2, bindAverageOf);
  registry.add({"div"}, 2, 2, integerOperator([]<typename T>(const Type& type) {
                 const auto divide = [type](T left, T right) -> std::optional<T> {
                   if (right == 0) {
                     return std::nullopt;
                   }
                   return right == -1 ? negate(left, type) : left / right;
                 };
                 return bindClosed<T>(type, divide, {.canFail = true});
               }));
  registry.add({"&", "bitand"}, 2, 2, bitOperator<std::bit_and<>>());
  registry.add({"|", "bitor"}, 2, 2, bitOperator<std::bit_or<>>());
  registry.add({"^", "bitxor"}, 2, 2, bitOperator<std::bit_xor<>>());
  registry.add({"~", "bitnot"}, 1, 1, integerOperator([]<typename T>(const Type& type) {
                 return ScalarBinding{
                     .parameters = {type},
                     .result = type,
                     .kernel = FunctionRegistry::rowwise<T, T>(type, std::bit_not<>())};
               }));
}

}  // namespace tarn
