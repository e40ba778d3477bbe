// Exact arithmetic and comparison, against the same done in integers too wide to overflow.
#include <gmock/gmock.h>

#include "base/error.h"
#include "function/calls.h"

namespace tarn {
namespace {

using Huge = _BitInt(512);

constexpr int kRounds = 4000;

Huge tenTo(int exponent) {
  return exponent == 0 ? 1 : 10 * tenTo(exponent - 1);
}

class ExactNumbers : public testing::Test {
 protected:
  Type decimalType() {
    const int precision = random_.oneOf<int>({1, 5, 9, 15, 18, 19, 30, 38});
    return Type::decimal(precision, static_cast<int>(random_.below(precision + 1)));
  }

  /// Of any number of digits, often the most.
  Value decimal(const Type& type) {
    const bool extreme = random_.below(5) == 0;
    Int128 stored = 0;
    for (size_t digits = extreme ? type.precision() : random_.below(type.precision() + 1);
         digits > 0; --digits) {
      stored = (stored * 10) + (extreme ? 9 : static_cast<int>(random_.below(10)));
    }
    return Value::integer(type, random_.below(2) == 0 ? stored : -stored);
  }

  /// A constant that fits is held narrow, and a flat column is not.
  ColumnPtr inAnyForm(const Value& value) {
    return random_.below(2) == 0 ? Column::constant(value, 1) : columnOf(value);
  }

  /// Expects the stored integer, or an error if the type does not hold it.
  void expectResult(const std::string& operation, const Value& left, const Value& right,
                    const std::function<Huge(const Type&)>& exact) {
    SCOPED_TRACE(left.toString() + " " + operation + " " + right.toString());
    const ScalarBinding binding = bindScalarFunction(
        operation, std::array{Argument{left.type(), {}}, Argument{right.type(), {}}});
    const Type& type = binding.result;
    const Huge expected = exact(type);
    const Huge bound = type.is(TypeKind::Decimal) ? tenTo(type.precision())
                                                  : Huge{1} << ((8 * widthOf(type.physical())) - 1);
    const auto compute = [&] {
      return run(binding, {inAnyForm(left), inAnyForm(right)}, 1)->valueAt(0);
    };
    if (expected < bound && (type.isInteger() ? expected >= -bound : expected > -bound)) {
      EXPECT_EQ(compute(), Value::integer(type, static_cast<Int128>(expected)));
    } else {
      EXPECT_TRUE(binding.traits.canFail);
      EXPECT_THAT(compute, testing::ThrowsMessage<Error>(testing::HasSubstr("out of range")));
    }
  }

  RandomColumns random_{3};
};

Huge roundedQuotient(Huge dividend, Huge divisor) {
  return ((2 * dividend) + (dividend < 0 ? -divisor : divisor)) / (2 * divisor);
}

TEST_F(ExactNumbers, DecimalArithmeticIsExactOrAnError) {
  for (int round = 0; round < kRounds; ++round) {
    const Value left = decimal(decimalType());
    const Value right = decimal(decimalType());
    // Both are over this one denominator.
    const Huge unit = tenTo(left.type().scale() + right.type().scale());
    const Huge first = left.asInteger() * tenTo(right.type().scale());
    const Huge second = right.asInteger() * tenTo(left.type().scale());
    const auto rounded = [&](Huge numerator) {
      return
          [=](const Type& type) { return roundedQuotient(numerator * tenTo(type.scale()), unit); };
    };
    expectResult("+", left, right, rounded(first + second));
    expectResult("-", left, right, rounded(first - second));
    expectResult("*", left, right, rounded(Huge{left.asInteger()} * right.asInteger()));
    if (second != 0) {
      expectResult("%", left, right, rounded(first % second));
      expectResult("/", left, right,
                   [&](const Type& type) { return first * tenTo(type.scale()) / second; });
    }
    const int sign = static_cast<int>(first > second) - static_cast<int>(first < second);
    EXPECT_EQ(call("$compare", {inAnyForm(left), inAnyForm(right)})->valueAt(0).asInteger(), sign);
  }
}

TEST_F(ExactNumbers, IntegerArithmeticIsExactOrAnError) {
  const std::vector<Type> types = {TypeKind::TinyInt, TypeKind::SmallInt, TypeKind::Int,
                                   TypeKind::BigInt, TypeKind::LargeInt};
  for (int round = 0; round < kRounds; ++round) {
    const auto draw = [&] {
      const Value value = random_.value(random_.oneOf(types));
      // One less makes the extreme the least value, which has no negation.
      return Value::integer(
          value.type(), value.isNull() ? -1 : value.asInteger() - (value.asInteger() < 0 ? 1 : 0));
    };
    const Value left = draw();
    const Value right = draw();
    const Huge first = left.asInteger();
    const Huge second = right.asInteger();
    expectResult("+", left, right, [&](const Type&) { return first + second; });
    expectResult("-", left, right, [&](const Type&) { return first - second; });
    expectResult("*", left, right, [&](const Type&) { return first * second; });
    if (second != 0) {
      expectResult("div", left, right, [&](const Type&) { return first / second; });
      expectResult("%", left, right, [&](const Type&) { return first % second; });
    }
  }
}

TEST_F(ExactNumbers, ACastBetweenDecimalsRoundsOrGivesNull) {
  for (int round = 0; round < kRounds; ++round) {
    const Value value = decimal(decimalType());
    const Type to = decimalType();
    const Huge exact =
        roundedQuotient(value.asInteger() * tenTo(to.scale()), tenTo(value.type().scale()));
    const bool fits = exact < tenTo(to.precision()) && exact > -tenTo(to.precision());
    const Value expected = fits ? Value::integer(to, static_cast<Int128>(exact)) : Value::null(to);
    EXPECT_EQ(castColumn(inAnyForm(value), to)->valueAt(0), expected);
    EXPECT_EQ(read(value.toString(), to), expected);
  }
}

TEST_F(ExactNumbers, ADecimalBecomesTheNearestDouble) {
  for (int round = 0; round < kRounds; ++round) {
    const Value value = decimal(decimalType());
    EXPECT_EQ(castValue(value, TypeKind::Double).asFloating(), std::stod(value.toString()))
        << value.toString();
  }
}

TEST_F(ExactNumbers, ADoubleBecomesADecimalAsItReads) {
  for (int round = 0; round < kRounds; ++round) {
    // A last digit of 5 makes a tie whenever just that one is dropped.
    const std::string text =
        decimal(Type::decimal(random_.oneOf<int>({4, 14}), 3)).toString() + "5";
    const Value number = read(text, random_.oneOf<Type>({TypeKind::Float, TypeKind::Double}));
    const Type to = Type::decimal(20, static_cast<int>(random_.below(9)));
    EXPECT_EQ(castValue(number, to), read(number.toString(), to)) << text;
  }
}

}  // namespace
}  // namespace tarn
