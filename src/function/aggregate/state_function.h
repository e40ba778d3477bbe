// The part of an aggregate function that follows from its state's type.
//
// A state is empty when all its bytes are zero. One that points into an arena has
// `save(std::string&)`, and `static load(std::string_view)` to read that in place.
#pragma once

#include <cstring>
#include <memory>
#include <string>

#include "function/aggregate_function.h"
#include "function/kernel.h"
#include "vector/reshape.h"

namespace tarn::functions {

using AggregatePtr = std::unique_ptr<const AggregateFunction>;

/// Calls `add(state, row)` for each row that `validity` keeps.
template <typename State, typename Add>
void forEachRow(States states, const uint32_t* __restrict groups, const Buffer& validity,
                size_t rows, Add add) {
  if (validity) {
    bits::forEach<true>(validity.as<uint64_t>(), rows, [&](size_t row) {
      add(states.at<State>(groups == nullptr ? 0 : groups[row]), row);
    });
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

/// A column of `result(state)`, which gives a value, or an optional one for NULL.
template <typename State, typename Out, typename Result>
ColumnPtr finishEach(const Type& type, States states, size_t count, Result result) {
  return generateRows<Out>(type, count, {}, [&](size_t i) { return result(states.at<State>(i)); });
}

template <typename State>
class StateFunction : public AggregateFunction {
 public:
  size_t stateSize() const final { return sizeof(State); }

  Type serializedType() const final {
    return !kIsNumber           ? TypeKind::Binary
           : sizeof(State) == 8 ? TypeKind::BigInt
                                : TypeKind::LargeInt;
  }

  ColumnPtr serialize(States states, size_t count) const final {
    if constexpr (kIsNumber) {
      const Buffer numbers = Buffer::allocate<State>(count);
      for (size_t i = 0; i < count; ++i) {
        numbers.as<State>()[i] = states.at<State>(i);
      }
      return Column::flat(serializedType(), count, numbers);
    } else {
      return toBytes(states, count);
    }
  }

  void mergeSerialized(States states, Rows groups, const ColumnPtr& partial,
                       StringArena& arena) const final {
    const ColumnPtr flat = flatten(partial);
    const Buffer loaded = kIsNumber ? flat->data() : fromBytes(flat);
    merge(states, groups, {.first = loaded.as(), .stride = sizeof(State)}, arena);
  }

 private:
  static_assert(sizeof(State) % sizeof(uint64_t) == 0);
  static constexpr bool kIsSaved = requires(std::string_view bytes) { State::load(bytes); };
  static constexpr bool kIsNumber = !kIsSaved && (sizeof(State) == 8 || sizeof(State) == 16);

  static ColumnPtr toBytes(States states, size_t count) {
    std::string bytes;
    return finishEach<State, StringView>(TypeKind::Binary, states, count, [&](const State& state) {
      if constexpr (kIsSaved) {
        bytes.clear();
        state.save(bytes);
        return std::string_view(bytes);
      } else {
        return std::string_view(reinterpret_cast<const char*>(&state), sizeof(State));
      }
    });
  }

  /// The states may point into the column.
  static Buffer fromBytes(const ColumnPtr& column) {
    const Operand<StringView> bytes(column);
    Buffer loaded = Buffer::allocate<State>(column->size());
    for (size_t i = 0; i < column->size(); ++i) {
      if constexpr (kIsSaved) {
        loaded.as<State>()[i] = State::load(bytes[i].view());
      } else {
        std::memcpy(loaded.as<State>() + i, bytes[i].data(), sizeof(State));
      }
    }
    return loaded;
  }
};

/// For a state that has `merge(other, arena)`, with the other two operations as functions.
template <typename State, typename Update, typename Finish>
AggregatePtr makeAggregateOf(Update update, Finish finish) {
  struct Function final : StateFunction<State> {
    Function(Update ownUpdate, Finish ownFinish)
        : doUpdate(std::move(ownUpdate)), doFinish(std::move(ownFinish)) {}

    void update(States states, const uint32_t* groups, const Batch& arguments,
                StringArena& arena) const override {
      doUpdate(states, groups, arguments, arena);
    }
    void merge(States states, Rows groups, States partial, StringArena& arena) const override {
      for (size_t i = 0; i < groups.size(); ++i) {
        states.at<State>(groups[i]).merge(partial.at<State>(i), arena);
      }
    }
    ColumnPtr finish(States states, size_t count) const override { return doFinish(states, count); }

    Update doUpdate;
    Finish doFinish;
  };
  return std::make_unique<Function>(std::move(update), std::move(finish));
}

/// The `update` of a state that has `add(value, arena)`, for one argument that is held as In.
template <typename State, typename In>
void addValues(States states, const uint32_t* groups, const Batch& arguments, StringArena& arena) {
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

/// The `finish` that gives `result` of each state.
template <typename State, typename Out, typename Result>
auto finishing(const Type& type, Result result) {
  return [=](States states, size_t count) {
    return finishEach<State, Out>(type, states, count, result);
  };
}

}  // namespace tarn::functions
