// What the executor needs of aggregate functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "function/aggregate_signature.h"
#include "vector/column.h"
#include "vector/string_arena.h"

namespace tarn {

/// One function's states for many groups, each within its group's row.
struct States {
  std::byte* first = nullptr;
  size_t stride = 0;

  template <typename State>
  State& at(size_t group) const {
    return *reinterpret_cast<State*>(first + (group * stride));
  }
};

/// Holds nothing itself, so threads share it. A state is plain bytes, aligned to 8, that may be
/// moved and dropped freely. All zeros is the state of no rows. What it holds beyond those bytes
/// lies in the arenas that it was given, so a copy is only good until the original next changes.
class AggregateFunction {
 public:
  virtual ~AggregateFunction() = default;

  /// A multiple of 8.
  virtual size_t stateSize() const = 0;

  /// Adds row i to the state of groups[i]. With null `groups`, every row goes to state 0.
  virtual void update(States states, const uint32_t* groups, const Batch& arguments,
                      StringArena& arena) const = 0;

  /// Adds state i of `partial` to the state of groups[i], as rows that come after its own.
  virtual void merge(States states, Rows groups, States partial, StringArena& arena) const = 0;

  /// An integer of the state's size if that is all it takes, or else BINARY.
  virtual Type serializedType() const = 0;
  /// The first `count` states as a column that needs no arena, for another process of the same
  /// release or for a spill file.
  virtual ColumnPtr serialize(States states, size_t count) const = 0;
  /// As merge(), of what serialize() gave.
  virtual void mergeSerialized(States states, Rows groups, const ColumnPtr& partial,
                               StringArena& arena) const = 0;

  /// The results of the first `count` states, in a column that needs no arena. They do not change.
  virtual ColumnPtr finish(States states, size_t count) const = 0;
};

std::unique_ptr<const AggregateFunction> makeAggregate(const AggregateSignature& signature);

}  // namespace tarn
