// count, sum, avg, and the aggregates that choose one row.
#include <algorithm>

#include "function/aggregate/arena_bytes.h"
#include "function/aggregate/state_function.h"
#include "function/aggregate/states.h"
#include "function/coercion.h"
#include "function/decimal_arithmetic.h"
#include "function/families.h"
#include "vector/dispatch.h"
#include "vector/ordered_bytes.h"

namespace tarn::functions {
namespace {

/// As addValues(), but without groups, short integers and strings go to the state's `addBatch` all
/// at once.
template <typename State, typename In, bool kInAnyOrder = true>
void addColumn(States states, const uint32_t* groups, const Batch& arguments, StringArena& arena) {
  if constexpr (kInAnyOrder && !std::floating_point<In>) {
    const ColumnPtr& input = arguments.columns[0];
    if (groups == nullptr && input->physical() != Physical::Int128) {
      if (const size_t valid = countValid(input->validity(), arguments.rows); valid > 0) {
        states.at<State>(0).addBatch(*decode(input), valid, arena);
      }
      return;
    }
  }
  addValues<State, In>(states, groups, arguments, arena);
}

template <typename Update>
AggregatePtr makeCounter(Update update) {
  return makeAggregateOf<CountState>(
      update, finishing<CountState, int64_t>(TypeKind::BigInt,
                                             [](CountState state) { return state.count; }));
}

MaybeAggregate bindCount(Types types) {
  if (std::ranges::any_of(types, &Type::isOpaque)) {
    return std::nullopt;
  }
  const auto update = [](States states, const uint32_t* groups, const Batch& arguments,
                         StringArena&) {
    const Buffer validity = jointValidity(arguments.columns, arguments.rows);
    if (groups == nullptr) {
      states.at<CountState>(0).count += static_cast<int64_t>(countValid(validity, arguments.rows));
    } else {
      forEachRow<CountState>(states, groups, validity, arguments.rows,
                             [](CountState& state, size_t) { ++state.count; });
    }
  };
  return AggregateBinding{{types.begin(), types.end()}, makeCounter(update)};
}

MaybeAggregate bindCountIf(Types /*types*/) {
  const auto update = [](States states, const uint32_t* groups, const Batch& arguments,
                         StringArena&) {
    const Operand<int8_t> truths(arguments.columns[0]);
    forEachRow<CountState>(states, groups, arguments.columns[0]->validity(), arguments.rows,
                           [&](CountState& state, size_t row) { state.count += truths[row]; });
  };
  return AggregateBinding{{TypeKind::Boolean}, makeCounter(update)};
}

template <typename State>
ColumnPtr finishExactSums(const Type& type, States states, size_t count) {
  const Buffer lows = Buffer::allocate<int64_t>(count);
  bool plain = !type.is(TypeKind::LargeInt);
  for (size_t i = 0; i < count && plain; ++i) {
    const State& state = states.at<State>(i);
    lows.as<int64_t>()[i] = state.low;
    plain = state.seen && state.high == 0;
  }
  if (plain) {
    return type.is(TypeKind::Decimal) ? Column::narrowDecimal(type, count, lows)
                                      : Column::flat(type, count, lows);
  }
  const auto total = [&](const State& state) {
    return state.seen ? std::optional(requireFit(state.total(), type, "sum")) : std::nullopt;
  };
  return type.is(TypeKind::BigInt) ? finishEach<State, int64_t>(type, states, count, total)
                                   : finishEach<State, Int128>(type, states, count, total);
}

template <typename In>
using SumState = std::conditional_t<
    std::floating_point<In>, FloatingSumState,
    ExactSumState<std::conditional_t<std::same_as<In, Int128>, Int128, int64_t>>>;

template <typename In>
AggregatePtr makeSum(const Type& input) {
  using State = SumState<In>;
  return makeAggregateOf<State>(
      addColumn<State, In>, [result = sumType(input)](States states, size_t count) {
        if constexpr (std::floating_point<In>) {
          return finishEach<State, double>(result, states, count, [](const State& state) {
            return onlyIf(state.seen, state.total());
          });
        } else {
          return finishExactSums<State>(result, states, count);
        }
      });
}

template <typename In>
AggregatePtr makeAverage(const Type& input) {
  using State = AverageState<SumState<In>>;
  if constexpr (std::same_as<In, int64_t> || std::same_as<In, Int128>) {
    if (input.is(TypeKind::Decimal)) {
      const Type result = decimalAverageType(input);
      const auto divide = [result, shift = result.scale() - input.scale()](
                              const State& state) -> std::optional<Int128> {
        if (state.count == 0) {
          return std::nullopt;
        }
        return requireFit(divideDecimal(state.sum.total(), shift, state.count), result, "avg");
      };
      return makeAggregateOf<State>(addColumn<State, In>, finishing<State, Int128>(result, divide));
    }
  }
  const auto divide = [](const State& state) {
    return onlyIf(state.count > 0,
                  static_cast<double>(state.sum.total()) / static_cast<double>(state.count));
  };
  return makeAggregateOf<State>(addColumn<State, In>,
                                finishing<State, double>(TypeKind::Double, divide));
}

AggregateBinder adding(bool averages) {
  return [averages](Types types) -> MaybeAggregate {
    const std::optional<Type> number = numericType(types[0]);
    if (!number || types[0].isTemporal()) {
      return std::nullopt;
    }
    return AggregateBinding{{*number}, dispatchNumber(number->physical(), [&]<typename In> {
                              return averages ? makeAverage<In>(*number) : makeSum<In>(*number);
                            })};
  };
}

/// The chosen row's key as the head, and its value as the tail, both as ordered bytes.
template <Choice kChoice>
struct ChosenRow : ArenaBytes {
  static ChosenRow load(Text saved) { return {ArenaBytes::load(saved)}; }

