// Counting distinct values with HyperLogLog: the HLL type's functions, and approx_count_distinct.
#include "function/aggregate/state_function.h"
#include "function/families.h"
#include "function/hyperloglog.h"
#include "function/murmur.h"
#include "vector/hash.h"

namespace tarn::functions {
namespace {

void addHashes(States states, const uint32_t* groups, const Batch& arguments, StringArena& arena) {
  const Buffer hashes = Buffer::allocate<uint64_t>(arguments.rows);
  hashColumn(arguments.columns[0], hashes.as<uint64_t>());
  // The constant keeps 0, whose hash is 0, from filling a register.
  constexpr uint64_t kOffset = 0x9e3779b97f4a7c15;
  forEachRow<HyperLogLog>(states, groups, arguments.columns[0]->validity(), arguments.rows,
                          [&](HyperLogLog& sketch, size_t row) {
                            sketch.add(hashes.as<uint64_t>()[row] ^ kOffset, arena);
                          });
}

void addSketches(States states, const uint32_t* groups, const Batch& arguments,
                 StringArena& arena) {
  const Operand<StringView> sketches(arguments.columns[0]);
  forEachRow<HyperLogLog>(states, groups, arguments.columns[0]->validity(), arguments.rows,
                          [&](HyperLogLog& sketch, size_t row) {
                            sketch.merge(HyperLogLog::load(sketches[row].view()), arena);
                          });
}

ColumnPtr estimates(States states, size_t count) {
  return finishEach<HyperLogLog, int64_t>(TypeKind::BigInt, states, count,
                                          std::mem_fn(&HyperLogLog::estimate));
}

ColumnPtr saved(States states, size_t count) {
  std::string out;
  return finishEach<HyperLogLog, StringView>(TypeKind::Hll, states, count,
                                             [&](const HyperLogLog& sketch) {
                                               out.clear();
                                               sketch.save(out);
                                               return Text(out);
                                             });
}

AggregateBinder uniting(ColumnPtr (*finish)(States, size_t)) {
  return [finish](Types /*types*/) {
    return AggregateBinding{.parameters = {TypeKind::Hll},
                            .function = makeAggregateOf<HyperLogLog>(&addSketches, finish),
                            .ignoresRepeats = true};
  };
}

MaybeAggregate bindApproximateCount(Types types) {
  if (!types[0].isComparable()) {
    return std::nullopt;
  }
  return AggregateBinding{.parameters = {types[0]},
                          .function = makeAggregateOf<HyperLogLog>(&addHashes, &estimates),
                          .ignoresRepeats = true};
}

ColumnPtr hashEach(const Type& result, Arguments arguments, size_t rows) {
  // With a seed of 0, the empty string would hash to 0 and fill a register.
  constexpr uint64_t kSeed = 0x5bd1e995;
  const Operand<StringView> texts(arguments[0]);
  std::string out;
  return generateRows<StringView>(result, rows, {}, [&](size_t row) {
    out.clear();
    texts.isNull(row) ? HyperLogLog().save(out)
                      : HyperLogLog::saveOne(murmur64(texts[row].view(), kSeed), out);
    return Text(out);
  });
}

ColumnPtr countEach(const Type& result, Arguments arguments, size_t rows) {
  const Operand<StringView> sketches(arguments[0]);
  return generateRows<int64_t>(result, rows, {}, [&](size_t row) {
    return sketches.isNull(row) ? 0 : HyperLogLog::load(sketches[row].view()).estimate();
  });
}

}  // namespace

void addHllFunctions(Registry& registry) {
  const FunctionTraits takesNull{.propagatesNull = false};
  registry.add(
      {"hll_empty", "() -> HLL", "The sketch of no values.", "hll_cardinality(hll_empty())", "0"},
      rowwise([](std::string& out) { HyperLogLog().save(out); }).returning(TypeKind::Hll));
  registry.add({"hll_hash", "(text) -> HLL", "The sketch of one value, or of none for NULL.",
                "hll_cardinality(hll_hash('a'))", "1"},
               Overload({TypeKind::String}, TypeKind::Hll, hashEach).with(takesNull));
  registry.add(
      {"hll_cardinality", "(hll) -> BIGINT",
       "The number of distinct values: exact up to 256, and then with a standard error of 0.8%.",
       "hll_cardinality(hll_hash(NULL))", "0"},
      Overload({TypeKind::Hll}, TypeKind::BigInt, countEach).with(takesNull));
}

void addHllAggregates(Registry& registry) {
  registry.addAggregate(
      {"hll_union hll_raw_agg", "(hll) -> HLL", "An aggregate: the sketch of all their values.",
       "hll_cardinality(hll_union(hll_hash(s))) FROM t", "3"},
      {1, 1}, uniting(saved));
  registry.addAggregate(
      {"hll_union_agg", "(hll) -> BIGINT", "An aggregate: the cardinality of that union.",
       "hll_union_agg(hll_hash(s)) FROM t", "3"},
      {1, 1}, uniting(estimates));
  registry.addAggregate(
      {"approx_count_distinct ndv", "(x) -> BIGINT",
       "An aggregate: count(DISTINCT x) by such a sketch, in at most 16 KB a group.",
       "approx_count_distinct(s) FROM t", "3"},
      {1, 1}, bindApproximateCount);
}

}  // namespace tarn::functions
