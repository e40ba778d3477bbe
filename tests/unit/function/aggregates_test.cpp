// However rows are cut into batches and partial states, an aggregate gives one answer.
#include <gmock/gmock.h>

#include "base/error.h"
#include "function/aggregate_function.h"
#include "function/calls.h"
#include "function/reference.h"

namespace tarn {
namespace {

/// The states of some groups, with all that they point to.
class Groups {
 public:
  Groups(const AggregateSignature& signature, size_t count)
      : function_(makeAggregate(signature)),
        count_(count),
        stride_((function_->stateSize() + 7) / 8 * 8),
        memory_(Buffer::zeroed(count * stride_)) {}

  void update(const Batch& rows, const uint32_t* groups = nullptr) {
    function_->update(states(), groups, rows, arena_);
  }

  void merge(const Groups& other, bool throughBytes) {
    const std::vector<uint32_t> groups = sequence(0, count_);
    if (throughBytes) {
      function_->mergeSerialized(states(), groups, function_->serialize(other.states(), count_),
                                 arena_);
    } else {
      function_->merge(states(), groups, other.states(), arena_);
    }
  }

  std::vector<Value> results() const { return valuesOf(*function_->finish(states(), count_)); }
  size_t arenaBytes() const { return arena_.allocatedBytes(); }

 private:
  States states() const { return {.first = memory_.as(), .stride = stride_}; }

