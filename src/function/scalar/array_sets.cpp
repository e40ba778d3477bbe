// Functions that compare elements. NULL is an element like any other, equal to itself, and results
// keep the order in which elements first occur.
#include <algorithm>

#include "function/cast.h"
#include "function/collections.h"
#include "function/families.h"
#include "vector/hash.h"
#include "vector/reshape.h"

namespace tarn::functions {
namespace {

/// The arrays of one argument, as sets that can be searched. A row is indexed when first asked.
class Sets {
 public:
  explicit Sets(const ColumnPtr& column) : arrays_(column), keys_(keysOf(arrays_.elements())) {}

  const Collections& arrays() const { return arrays_; }
  const StringView& key(uint32_t item) const { return keys_[item]; }

  /// The row's first item that has the key, or kNoRow.
  uint32_t find(size_t row, const StringView& wanted) {
    const Items items = arrays_[row];
    if (slots_.empty() || items.begin() != indexed_.begin() || items.end() != indexed_.end()) {
      indexed_ = items;
      slots_.assign(std::bit_ceil((2 * size_t{items.size()}) + 1), kNoRow);
      for (const uint32_t item : items) {
        uint32_t& slot = slotOf(keys_[item]);
        slot = std::min(slot, item);
      }
    }
    return slotOf(wanted);
  }

  bool holds(size_t row, const StringView& wanted) { return find(row, wanted) != kNoRow; }

 private:
  uint32_t& slotOf(const StringView& wanted) {
    for (size_t place = hashOf(wanted);; ++place) {
      uint32_t& slot = slots_[place & (slots_.size() - 1)];
      if (slot == kNoRow || keys_[slot] == wanted) {
        return slot;
      }
    }
  }

  Collections arrays_;
  Operand<StringView> keys_;
  Items indexed_;
  /// A hash table of those items, at most half full.
  std::vector<uint32_t> slots_;
};

/// The distinct elements of the first argument that are in all the others, or in none.
ColumnPtr distinctAmong(Arguments arguments, size_t rows, bool inOthers) {
  std::vector<Sets> sets(arguments.begin(), arguments.end());
  Sets& own = sets.front();
  return pickCollections(arguments[0]->type(), own.arrays().children(), rows,
                         jointValidity(arguments, rows), [&](size_t row, auto& items) {
                           for (const uint32_t item : own.arrays()[row]) {
                             const auto agrees = [&](Sets& other) {
                               return other.holds(row, own.key(item)) == inOthers;
                             };
                             if (own.find(row, own.key(item)) == item &&
                                 std::ranges::all_of(sets | std::views::drop(1), agrees)) {
                               items.push_back(item);
                             }
                           }
                         });
}

ColumnPtr intersectArrays(Arguments arguments, size_t rows) {
  return distinctAmong(arguments, rows, true);
}

ColumnPtr except(Arguments arguments, size_t rows) {
  return distinctAmong(arguments, rows, false);
}

ColumnPtr unite(Arguments arguments, size_t rows) {
  return intersectArrays(std::array{concatenateArrays(arguments, rows)}, rows);
}

ColumnPtr compact(Arguments arguments, size_t rows) {
  const Sets own(arguments[0]);
  return pickCollections(
      arguments[0]->type(), own.arrays().children(), rows, arguments[0]->validity(),
      [&](size_t row, auto& items) {
        for (const uint32_t item : own.arrays()[row]) {
          if (item == own.arrays()[row].front() || own.key(item) != own.key(item - 1)) {
            items.push_back(item);
          }
        }
      });
}

ColumnPtr overlap(Arguments arguments, size_t rows) {
  const Sets left(arguments[0]);
  Sets right(arguments[1]);
  const auto hasNull = [](const Collections& arrays, size_t row) {
    return std::ranges::any_of(arrays[row],
                               [&](uint32_t item) { return arrays.elements()->isNull(item); });
  };
  return generateRows<int8_t>(
      TypeKind::Boolean, rows, jointValidity(arguments, rows), [&](size_t row) {
        const bool shares = std::ranges::any_of(left.arrays()[row], [&](uint32_t item) {
          return !left.arrays().elements()->isNull(item) && right.holds(row, left.key(item));
        });
        return onlyIf(shares || !(hasNull(left.arrays(), row) || hasNull(right.arrays(), row)),
                      shares);
      });
}

/// Binds a function of arrays of one type. The result has that type unless one is given.
Binder onArrays(ColumnPtr (*kernel)(Arguments, size_t), const std::optional<Type>& result = {}) {
  return [=](Call call) -> MaybeBinding {
    const std::optional<Type> type = commonArrayType(call);
    return type && type->isComparable()
               ? MaybeBinding(bindAllAs(*type, call, result.value_or(*type), kernel))
               : std::nullopt;
  };
}

/// Tests the elements of the first argument against the second, at that one's type.
class Search {
 public:
  explicit Search(Arguments arguments)
      : arrays_(arguments[0]),
        keys_(keysOf(castColumn(arrays_.elements(), arguments[1]->type()))),
        wanted_(keysOf(arguments[1])) {}

