// Random predicates, against three-valued logic on boxed values.
#include <gmock/gmock.h>

#include "expr/bounds.h"
#include "expr/constant_folding.h"
#include "expr/evaluator.h"
#include "expr/filter_chain.h"
#include "expr/key_filter.h"
#include "vector/random_columns.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr int kRounds = 600;
constexpr size_t kColumns = 3;

/// In this order AND is the least of its operands, and OR the greatest.
enum class Truth : uint8_t { False, Unknown, True };

/// A predicate, and what it gives for each row.
struct Known {
  ExprPtr predicate;
  std::vector<Truth> truths;

  std::vector<uint32_t> passing() const {
    std::vector<uint32_t> rows = sequence(0, truths.size());
    std::erase_if(rows, [this](uint32_t row) { return truths[row] != Truth::True; });
    return rows;
  }
};

Truth compare(std::string_view name, const Value& left, const Value& right) {
  if (left.isNull() || right.isNull()) {
    return Truth::Unknown;
  }
  const auto order = left <=> right;
  const bool holds = name == op::kNotEqual ? std::is_neq(order)
                                           : (std::is_lt(order) && name.contains('<')) ||
                                                 (std::is_eq(order) && name.contains('=')) ||
                                                 (std::is_gt(order) && name.contains('>'));
  return holds ? Truth::True : Truth::False;
}

class RandomPredicates {
 public:
  explicit RandomPredicates(uint64_t seed) : random_(seed) {
    batch_.rows = 1 + random_.below(random_.below(2) == 0 ? 4 : 100);
    for (size_t i = 0; i < kColumns; ++i) {
      batch_.columns.push_back(random_.column(random_.oneOf(scalarTypes()), batch_.rows));
    }
  }

  const Batch& batch() const { return batch_; }

  Known predicate(int depth = 3) {
    const size_t shape = depth == 0 ? 0 : random_.below(4);
    if (shape == 0) {
      return leaf();
    }
    const Known left = predicate(depth - 1);
    if (shape == 1) {
      return known(makeCall(op::kNot, {left.predicate}), [&](size_t row) {
        return static_cast<Truth>(2 - std::to_underlying(left.truths[row]));
      });
    }
    const Known right = predicate(depth - 1);
    return known((shape == 2 ? makeAnd : makeOr)({left.predicate, right.predicate}),
                 [&](size_t row) {
                   const auto [least, most] = std::minmax(left.truths[row], right.truths[row]);
                   return shape == 2 ? least : most;
                 });
  }

 private:
  template <typename TruthAt>
  Known known(ExprPtr predicate, TruthAt truthAt) const {
    Known made{.predicate = std::move(predicate)};
    for (size_t row = 0; row < batch_.rows; ++row) {
      made.truths.push_back(truthAt(row));
    }
    return made;
  }

  Known leaf() {
    const ColumnId id = random_.below(kColumns);
    const Column& column = *batch_.columns[id];
    const ExprPtr input = makeColumn(id, column.type());
    const std::vector<Value> constants = random_.values(column.type(), 1 + random_.below(20));
    if (random_.below(6) == 0) {
      return known(makeCall(op::kIsNull, {input}),
                   [&](size_t row) { return column.isNull(row) ? Truth::True : Truth::False; });
    }
    if (random_.below(4) == 0) {
      const auto items = constants | std::views::transform(makeLiteral);
      return known(makeIn(input, {items.begin(), items.end()}), [&](size_t row) {
        return std::ranges::max(constants | std::views::transform([&](const Value& item) {
                                  return compare(op::kEqual, column.valueAt(row), item);
                                }));
      });
    }
    const auto name = random_.oneOf<std::string_view>({"=", "!=", "<", "<=", ">", ">="});
    return known(makeCall(name, {input, makeLiteral(constants[0])}),
                 [&](size_t row) { return compare(name, column.valueAt(row), constants[0]); });
  }

  RandomColumns random_;
  Batch batch_;
};

ColumnBounds boundsOf(const Column& column) {
  std::vector<Value> values = valuesOf(column);
  const bool hasNulls = std::erase_if(values, std::mem_fn(&Value::isNull)) > 0;
  if (values.empty()) {
    return {.mayHaveValues = false};
  }
  std::ranges::sort(values, std::less<>());
  return {.min = values.front(), .max = values.back(), .mayHaveNulls = hasNulls};
}

/// Gives a batch's columns, and after them the row numbers.
class NumberedLoader final : public ColumnLoader {
 public:
  explicit NumberedLoader(const Batch& batch) : batch_(batch) {}

  ColumnPtr load(const ColumnRequest& request) override {
    if (request.column < kColumns) {
      return take(batch_.columns[request.column], request.rows);
    }
    rows.assign_range(request.rows);
    return Column::constant(Value::bigInt(0), rows.size());
  }