  std::unique_ptr<const AggregateFunction> function_;
  size_t count_;
  size_t stride_;
  Buffer memory_;
  StringArena arena_;
};

void expectAlike(const std::vector<Value>& actual, const std::vector<Value>& expected) {
  for (const auto& [own, other] : std::views::zip(actual, expected)) {
    if (own.type().isFloating() && own != other && !own.isNull() && !other.isNull()) {
      EXPECT_NEAR(own.asFloating(), other.asFloating(), 1e-9 * (1 + std::abs(other.asFloating())));
    } else {
      EXPECT_EQ(own, other);
    }
  }
}

/// Sums of floating-point extremes depend on their order, so those take small numbers here.
ColumnPtr tame(Samples& samples, const Type& type, size_t rows) {
  if (!type.isFloating()) {
    return castColumn(samples.samples(type, rows), type);
  }
  std::vector<Value> values(rows);
  std::ranges::generate(values, [&] {
    return samples.below(9) == 0 ? Value::null(type)
                                 : Value::floating(type, samples.below(9) / 8.0);
  });
  return Column::fromValues(type, values);
}

void checkAggregate(const AggregateSignature& signature, Samples& samples) {
  constexpr size_t kGroups = 3;
  // Enough rows that logs are condensed.
  const size_t rows = samples.oneOf<size_t>({1, 10, 900});
  Batch input{.rows = rows};
  for (const Type& type : signature.parameters) {
    input.columns.push_back(tame(samples, type, rows));
  }
  const std::vector<uint32_t> groups = samples.rows(rows, kGroups - 1);
  Groups whole(signature, kGroups);
  whole.update(input, groups.data());
  const std::vector<Value> expected = whole.results();
  EXPECT_EQ(expected.back(), signature.overNoRows);
  EXPECT_EQ(whole.results(), expected) << "finishing changed the states";

  Groups merged(signature, kGroups);
  for (size_t start = 0; start < rows;) {
    const size_t count = 1 + samples.below(rows - start);
    Groups part(signature, kGroups);
    part.update(slice(input, start, count), groups.data() + start);
    merged.merge(part, samples.below(2) == 0);
    start += count;
  }
  expectAlike(merged.results(), expected);

  if (signature.skipsNulls && !input.columns.empty()) {
    Batch nulls = input;
    nulls.columns.front() = Column::constant(Value::null(signature.parameters.front()), rows);
    merged.update(nulls, groups.data());
    expectAlike(merged.results(), expected);
  }
  if (signature.ignoresRepeats) {
    merged.update(input, groups.data());
    expectAlike(merged.results(), expected);
  }
}

TEST(Aggregates, GiveOneAnswerHoweverStatesAreMerged) {
  Samples samples(7);
  const std::vector<Type> pool = Samples::types();
  for (const FunctionDescription& description : describeFunctions()) {
    const std::string_view name = description.mainName();
    int checked = 0;
    for (int tries = 0; isAggregateFunction(name) && tries < 3000 && checked < 15; ++tries) {
      std::vector<Type> types(samples.below(6));
      std::ranges::generate(types, [&] { return samples.oneOf(pool); });
      try {
        const AggregateSignature signature = resolveAggregate(name, types);
        SCOPED_TRACE(fmt::format("{}({})", name,
                                 fmt::join(types | std::views::transform(&Type::toString), ", ")));
        EXPECT_EQ(resolveAggregate(signature.name, signature.parameters).parameters,
                  signature.parameters);
        checkAggregate(signature, samples);
        ++checked;
      } catch (const Error& error) {
        // Such as types that it does not take, or a sum that overflows.
        EXPECT_EQ(error.kind(), ErrorKind::User) << name << ": " << error.what();
      }
    }
    EXPECT_EQ(checked > 0, isAggregateFunction(name)) << name;
  }
}

TEST(Aggregates, TakeAWholeBatchAsTheyTakeItsRows) {
  RandomColumns random(8);
  for (int round = 0; round < 300; ++round) {
    const Type type = random.oneOf<Type>({TypeKind::TinyInt, TypeKind::SmallInt, TypeKind::Int,
                                          TypeKind::BigInt, Type::decimal(18, 2)});
    const size_t rows = random.oneOf<size_t>({1, 63, 64, 65, 500});
    ColumnPtr column = random.column(type, rows);
    // As a wide decimal that is held narrow, the sum of extremes has room.
    column = type.is(TypeKind::BigInt) ? castColumn(column, Type::decimal(30, 0)) : column;
    for (const char* name : {"count", "sum", "avg", "min", "max"}) {
      const AggregateSignature signature = resolveAggregate(name, {&column->type(), 1});
      Groups whole(signature, 1);
      Groups byRow(signature, 1);
      for (int batch = 0; batch < 2; ++batch) {
        whole.update({{column}, rows});
        byRow.update({{column}, rows}, std::vector<uint32_t>(rows).data());
      }
      ASSERT_EQ(whole.results(), byRow.results()) << name << " of " << type.toString();
    }
  }
}

/// Aggregates the numbers below `count`, shuffled and then taken modulo `distinct`.
Groups overNumbers(std::string_view name, size_t count, size_t distinct,
                   const std::vector<Value>& settings = {}) {
  constexpr size_t kBatchRows = 1000;
  std::vector<Type> types = {TypeKind::BigInt};
  types.append_range(settings | std::views::transform(&Value::type));
  const AggregateSignature signature = resolveAggregate(name, types);
  Groups groups(signature, 1);
  for (size_t start = 0; start < count; start += kBatchRows) {
    const Buffer numbers = Buffer::allocate<int64_t>(kBatchRows);
    for (size_t i = 0; i < kBatchRows; ++i) {
      numbers.as<int64_t>()[i] = static_cast<int64_t>((start + i) * 7919 % count % distinct);
    }
    Batch batch{
        {castColumn(Column::flat(TypeKind::BigInt, kBatchRows, numbers), signature.parameters[0])},
        kBatchRows};
    for (const Value& setting : settings) {
      batch.columns.push_back(Column::constant(setting, kBatchRows));
    }
    groups.update(batch);
  }
  return groups;
}

TEST(Aggregates, CountDistinctValuesWithinFourStandardErrors) {
  for (const size_t distinct : {1, 256, 257, 1000, 20'000, 50'000, 1'000'000}) {
    const auto estimate =
        static_cast<double>(overNumbers("ndv", 1'000'000, distinct).results()[0].asInteger());
    EXPECT_NEAR(estimate, distinct, distinct <= 256 ? 0 : 4 * 0.0081 * distinct);
  }
}

TEST(Aggregates, EstimatePercentilesInBoundedMemory) {
  constexpr size_t kCount = 1'000'000;
  for (const double fraction : {0.0, 0.001, 0.5, 0.99, 1.0}) {
    const Groups groups = overNumbers("percentile_approx", kCount, kCount,
                                      {Value::floating(TypeKind::Double, fraction)});
    EXPECT_NEAR(groups.results()[0].asFloating(), fraction * (kCount - 1),
                fraction == 0 || fraction == 1 ? 0 : kCount / 2000.0);
    EXPECT_LT(groups.arenaBytes(), kCount * sizeof(double) / 4);
  }
}

TEST(Aggregates, KeepLittleForFewDistinctValues) {
  for (const char* name : {"collect_set", "bitmap_agg", "ndv"}) {
    EXPECT_LT(overNumbers(name, 300'000, 50).arenaBytes(), 64U << 10) << name;
  }
}

TEST(Aggregates, SumExactlyThroughAnOverflowThatCancels) {
  const Type type = TypeKind::BigInt;
  const std::vector values = {Value::bigInt(INT64_MAX), Value::bigInt(INT64_MAX),
                              Value::bigInt(-INT64_MAX), Value::bigInt(-5)};
  Groups groups(resolveAggregate("sum", {&type, 1}), 1);
  groups.update({{Column::fromValues(type, std::span(values).first(2))}, 2});
  EXPECT_THROW(groups.results(), Error);
  groups.update({{Column::fromValues(type, std::span(values).last(2))}, 2});
  EXPECT_EQ(groups.results()[0], Value::bigInt(INT64_MAX - 5));
}

}  // namespace
}  // namespace tarn
