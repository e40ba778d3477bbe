// The kernels that move, hash and select rows, against the same work on boxed values.
#include <map>

#include <gmock/gmock.h>

#include "base/serialization.h"
#include "vector/hash.h"
#include "vector/random_columns.h"
#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {
namespace {

constexpr int kRounds = 400;
constexpr size_t kMostRows = 150;

std::vector<Type> allTypes() {
  std::vector<Type> types = scalarTypes();
  types.push_back(Type::array(TypeKind::String));
  types.push_back(Type::map(TypeKind::Int, Type::array(TypeKind::Double)));
  types.push_back(Type::structOf({{"a", TypeKind::Int}, {"b", Type::array(TypeKind::String)}}));
  return types;
}

TEST(Column, GivesBackTheValuesThatItWasMadeOf) {
  RandomColumns random(1);
  for (const Type& type : allTypes()) {
    const std::vector<Value> values = random.values(type, kMostRows);
    EXPECT_EQ(valuesOf(*Column::fromValues(type, values)), values) << type.toString();
    EXPECT_EQ(deserialize<std::vector<Value>>(serialize(values)), values) << type.toString();
  }
}

TEST(Reshape, KeepsEveryValue) {
  RandomColumns random(2);
  for (int round = 0; round < kRounds; ++round) {
    const Type type = random.oneOf(allTypes());
    const ColumnPtr column = random.column(type, 1 + random.below(kMostRows));
    const std::vector<Value> values = valuesOf(*column);
    ASSERT_TRUE(flatten(column)->isFlat());
    ASSERT_EQ(valuesOf(*flatten(column)), values);
    ASSERT_EQ(valuesOf(*detach(column)), values);

    const std::vector<uint32_t> rows = random.rows(random.below(kMostRows), column->size());
    std::vector<Value> taken;
    for (const uint32_t row : rows) {
      taken.push_back(values[row]);
    }
    const std::vector parts{take(column, rows), column};
    ASSERT_EQ(valuesOf(*parts[0]), taken);
    taken.append_range(values);
    ASSERT_EQ(valuesOf(*concatenate(type, parts)), taken);
  }
}

TEST(Reshape, ADetachedColumnSharesNoBytes) {
  const ColumnPtr column = Column::constant(Value::string(std::string(40, 'x')), 1)->base();
  EXPECT_NE(detach(column)->values<StringView>()[0].data(), column->values<StringView>()[0].data());
}

TEST(Hash, DependsOnTheValueAlone) {
  RandomColumns random(3);
  for (const Type& type : scalarTypes()) {
    std::map<Value, uint64_t> hashOfValue;
    std::set<uint64_t> distinct;
    for (int round = 0; round < 40; ++round) {
      const ColumnPtr column = random.column(type, 1 + random.below(kMostRows));
      const Buffer hashes = Buffer::allocate<uint64_t>(column->size());
      hashColumn(column, hashes.as<uint64_t>());
      for (size_t row = 0; row < column->size(); ++row) {
        const uint64_t hash = hashes.as<uint64_t>()[row];
        ASSERT_EQ(hashOfValue.emplace(column->valueAt(row), hash).first->second, hash);
        distinct.insert(hash);
      }
    }
    EXPECT_EQ(distinct.size(), hashOfValue.size()) << type.toString();
  }
}

TEST(Hash, IsTheSameForANarrowAndAWideDecimal) {
  const Buffer values = Buffer::allocate<int64_t>(1);
  *values.as<int64_t>() = -12345;
  const ColumnPtr narrow = Column::narrowDecimal(Type::decimal(30, 2), 1, values);
  const Buffer hashes = Buffer::allocate<uint64_t>(2);
  hashColumn(narrow, hashes.as<uint64_t>());
  hashColumn(flatten(narrow), hashes.as<uint64_t>() + 1);
  EXPECT_EQ(hashes.as<uint64_t>()[0], hashes.as<uint64_t>()[1]);
}

TEST(Selection, ARangeSelectsTheRowsWithinIt) {
  RandomColumns random(4);
  const std::vector<Type> types{TypeKind::TinyInt, TypeKind::SmallInt, TypeKind::Int,
                                TypeKind::BigInt, TypeKind::LargeInt};
  const auto bound = [&] {
    const Value value = random.value(random.oneOf(types));
    return value.isNull() ? 0 : value.asInteger();
  };
  for (int round = 0; round < kRounds; ++round) {
    const ColumnPtr column = flatten(random.column(random.oneOf(types), random.below(kMostRows)));
    const Int128 low = bound();
    const Int128 high = bound();
    std::vector<uint32_t> expected;
    for (uint32_t row = 0; const Value& value : valuesOf(*column)) {
      if (!value.isNull() && low <= value.asInteger() && value.asInteger() <= high) {
        expected.push_back(row);
      }
      ++row;
    }
    const Buffer rows = Buffer::allocate<uint32_t>(column->size());
    const size_t count = selectRange(*column, low, high, rows.as<uint32_t>());
    ASSERT_THAT(Rows(rows.as<uint32_t>(), count), testing::ElementsAreArray(expected));
  }
}

TEST(Selection, ADictionaryOfAnySizeSelectsItsTrueRows) {
  RandomColumns random(6);
  for (size_t entries = 1; entries < 300; ++entries) {
    const Buffer truths = Buffer::allocate<bool>(entries);
    std::generate_n(truths.as<bool>(), entries, [&] { return random.below(2) == 0; });
    const size_t size = random.below(2000);
    const Buffer indices = Buffer::allocate<uint32_t>(size);
    std::memset(indices.as(), 0xff, indices.size() + Buffer::kPadding);
    std::vector<uint32_t> expected;
    for (uint32_t row = 0; row < size; ++row) {
      indices.as<uint32_t>()[row] = random.below(entries);
      if (truths.as<bool>()[indices.as<uint32_t>()[row]]) {
        expected.push_back(row);
      }
    }
    const ColumnPtr column =
        Column::dictionary(Column::flat(TypeKind::Boolean, entries, truths), size, indices);
    const Buffer rows = Buffer::allocate<uint32_t>(size);
    const size_t count = selectTrue(column, rows.as<uint32_t>());
    ASSERT_THAT(Rows(rows.as<uint32_t>(), count), testing::ElementsAreArray(expected)) << entries;
  }
}

TEST(StringView, ComparesAsBytes) {
  RandomColumns random(5);
  const auto text = [&] {
    std::string made(random.below(16), ' ');
    std::ranges::generate(made, [&] { return random.oneOf<char>({'a', 'a', 'a', '\0', '\xff'}); });
    return made;
  };
  for (int round = 0; round < 20 * kRounds; ++round) {
    const std::string left = text();
    const std::string right = text();
    const std::string padded = right + std::string(StringView::kInlineSize, '?');
    const StringView view = StringView::fromPadded(padded.data(), right.size());
    ASSERT_EQ(StringView(left) <=> view, left <=> right);
    ASSERT_EQ(StringView(left) == view, left == right);
  }
}

}  // namespace
}  // namespace tarn