  /// Those at which the last column was read.
  std::vector<uint32_t> rows;

 private:
  const Batch& batch_;
};

TEST(Evaluator, FollowsThreeValuedLogic) {
  for (int seed = 0; seed < kRounds; ++seed) {
    RandomPredicates random(seed);
    const Known known = random.predicate();
    const ExprPtr predicate = seed % 3 == 0 ? foldConstants(known.predicate) : known.predicate;
    Evaluator evaluator({&predicate, 1}, /*useDictionaries=*/seed % 2 == 0);
    std::vector<Truth> truths;
    for (const Value& value : valuesOf(*evaluator.evaluate(random.batch()).columns[0])) {
      truths.push_back(value.isNull() ? Truth::Unknown : static_cast<Truth>(2 * value.asInteger()));
    }
    ASSERT_EQ(truths, known.truths) << "seed " << seed;

    const Buffer rows = Buffer::allocate<uint32_t>(random.batch().rows);
    const size_t count = evaluator.select(random.batch(), rows.as<uint32_t>());
    ASSERT_THAT(Rows(rows.as<uint32_t>(), count), testing::ElementsAreArray(known.passing()));
  }
}

TEST(Bounds, ProveOnlyWhatIsTrue) {
  int proofs = 0;
  for (int seed = 0; seed < 4 * kRounds; ++seed) {
    RandomPredicates random(seed);
    const Known known = random.predicate(seed % 3);
    std::vector<ColumnBounds> bounds;
    for (const ColumnPtr& column : random.batch().columns) {
      bounds.push_back(boundsOf(*column));
    }
    if (!mayMatch(*known.predicate, bounds)) {
      ASSERT_EQ(known.passing().size(), 0) << "seed " << seed;
      ++proofs;
    }
    if (mustMatch(*known.predicate, bounds)) {
      ASSERT_EQ(known.passing().size(), random.batch().rows) << "seed " << seed;
      ++proofs;
    }
  }
  EXPECT_GT(proofs, kRounds / 2);
}

TEST(FilterChain, ReadsOtherColumnsOnlyAtTheRowsThatPass) {
  for (int seed = 0; seed < kRounds; ++seed) {
    RandomPredicates random(seed);
    std::vector<ExprPtr> predicates;
    Known all{.truths = std::vector(random.batch().rows, Truth::True)};
    for (int i = 0; i < 3; ++i) {
      const Known one = random.predicate(1);
      predicates.push_back(one.predicate);
      std::ranges::transform(all.truths, one.truths, all.truths.begin(), std::ranges::min);
    }
    FilterChain chain(predicates, {}, Settings());
    // Enough windows for the chain to change its order.
    for (int window = 0; window < 10; ++window) {
      NumberedLoader loader(random.batch());
      const Batch read =
          chain.read(loader, random.batch().rows, std::vector<ColumnId>{0, kColumns});
      ASSERT_EQ(loader.rows, all.passing()) << "seed " << seed;
      ASSERT_EQ(read.rows, loader.rows.size());
      if (read.rows > 0) {
        ASSERT_EQ(valuesOf(*read.columns[0]),
                  valuesOf(*take(random.batch().columns[0], loader.rows)));
      }
    }
  }
}

TEST(KeyFilter, PassesEveryMemberNoNullAndFewStrangers) {
  RandomColumns random(1);
  MemoryBudget budget("the test's limit", MemoryBudget::kUnlimited);
  MemoryReservation memory(budget, "a runtime filter");
  size_t strangers = 0;
  size_t strangersPassed = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Type type = random.oneOf(scalarTypes());
    const std::vector<Value> keys = random.values(type, random.below(8));
    const KeyFilter filter(Column::fromValues(type, keys), memory);
    const ColumnPtr probes = random.column(type, 1 + random.below(100));
    const Buffer rows = Buffer::allocate<uint32_t>(probes->size());
    const Rows passed(rows.as<uint32_t>(), filter.select(probes, rows.as<uint32_t>()));
    for (uint32_t row = 0; const Value& probe : valuesOf(*probes)) {
      const bool passes = std::ranges::contains(passed, row++);
      if (probe.isNull()) {
        ASSERT_FALSE(passes);
      } else if (std::ranges::any_of(keys, [&](const Value& key) { return key <=> probe == 0; })) {
        ASSERT_TRUE(passes);
        ASSERT_TRUE(filter.mayMatch(boundsOf(*probes)));
      } else {
        ++strangers;
        strangersPassed += passes ? 1 : 0;
      }
    }
  }
  EXPECT_LT(strangersPassed, strangers / 50);
}

}  // namespace
}  // namespace tarn