  const Collections& arrays() const { return arrays_; }
  bool matches(size_t row, uint32_t item) const { return keys_[item] == wanted_[row]; }

  /// From 1; 0 if it is not there.
  size_t position(size_t row) const {
    const Items items = arrays_[row];
    const auto found =
        std::ranges::find_if(items, [&](uint32_t item) { return matches(row, item); });
    return found == items.end() ? 0 : found - items.begin() + 1;
  }

 private:
  Collections arrays_;
  Operand<StringView> keys_;
  Operand<StringView> wanted_;
};

ColumnPtr containsElement(const Type& result, Arguments arguments, size_t rows) {
  const Search search(arguments);
  return generateRows<int8_t>(result, rows, arguments[0]->validity(),
                              [&](size_t row) { return search.position(row) > 0; });
}

ColumnPtr position(const Type& result, Arguments arguments, size_t rows) {
  const Search search(arguments);
  return generateRows<int64_t>(result, rows, arguments[0]->validity(),
                               [&](size_t row) { return search.position(row); });
}

ColumnPtr without(const Type& result, Arguments arguments, size_t rows) {
  const Search search(arguments);
  return pickCollections(result, search.arrays().children(), rows, jointValidity(arguments, rows),
                         [&](size_t row, auto& items) {
                           std::ranges::copy_if(
                               search.arrays()[row], std::back_inserter(items),
                               [&](uint32_t item) { return !search.matches(row, item); });
                         });
}

/// The result has the array's type unless one is given.
Binder onValue(const Overload::Loop& loop, const std::optional<Type>& result = {}) {
  return [=](Call call) {
    return elementTypeOf(call[0].type).transform([&](const Type& element) {
      const Type array = Type::array(element);
      return Overload({array, searchType(element, call[1])}, result.value_or(array), loop)
          .with({.propagatesNull = false})
          .bind();
    });
  };
}

}  // namespace

void addArraySets(Registry& registry) {
  registry.add({"array_contains", "(array, x) -> BOOLEAN",
                "Whether `x`, which may be NULL, is an element.", "array_contains([1, 2], 2)", "1"},
               {2, 2}, onValue(containsElement, TypeKind::Boolean));
  registry.add({"array_position", "(array, x) -> BIGINT", "Where `x` first is, or 0.",
                "array_position([5, NULL], NULL)", "2"},
               {2, 2}, onValue(position, TypeKind::BigInt));
  registry.add({"array_remove", "(array, x) -> ARRAY", "Without the elements that equal `x`.",
                "array_remove([1, 2, NULL, 1], 1)", "[2, null]"},
               {2, 2}, onValue(without));
  registry.add({"array_distinct", "(array) -> ARRAY", "Each element once.",
                "array_distinct([2, 1, 2, NULL, NULL])", "[2, 1, null]"},
               {1, 1}, onArrays(intersectArrays));
  registry.add({"array_compact", "(array) -> ARRAY", "Each run of equal elements once.",
                "array_compact([1, 1, 2, 1])", "[1, 2, 1]"},
               {1, 1}, onArrays(compact));
  registry.add(
      {"array_union", "(array, array, ...) -> ARRAY", "The distinct elements that are in any.",
       "array_union([1, 2], [2, 3])", "[1, 2, 3]"},
      {2}, onArrays(unite));
  registry.add(
      {"array_intersect", "(array, array, ...) -> ARRAY", "The distinct elements that are in all.",
       "array_intersect([1, 2, 2], [2, 3])", "[2]"},
      {2}, onArrays(intersectArrays));
  registry.add(
      {"array_except", "(array, other) -> ARRAY", "The distinct elements that the other lacks.",
       "array_except([1, 1, 2], [2, 3])", "[1]"},
      {2, 2}, onArrays(except));
  registry.add(
      {"arrays_overlap", "(array, array) -> BOOLEAN",
       "Whether they share an element that is not NULL. If not, NULL where either holds a NULL.",
       "arrays_overlap([1, 2], [2, 3])", "1"},
      {2, 2}, onArrays(overlap, TypeKind::Boolean));
}

}  // namespace tarn::functions