  void add(Text key, Text value, StringArena& arena) {
    if (empty() || (kChoice == Choice::Least && key < head()) ||
        (kChoice == Choice::Greatest && key > head())) {
      assign(key, value, arena);
    }
  }

  void merge(const ChosenRow& other, StringArena& arena) {
    if (!other.empty()) {
      add(other.head(), other.tail(), arena);
    }
  }
};

/// The first argument, in the row that the last argument chooses.
template <Choice kChoice>
AggregatePtr makeRowChoice(const Type& type) {
  using State = ChosenRow<kChoice>;
  const auto update = [](States states, const uint32_t* groups, const Batch& arguments,
                         StringArena& arena) {
    const Operand<StringView> values(toOrderedBytes(arguments.columns.front(), SignedZeros::Kept));
    const Operand<StringView> keys(toOrderedBytes(arguments.columns.back()));
    forEachRow<State>(
        states, groups, arguments.columns.back()->validity(), arguments.rows,
        [&](State& state, size_t row) { state.add(keys[row].view(), values[row].view(), arena); });
  };
  return makeAggregateOf<State>(update, [type](States states, size_t count) {
    std::vector<const char*> cursors(count);
    for (size_t i = 0; i < count; ++i) {
      cursors[i] = states.at<State>(i).empty() ? &kOrderedNull : states.at<State>(i).tail().data();
    }
    return readOrderedBytes(type, cursors);
  });
}

template <Choice kChoice>
MaybeAggregate bindChoice(Types types) {
  const Type& type = types.front();
  if (kChoice != Choice::Any && !types.back().isComparable()) {
    return std::nullopt;
  }
  const auto ofScalars = [&]<typename T> {
    using State = ChoiceState<T, kChoice>;
    return makeAggregateOf<State>(addColumn<State, T, kChoice != Choice::Any>,
                                  finishing<State, T>(type, [](const State& state) {
                                    return onlyIf(state.seen, state.value());
                                  }));
  };
  const bool isPlain = types.size() == 1 && !type.isNested();
  return AggregateBinding{.parameters = {types.begin(), types.end()},
                          .function = isPlain ? dispatchScalar(type.physical(), ofScalars)
                                              : makeRowChoice<kChoice>(type),
                          .skipsNulls = types.size() == 1,
                          .ignoresRepeats = true};
}

template <typename Operation>
struct BitState {
  int64_t bits;
  bool seen;

  void add(int64_t value, StringArena& /*arena*/) {
    bits = std::exchange(seen, true) ? Operation()(bits, value) : value;
  }

