// Aggregates over what users did: retention and funnels. A row's conditions are the bits of a word.
#include <algorithm>

#include "function/aggregate/collector.h"
#include "function/families.h"
#include "vector/calendar.h"

namespace tarn::functions {
namespace {

constexpr size_t kMostConditions = 32;

/// NULL where any condition is.
ColumnPtr conditionBits(Arguments conditions, size_t rows) {
  const std::vector<Operand<int8_t>> truths(conditions.begin(), conditions.end());
  return generateRows<int64_t>(TypeKind::BigInt, rows, jointValidity(conditions, rows),
                               [&](size_t row) {
                                 int64_t word = 0;
                                 for (size_t i = 0; i < truths.size(); ++i) {
                                   word |= int64_t{truths[i][row]} << i;
                                 }
                                 return word;
                               });
}

bool holds(int64_t word, size_t condition) {
  return ((word >> condition) & 1) != 0;
}

struct RetentionState {
  int64_t met;
  bool seen;

  void add(int64_t word, StringArena& arena) { merge({.met = word, .seen = true}, arena); }

  void merge(const RetentionState& other, StringArena& /*arena*/) {
    met |= other.met;
    seen |= other.seen;
  }
};

MaybeAggregate bindRetention(Types types) {
  const auto update = [](States states, const uint32_t* groups, const Batch& arguments,
                         StringArena& arena) {
    addValues<RetentionState, int64_t>(
        states, groups, {{conditionBits(arguments.columns, arguments.rows)}, arguments.rows},
        arena);
  };
  const auto finish = [conditions = types.size()](States states, size_t count) {
    std::vector<ColumnPtr> columns;
    for (size_t i = 0; i < conditions; ++i) {
      columns.push_back(finishEach<RetentionState, int8_t>(
          TypeKind::Boolean, states, count,
          [i](RetentionState state) { return holds(state.met, 0) && holds(state.met, i); }));
    }
    const Buffer seen =
        bits::generate(count, [&](size_t i) { return states.at<RetentionState>(i).seen; });
    return addNulls(interleave(TypeKind::Boolean, columns, count), seen);
  };
  return AggregateBinding{.parameters = std::vector<Type>(types.size(), TypeKind::Boolean),
                          .function = makeAggregateOf<RetentionState>(update, finish),
                          .ignoresRepeats = true};
}

struct Event {
  int64_t time;
  int64_t met;

  auto operator<=>(const Event&) const = default;
};

/// The most steps that events take in order, each in a row of its own, within `window` of the
/// first.
size_t longestChain(std::span<const Event> events, size_t steps, Int128 window, Text mode) {
  const bool fixed = mode == "fixed";
  const bool deduplicates = mode == "deduplication";
  const bool increases = mode == "increase";
  if (!fixed && !deduplicates && !increases && mode != "default") {
    throwUser(ErrorCode::WrongArguments,
              "A funnel's mode is 'default', 'deduplication', 'fixed' or 'increase', not '{}'",
              mode);
  }
  // For each step, the latest start of a chain that has reached it, which leaves the most time.
  using Starts = std::array<std::optional<int64_t>, kMostConditions>;
  Starts starts;
  Starts beforeThisTime;
  size_t longest = 0;
  for (size_t i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    if (increases && (i == 0 || events[i - 1].time != event.time)) {
      beforeThisTime = starts;
    }
    for (size_t step = steps; step-- > 0;) {
      // The chains at this step that the event does not carry on may end here.
      const int64_t stepsTaken = (int64_t{2} << step) - 1;
      if (fixed || (deduplicates && (event.met & stepsTaken) != 0)) {
        starts[step].reset();
      }
      const std::optional<int64_t> start =
          step == 0 ? event.time : (increases ? beforeThisTime : starts)[step - 1];
      if (holds(event.met, step) && start && event.time - *start <= window) {
        starts[step] = std::max(starts[step], start);
        longest = std::max(longest, step + 1);
      }
    }
  }
  return longest;
}

MaybeAggregate bindFunnel(Types types) {
  constexpr size_t kFirstCondition = 3;
  const Type time = Type::dateTime(Type::kMaxDateTimeScale);
  const auto prepare = [](const Batch& arguments) {
    const Arguments given = arguments.columns;
    return std::vector{given[2], conditionBits(given.subspan(kFirstCondition), arguments.rows),
                       given[0], given[1]};
  };
  const auto finish = [steps = types.size() - kFirstCondition](const Collected& collected) {
    std::vector<Event> events;
    return generateRows<int32_t>(
        TypeKind::Int, collected.groups, collected.filled(), [&](size_t group) {
          events.clear();
          for (const uint32_t item : collected[group]) {
            events.push_back({collected.columns[0]->values<int64_t>()[item],
                              collected.columns[1]->values<int64_t>()[item]});
          }
          std::ranges::sort(events);
          const Int128 seconds = collected.settings[0]->values<int64_t>()[group];
          return longestChain(events, steps, seconds * kMicrosPerSecond,
                              collected.settings[1]->values<StringView>()[group].view());
        });
  };
  std::vector<Type> parameters = {TypeKind::BigInt, TypeKind::String, time};
  parameters.resize(types.size(), TypeKind::Boolean);
  return AggregateBinding{parameters,
                          makeCollector({.columns = {time, TypeKind::BigInt},
                                         .settings = {TypeKind::BigInt, TypeKind::String},
                                         .prepare = prepare,
                                         .finish = finish})};
}

}  // namespace

void addEventAggregates(Registry& registry) {
  registry.addAggregate(
      {"retention", "(condition, ...) -> ARRAY<BOOLEAN>",
       "For each of up to 32 conditions, whether some row meets it and some row the first.",
       "retention(s = 'a', s = 'c', s = 'z') FROM t", "[1, 1, 0]"},
      {1, kMostConditions}, bindRetention);
  registry.addAggregate(
      {"window_funnel", "(seconds, mode, time, condition, ...) -> INT",
       "How many conditions rows meet in turn, within so many seconds. In mode 'default' any rows "
       "may lie between; in 'fixed' none; in 'deduplication' none that repeats a step; in "
       "'increase' the times must differ.",
       "window_funnel(2, 'default', from_second(n), s = 'a', s = 'b', s = 'c') FROM t", "2"},
      {4, 3 + kMostConditions}, bindFunnel, /*settings=*/{.end = 2});
}

}  // namespace tarn::functions
