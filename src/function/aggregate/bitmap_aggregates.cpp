// Aggregates that make or combine bitmaps. A group keeps a few bitmaps, and combines them whenever
// they have grown to twice the size.
#include <algorithm>

#include "function/aggregate/collector.h"
#include "function/bitmap.h"
#include "function/coercion.h"
#include "function/families.h"

namespace tarn::functions {
namespace {

using Operation = Bitmap::Operation;

/// A collector of numbers has them in a second column, in rows where the first is NULL.
Bitmap combine(const Collected& collected, size_t group, Operation operation) {
  const Column& bitmaps = *collected.columns.front();
  const Column& numbers = *collected.columns.back();
  Bitmap result;
  for (const uint32_t item : collected[group]) {
    const Text bytes = bitmaps.values<StringView>()[item].view();
    if (bitmaps.isNull(item)) {
      if (!numbers.isNull(item) && numbers.values<int64_t>()[item] >= 0) {
        result.add(numbers.values<int64_t>()[item]);
      }
    } else if (operation == Operation::Or || item == collected[group].front()) {
      result.addAll(bytes);
    } else {
      result.apply(operation, Bitmap(bytes));
    }
  }
  return result;
}

ColumnPtr combineEach(const Collected& collected, Operation operation) {
  std::string out;
  return generateRows<StringView>(TypeKind::Bitmap, collected.groups, {}, [&](size_t group) {
    combine(collected, group, operation).write(out);
    return Text(out);
  });
}

AggregateBinder combining(Operation operation, bool ofNumbers, bool counts) {
  Collector collector{.columns = {TypeKind::Bitmap}, .keepsNulls = ofNumbers};
  if (ofNumbers) {
    collector.columns.emplace_back(TypeKind::BigInt);
    collector.prepare = [](const Batch& arguments) {
      return std::vector{Column::constant(Value::null(TypeKind::Bitmap), arguments.rows),
                         arguments.columns[0]};
    };
  }
  collector.condense = [=](const Collected& collected) {
    std::vector one = {combineEach(collected, operation)};
    one.resize(collected.columns.size(), Column::constant(Value::null(TypeKind::BigInt), 1));
    return one;
  };
  collector.finish = [=](const Collected& collected) {
    const auto count = [&](size_t group) { return combine(collected, group, operation).count(); };
    return counts ? generateRows<int64_t>(TypeKind::BigInt, collected.groups, {}, count)
                  : combineEach(collected, operation);
  };
  return [=](Types /*types*/) {
    return AggregateBinding{.parameters = {collector.columns.back()},
                            .function = makeCollector(collector),
                            .ignoresRepeats = operation != Operation::Xor};
  };
}

/// For a collector of a bitmap and a key, whose settings are the keys that count.
class KeyedUnions {
 public:
  explicit KeyedUnions(const Collected& collected)
      : collected_(collected), keys_(keysOf(collected.columns[1])) {
    std::ranges::transform(collected.settings, std::back_inserter(wanted_), keysOf);
  }

  /// For each key that counts, the union of its rows.
  std::vector<Bitmap> of(size_t group) const {
    std::vector<Bitmap> unions(wanted_.size());
    for (const uint32_t item : collected_[group]) {
      for (size_t i = 0; i < wanted_.size(); ++i) {
        if (keys_[item] == wanted_[i][group]) {
          unions[i].addAll(collected_.columns[0]->values<StringView>()[item].view());
        }
      }
    }
    return unions;
  }

 private:
  const Collected& collected_;
  Operand<StringView> keys_;
  std::vector<Operand<StringView>> wanted_;
};

std::vector<ColumnPtr> condenseByKey(const Collected& collected) {
  std::vector<Bitmap> unions = KeyedUnions(collected).of(0);
  std::string out;
  const auto write = [&](size_t i) {
    unions[i].write(out);
    return Text(out);
  };
  return {generateRows<StringView>(TypeKind::Bitmap, unions.size(), {}, write),
          concatenate(collected.columns[1]->type(), collected.settings)};
}

ColumnPtr countIntersections(const Collected& collected) {
  const KeyedUnions keyed(collected);
  return generateRows<int64_t>(TypeKind::BigInt, collected.groups, {}, [&](size_t group) {
    std::vector<Bitmap> unions = keyed.of(group);
    for (const Bitmap& other : unions | std::views::drop(1)) {
      unions.front().apply(Operation::And, other);
    }
    return unions.front().count();
  });
}

MaybeAggregate bindIntersectCount(Types types) {
  std::optional<Type> key = Type();
  for (const Type& type : types.subspan(1)) {
    key = key ? comparisonType(*key, type) : key;
  }
  return key.transform([&](const Type& type) {
    std::vector<Type> parameters(types.size(), type);
    parameters.front() = TypeKind::Bitmap;
    return AggregateBinding{
        .parameters = parameters,
        .function = makeCollector({.columns = {TypeKind::Bitmap, type},
                                   .settings = std::vector(types.size() - 2, type),
                                   .condense = condenseByKey,
                                   .finish = countIntersections}),
        .ignoresRepeats = true};
  });
}

}  // namespace

void addBitmapAggregates(Registry& registry) {
  const Text combined = "(bitmap) -> BITMAP";
  registry.addAggregate(
      {"bitmap_agg", "(n) -> BITMAP", "An aggregate: the set of the numbers that are not negative.",
       "bitmap_to_string(bitmap_agg(n)) FROM t", "1,2,3,4"},
      {1, 1}, combining(Operation::Or, true, false));
  registry.addAggregate({"bitmap_union_int", "(n) -> BIGINT", "An aggregate: the size of that set.",
                         "bitmap_union_int(n % 2) FROM t", "2"},
                        {1, 1}, combining(Operation::Or, true, true));
  registry.addAggregate({"bitmap_union", combined, "An aggregate: the numbers in any.",
                         "bitmap_to_string(bitmap_union(to_bitmap(n))) FROM t", "1,2,3,4"},
                        {1, 1}, combining(Operation::Or, false, false));
  registry.addAggregate(
      {"bitmap_union_count", "(bitmap) -> BIGINT", "An aggregate: the size of that union.",
       "bitmap_union_count(bitmap_hash(s)) FROM t", "3"},
      {1, 1}, combining(Operation::Or, false, true));
  registry.addAggregate(
      {"bitmap_intersect", combined, "An aggregate: the numbers in all.",
       "bitmap_to_string(bitmap_intersect(bitmap_from_array([n, 9]))) FROM t", "9"},
      {1, 1}, combining(Operation::And, false, false));
  registry.addAggregate(
      {"group_bitmap_xor", combined, "An aggregate: the numbers in an odd number of them.",
       "bitmap_to_string(group_bitmap_xor(to_bitmap(n % 3))) FROM t", "0,2"},
      {1, 1}, combining(Operation::Xor, false, false));
  registry.addAggregate({"intersect_count", "(bitmap, key, wanted, ...) -> BIGINT",
                         "An aggregate: how many numbers occur under every one of the wanted keys.",
                         "intersect_count(to_bitmap(n % 2), s, 'a', 'b') FROM t", "1"},
                        {3}, bindIntersectCount, /*settings=*/{.first = 2});
}

}  // namespace tarn::functions