  void merge(const BitState& other, StringArena& arena) {
    if (other.seen) {
      add(other.bits, arena);
    }
  }
};

template <typename Operation, typename T>
MaybeAggregate bindBits(Types /*types*/) {
  using State = BitState<Operation>;
  const Type type = sizeof(T) == 1 ? TypeKind::Boolean : TypeKind::BigInt;
  const auto result = [](State state) { return onlyIf(state.seen, state.bits); };
  return AggregateBinding{
      {type}, makeAggregateOf<State>(addValues<State, T>, finishing<State, T>(type, result))};
}

void addBitAggregates(Registry& registry) {
  registry.addAggregate({"bool_and", "(condition) -> BOOLEAN", "Whether all are TRUE.",
                         "bool_and(n > 1) FROM t", "0"},
                        {1, 1}, bindBits<std::bit_and<>, int8_t>);
  registry.addAggregate(
      {"bool_or", "(condition) -> BOOLEAN", "Whether any is TRUE.", "bool_or(n > 3) FROM t", "1"},
      {1, 1}, bindBits<std::bit_or<>, int8_t>);
  registry.addAggregate({"group_bit_and", "(n) -> BIGINT", "The bits that are set in all.",
                         "group_bit_and(n + 8) FROM t", "8"},
                        {1, 1}, bindBits<std::bit_and<>, int64_t>);
  registry.addAggregate({"group_bit_or", "(n) -> BIGINT", "The bits that are set in any.",
                         "group_bit_or(n) FROM t", "7"},
                        {1, 1}, bindBits<std::bit_or<>, int64_t>);
  registry.addAggregate({"group_bit_xor", "(n) -> BIGINT",
                         "The bits that are set in an odd number.", "group_bit_xor(n) FROM t", "4"},
                        {1, 1}, bindBits<std::bit_xor<>, int64_t>);
}

}  // namespace

void addBasicAggregates(Registry& registry) {
  registry.addAggregate({"count", "(* or x or DISTINCT x, ...) -> BIGINT",
                         "The number of rows, or of values.", "count(DISTINCT s) FROM t", "3"},
                        {0}, bindCount);
  registry.addAggregate({"count_if", "(condition) -> BIGINT",
                         "The number of rows where it is TRUE.", "count_if(n > 1) FROM t", "3"},
                        {1, 1}, bindCountIf);
  registry.addAggregate({"sum", "(x) -> number",
                         "The sum. That of exact numbers is exact, or an error if it does not fit.",
                         "sum(n) FROM t", "10"},
                        {1, 1}, adding(false));
  registry.addAggregate({"avg", "(x) -> DOUBLE or DECIMAL", "The mean.", "avg(n) FROM t", "2.5"},
                        {1, 1}, adding(true));
  registry.addAggregate({"min", "(x) -> the type of x", "The least.", "min(s) FROM t", "a"}, {1, 1},
                        bindChoice<Choice::Least>);
  registry.addAggregate({"max", "(x) -> the type of x", "The greatest.", "max(n) FROM t", "4"},
                        {1, 1}, bindChoice<Choice::Greatest>);
  registry.addAggregate({"any_value any", "(x) -> the type of x", "One of the values.",
                         "any_value(s) FROM t WHERE n = 4", "c"},
                        {1, 1}, bindChoice<Choice::Any>);
  registry.addAggregate(
      {"min_by", "(x, key) -> the type of x",
       "`x` in a row with the least key. NULL keys are skipped.", "min_by(s, n) FROM t", "a"},
      {2, 2}, bindChoice<Choice::Least>);
  registry.addAggregate(
      {"max_by", "(x, key) -> the type of x",
       "`x` in a row with the greatest key. NULL keys are skipped.", "max_by(s, n) FROM t", "c"},
      {2, 2}, bindChoice<Choice::Greatest>);
  addBitAggregates(registry);
  registry.describe({"grouping", "(key) -> BIGINT",
                     "1 in the rows of a grouping set that leaves the key out, and otherwise 0.",
                     "grouping(s) FROM t GROUP BY ROLLUP (s) ORDER BY 1 DESC LIMIT 1", "1"});
  registry.describe(
      {"grouping_id", "(key, ...) -> BIGINT", "The keys' grouping() as the bits of a number.",
       "grouping_id(s, n) FROM t GROUP BY ROLLUP (s, n) ORDER BY 1 DESC LIMIT 1", "3"});
}

}  // namespace tarn::functions
