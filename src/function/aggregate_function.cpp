// Turns the states of aggregate_states.h into vectorized functions.
#include "function/aggregate_function.h"

#include <cmath>

#include "function/aggregate_states.h"
#include "function/kernel.h"
#include "vector/dispatch.h"

namespace tarn {
namespace {

/// Calls `add(state, row)` for each row that `validity` keeps.
template <typename State, typename Add>
void forEachRow(States states, const uint32_t* __restrict groups, const Buffer& validity,
                size_t rows, Add add) {
  if (validity) {
    for (size_t row = 0; row < rows; ++row) {
      if (bits::test(validity.as<uint64_t>(), row)) {
        add(states.at<State>(groups == nullptr ? 0 : groups[row]), row);
      }
    }
  } else if (groups == nullptr) {
    State local = states.at<State>(0);
    for (size_t row = 0; row < rows; ++row) {
      add(local, row);
    }
    states.at<State>(0) = local;
  } else {
#pragma clang loop unroll_count(2)
    for (size_t row = 0; row < rows; ++row) {
      add(states.at<State>(groups[row]), row);
    }
  }
}

template <typename State>
class Mergeable : public AggregateFunction {
 public:
  size_t stateSize() const final { return sizeof(State); }

  void merge(States states, Rows groups, States partial, StringArena& arena) const final {
    for (size_t i = 0; i < groups.size(); ++i) {
      states.at<State>(groups[i]).merge(partial.at<State>(i), arena);
    }
  }
};

class Count final : public Mergeable<CountState> {
 public:
  void update(States states, const uint32_t* groups, const Batch& arguments,
              StringArena& /*arena*/) const override {
    forEachRow<CountState>(states, groups, jointValidity(arguments.columns, arguments.rows),
                           arguments.rows, [](CountState& state, size_t) { ++state.count; });
  }

  ColumnPtr finish(States states, size_t count) const override {
    const Buffer counts = Buffer::allocate<int64_t>(count);
    for (size_t i = 0; i < count; ++i) {
      counts.as<int64_t>()[i] = states.at<CountState>(i).count;
    }
    return Column::flat(TypeKind::BigInt, count, counts);
  }
};

/// A function of one argument, which is held as In. `Finish` makes a column of states.
template <typename State, typename In, typename Finish>
class Unary final : public Mergeable<State> {
 public:
  explicit Unary(Finish finish) : finish_(std::move(finish)) {}

  void update(States states, const uint32_t* groups, const Batch& arguments,
              StringArena& arena) const override {
    const ColumnPtr input = decode(arguments.columns[0]);
    const auto addAll = [&](const auto* __restrict values) {
      forEachRow<State>(
          states, groups, input->validity(), arguments.rows,
          [&arena, values](State& state, size_t row) { state.add(values[row], arena); });
    };
    if constexpr (std::same_as<In, Int128>) {
      if (input->physical() == Physical::Int64) {
        return addAll(input->values<int64_t>());
      }
    }
    addAll(input->values<In>());
  }

  ColumnPtr finish(States states, size_t count) const override { return finish_(states, count); }

 private:
  Finish finish_;
};

using AggregatePtr = std::unique_ptr<const AggregateFunction>;

template <typename State, typename In, typename Finish>
AggregatePtr makeUnary(Finish finish) {
  return std::make_unique<Unary<State, In, Finish>>(std::move(finish));
}

/// `result` gives a state's value, or nothing for NULL.
template <typename State, typename Out, typename Result>
auto finishEach(const Type& type, Result result) {
  return [=](States states, size_t count) {
    ResultBuilder<Out> builder(count, {});
    for (size_t i = 0; i < count; ++i) {
      builder.set(i, result(states.at<State>(i)));
    }
    return builder.finish(type);
  };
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
  return type.is(TypeKind::BigInt) ? finishEach<State, int64_t>(type, total)(states, count)
                                   : finishEach<State, Int128>(type, total)(states, count);
}

template <typename In>
using SumState = std::conditional_t<
    std::floating_point<In>, FloatingSumState,
    ExactSumState<std::conditional_t<std::same_as<In, Int128>, Int128, int64_t>>>;

template <typename In>
AggregatePtr makeSum(const Type& result) {
  using State = SumState<In>;
  if constexpr (std::floating_point<In>) {
    return makeUnary<State, In>(finishEach<State, double>(result, [](const State& state) {
      return state.seen ? std::optional(state.total()) : std::nullopt;
    }));
  } else {
    return makeUnary<State, In>([result](States states, size_t count) {
      return finishExactSums<State>(result, states, count);
    });
  }
}

template <typename In>
AggregatePtr makeAverage(const Type& input, const Type& result) {
  using State = AverageState<SumState<In>>;
  if constexpr (std::same_as<In, int64_t> || std::same_as<In, Int128>) {
    if (result.is(TypeKind::Decimal)) {
      const int shift = result.scale() - input.scale();
      return makeUnary<State, In>(finishEach<State, Int128>(result, [=](const State& state) {
        return state.count == 0
                   ? std::nullopt
                   : std::optional(requireFit(divideDecimal(state.sum.total(), shift, state.count),
                                              result, "avg"));
      }));
    }
  }
  return makeUnary<State, In>(finishEach<State, double>(result, [](const State& state) {
    return state.count == 0 ? std::nullopt
                            : std::optional(static_cast<double>(state.sum.total()) /
                                            static_cast<double>(state.count));
  }));
}

template <Choice kChoice>
AggregatePtr makeChoice(const Type& type) {
  return dispatchScalar(type.physical(), [&]<typename T> {
    using State = ChoiceState<T, kChoice>;
    return makeUnary<State, T>(finishEach<State, T>(type, [](const State& state) {
      return state.seen ? std::optional(state.value()) : std::nullopt;
    }));
  });
}

AggregatePtr makeVariance(std::string_view name) {
  const double lostDegrees = name.ends_with("_samp") ? 1 : 0;
  const bool root = name.starts_with("stddev");
  const auto result = [=](const VarianceState& state) -> std::optional<double> {
    if (state.count <= lostDegrees) {
      return std::nullopt;
    }
    const double variance = state.squares / (state.count - lostDegrees);
    return root ? std::sqrt(variance) : variance;
  };
  return makeUnary<VarianceState, double>(
      finishEach<VarianceState, double>(TypeKind::Double, result));
}

}  // namespace

AggregatePtr makeAggregate(const AggregateSignature& signature) {
  const std::string& name = signature.name;
  if (name == "count") {
    return std::make_unique<Count>();
  }
  const Type& input = signature.parameters[0];
  if (name == "sum" || name == "avg") {
    return dispatchNumber(input.physical(), [&]<typename In> {
      return name == "sum" ? makeSum<In>(signature.result)
                           : makeAverage<In>(input, signature.result);
    });
  }
  if (name == "min") {
    return makeChoice<Choice::Least>(input);
  }
  if (name == "max") {
    return makeChoice<Choice::Greatest>(input);
  }
  return name == "any_value" ? makeChoice<Choice::Any>(input) : makeVariance(name);
}

}  // namespace tarn
