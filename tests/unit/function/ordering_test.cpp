// Comparisons and ordered bytes, against the order of boxed values; LIKE, against plain recursion.
#include <gmock/gmock.h>

#include "function/calls.h"
#include "vector/hash.h"
#include "vector/ordered_bytes.h"

namespace tarn {
namespace {

constexpr size_t kOrderedRows = 70;

std::vector<Type> comparableTypes() {
  std::vector<Type> types = scalarTypes();
  const Type pair = Type::structOf({{"a", TypeKind::String}, {"b", Type::array(TypeKind::Float)}});
  types.insert(types.end(), {pair, Type::array(pair), Type::array(Type::array(TypeKind::TinyInt)),
                             Type::map(TypeKind::String, Type::decimal(30, 4))});
  return types;
}

TEST(Comparisons, FollowTheOrderOfValues) {
  RandomColumns random(4);
  for (const Type& type : comparableTypes()) {
    for (int round = 0; round < 20; ++round) {
      const std::vector sides = {random.column(type, kOrderedRows),
                                 random.column(type, kOrderedRows)};
      const auto expect = [&](const char* name, bool (*holds)(std::partial_ordering)) {
        const ColumnPtr result = call(name, sides);
        for (size_t row = 0; row < kOrderedRows; ++row) {
          const Value left = sides[0]->valueAt(row);
          const Value right = sides[1]->valueAt(row);
          const bool unknown = (left.isNull() || right.isNull()) && std::string_view(name) != "<=>";
          ASSERT_EQ(result->valueAt(row), unknown ? Value::null(TypeKind::Boolean)
                                                  : Value::boolean(holds(left <=> right)))
              << left.toString() << name << right.toString();
        }
      };
      expect("=", std::is_eq);
      expect("<=>", std::is_eq);
      expect("!=", std::is_neq);
      expect("<", std::is_lt);
      expect("<=", std::is_lteq);
      expect(">", std::is_gt);
      expect(">=", std::is_gteq);
    }
  }
}

TEST(OrderedBytes, SortAndHashAsTheValuesDoAndReadBack) {
  RandomColumns random(5);
  for (const Type& type : comparableTypes()) {
    for (int round = 0; round < 10; ++round) {
      const ColumnPtr column = random.column(type, kOrderedRows);
      const std::vector<Value> values = valuesOf(*column);
      const ColumnPtr bytes = toOrderedBytes(column);
      ASSERT_EQ(valuesOf(*fromOrderedBytes(type, *bytes)), values);
      std::vector<uint64_t> hashes(kOrderedRows);
      hashColumn(column, hashes.data());
      for (size_t row = 1; row < kOrderedRows; ++row) {
        const StringView* own = bytes->values<StringView>() + row;
        ASSERT_TRUE((own[-1] <=> own[0]) == (values[row - 1] <=> values[row]));
        ASSERT_EQ(hashes[row - 1] == hashes[row], values[row - 1] == values[row]);
        ASSERT_EQ(skipOrderedBytes(type, own->data()), own->data() + own->size());
      }
    }
  }
}

TEST(OrderedBytes, KeepTheSignOfZeroIfAsked) {
  const ColumnPtr zero = columnOf(Value::floating(TypeKind::Double, -0.0));
  const auto readBack = [&](SignedZeros zeros) {
    return fromOrderedBytes(TypeKind::Double, *toOrderedBytes(zero, zeros))->valueAt(0).toString();
  };
  EXPECT_EQ(readBack(SignedZeros::Kept), "-0");
  EXPECT_EQ(readBack(SignedZeros::Merged), "0");
}

using Characters = std::span<const std::string>;

bool isLike(Characters text, Characters pattern) {
  if (pattern.empty()) {
    return text.empty();
  }
  if (pattern[0] == "%") {
    return isLike(text, pattern.subspan(1)) || (!text.empty() && isLike(text.subspan(1), pattern));
  }
  const bool escaped = pattern[0] == "\\" && pattern.size() > 1;
  const bool fits = !text.empty() && (text[0] == pattern[escaped ? 1 : 0] || pattern[0] == "_");
  return fits && isLike(text.subspan(1), pattern.subspan(escaped ? 2 : 1));
}

TEST(Like, AgreesWithRecursion) {
  RandomColumns random(6);
  const auto draw = [&](size_t most, const std::vector<std::string>& alphabet) {
    std::vector<std::string> characters(random.below(most));
    std::ranges::generate(characters, [&] { return random.oneOf(alphabet); });
    return characters;
  };
  const auto join = [](Characters characters) {
    return Value::string(std::ranges::fold_left(characters, std::string(), std::plus()));
  };
  int matches = 0;
  for (int round = 0; round < 20'000; ++round) {
    const auto text = draw(round % 2 == 0 ? 5 : 40, {"a", "a", "a", "b", "b", "é", "%", "\\"});
    const auto pattern = draw(7, {"a", "a", "b", "é", "%", "%", "%", "_", "\\"});
    const std::array arguments = {
        Argument{TypeKind::String, {}},
        Argument{TypeKind::String, round % 3 == 0 ? std::nullopt : std::optional(join(pattern))}};
    const ColumnPtr result = run(bindScalarFunction("like", arguments),
                                 {columnOf(join(text)), columnOf(join(pattern))}, 1);
    ASSERT_EQ(result->valueAt(0), Value::boolean(isLike(text, pattern)))
        << join(text).toString() << " LIKE " << join(pattern).toString();
    matches += static_cast<int>(result->valueAt(0).asInteger());
  }
  EXPECT_GT(matches, 1000);
}

}  // namespace
}  // namespace tarn
