// Aggregates that list values: as an array, a map or text.
#include <algorithm>

#include "function/aggregate/collector.h"
#include "function/cast.h"
#include "function/families.h"
#include "function/json/text.h"

namespace tarn::functions {
namespace {

ColumnPtr distinctElements(const ColumnPtr& arrays) {
  const Argument argument{.type = arrays->type()};
  return bindScalarFunction("array_distinct", {&argument, 1}).kernel({&arrays, 1}, arrays->size());
}

/// The setting, if there is one, is the most elements. A negative one is no limit.
ColumnPtr listOf(const Collected& collected, bool distinct) {
  ColumnPtr lists = distinct ? distinctElements(collected.arrays(0)) : collected.arrays(0);
  if (collected.settings.empty()) {
    return lists;
  }
  const Collections all(lists);
  const Operand<int32_t> limits(collected.settings.front());
  return pickCollections(
      lists->type(), all.children(), collected.groups, {}, [&](size_t group, auto& items) {
        items.append_range(all[group] |
                           std::views::take(limits[group] < 0 ? INT32_MAX : limits[group]));
      });
}

AggregateBinder listing(bool distinct, bool keepsNulls) {
  return [=](Types types) -> MaybeAggregate {
    if (distinct && !types[0].isComparable()) {
      return std::nullopt;
    }
    Collector collector{
        .columns = {types[0]},
        .settings = std::vector<Type>(types.size() - 1, TypeKind::Int),
        .keepsNulls = keepsNulls,
        .ignoresRepeats = distinct,
        .finish = [=](const Collected& collected) { return listOf(collected, distinct); }};
    if (distinct || types.size() == 2) {
      collector.condense = [=](const Collected& collected) {
        return std::vector{listOf(collected, distinct)->children()[0]};
      };
    }
    std::vector<Type> parameters = {types[0]};
    parameters.append_range(collector.settings);
    return AggregateBinding{.parameters = parameters,
                            .function = makeCollector(std::move(collector)),
                            .skipsNulls = !keepsNulls,
                            .ignoresRepeats = distinct};
  };
}

MaybeAggregate bindGroupConcat(Types types) {
  const Type text = TypeKind::String;
  const auto finish = [text](const Collected& collected) {
    const Operand<StringView> texts(collected.columns[0]);
    const Operand<StringView> separators(
        collected.settings.empty() ? Column::constant(Value::string(","), collected.groups)
                                   : collected.settings[0]);
    std::string out;
    return generateRows<StringView>(
        text, collected.groups, collected.filled(), [&](size_t group) -> Text {
          out.clear();
          Text separator;
          for (const uint32_t item : collected[group]) {
            out.append(std::exchange(separator, separators[group].view()))
                .append(texts[item].view());
            requireGeneratedBytes(out.size(), "group_concat");
          }
          return out;
        });
  };
  return AggregateBinding{
      std::vector(types.size(), text),
      makeCollector(
          {.columns = {text}, .settings = std::vector(types.size() - 1, text), .finish = finish})};
}

MaybeAggregate bindMapAggregate(Types types) {
  if (!types[0].isComparable()) {
    return std::nullopt;
  }
  const auto finish = [type = Type::map(types[0], types[1])](const Collected& collected) {
    return withUniqueKeys(
        Column::nested(type, collected.groups, collected.offsets, collected.columns));
  };
  const auto condense = [finish](const Collected& collected) {
    return std::ranges::to<std::vector>(finish(collected)->children());
  };
  const std::vector both(types.begin(), types.end());
  return AggregateBinding{
      .parameters = both,
      .function = makeCollector(
          {.columns = both, .keepsNulls = true, .condense = condense, .finish = finish}),
      .skipsNulls = false};
}

/// Counts the values of a collector whose rows are a value and how often it came.
class Frequencies {
 public:
  struct Entry {
    uint32_t item;
    int64_t count;
  };

  explicit Frequencies(const Collected& collected)
      : collected_(collected), keys_(keysOf(collected.columns[0])) {}

  /// The most frequent first, and of those the greatest.
  std::vector<Entry> of(size_t group) const {
    auto items = std::ranges::to<std::vector>(collected_[group]);
    std::ranges::sort(items, std::greater(), [&](uint32_t item) { return keys_[item]; });
    std::vector<Entry> entries;
    for (const uint32_t item : items) {
      if (entries.empty() || keys_[entries.back().item] != keys_[item]) {
        entries.push_back({.item = item, .count = 0});
      }
      entries.back().count += collected_.columns[1]->values<int64_t>()[item];
    }
    std::ranges::stable_sort(entries, std::greater(), &Entry::count);
    return entries;
  }

  std::vector<Entry> top(size_t group) const {
    std::vector<Entry> entries = of(group);
    entries.resize(std::clamp<int64_t>(collected_.settings[0]->values<int32_t>()[group], 0,
                                       std::ssize(entries)));
    return entries;
  }

 private:
  const Collected& collected_;
  Operand<StringView> keys_;
};

std::vector<ColumnPtr> condenseFrequencies(const Collected& collected) {
  const std::vector<Frequencies::Entry> entries = Frequencies(collected).of(0);
  std::vector<uint32_t> items(entries.size());
  std::ranges::transform(entries, items.begin(), &Frequencies::Entry::item);
  return {take(collected.columns[0], items),
          generateRows<int64_t>(TypeKind::BigInt, entries.size(), {},
                                [&](size_t i) { return entries[i].count; })};
}

ColumnPtr topAsText(const Collected& collected) {
  const Frequencies frequencies(collected);
  const Operand<StringView> texts(castColumn(collected.columns[0], TypeKind::String));
  std::string out;
  return generateRows<StringView>(TypeKind::String, collected.groups, collected.filled(),
                                  [&](size_t group) -> Text {
                                    out = '{';
                                    for (const auto [item, count] : frequencies.top(group)) {
                                      out.append(out.size() == 1 ? 0 : 1, ',');
                                      json::appendQuoted(texts[item].view(), out);
                                      fmt::format_to(std::back_inserter(out), ":{}", count);
                                    }
                                    return out += '}';
                                  });
}

ColumnPtr topAsArray(const Collected& collected) {
  const Frequencies frequencies(collected);
  const Arguments values = Arguments(collected.columns).first(1);
  return pickCollections(Type::array(values[0]->type()), values, collected.groups,
                         collected.filled(), [&](size_t group, auto& items) {
                           std::ranges::transform(frequencies.top(group), std::back_inserter(items),
                                                  &Frequencies::Entry::item);
                         });
}

/// The counts are exact, so Doris's third argument, which trades memory for accuracy, has no
/// effect.
AggregateBinder mostFrequent(ColumnPtr (*finish)(const Collected&)) {
  return [finish](Types types) -> MaybeAggregate {
    if (!types[0].isComparable()) {
      return std::nullopt;
    }
    const auto prepare = [](const Batch& arguments) {
      return std::vector{arguments.columns[0], Column::constant(Value::bigInt(1), arguments.rows),
                         arguments.columns[1]};
    };
    std::vector<Type> parameters(types.size(), TypeKind::Int);
    parameters.front() = types[0];
    return AggregateBinding{parameters, makeCollector({.columns = {types[0], TypeKind::BigInt},
                                                       .settings = {TypeKind::Int},
                                                       .prepare = prepare,
                                                       .condense = condenseFrequencies,
                                                       .finish = finish})};
  };
}

}  // namespace

void addCollectingAggregates(Registry& registry) {
  registry.addAggregate(
      {"group_concat", "(text[, separator]) -> STRING",
       "Joins the texts, by default with commas. It takes ORDER BY and SEPARATOR.",
       "group_concat(s ORDER BY n DESC) FROM t", "c,b,b,a"},
      {1, 2}, bindGroupConcat);
  registry.addAggregate({"collect_list group_array", "(x[, most]) -> ARRAY",
                         "The values. Over no rows it is empty, as are the next three.",
                         "array_sort(collect_list(n)) FROM t", "[1, 2, 3, 4]"},
                        {1, 2}, listing(false, false), /*settings=*/{.first = 1});
  registry.addAggregate(
      {"collect_set group_uniq_array", "(x[, most]) -> ARRAY", "The distinct values.",
       "array_sort(collect_set(s)) FROM t", R"(["a", "b", "c"])"},
      {1, 2}, listing(true, false), /*settings=*/{.first = 1});
  registry.addAggregate({"array_agg", "(x) -> ARRAY", "The values, NULLs too.",
                         "array_sort(array_agg(nullif(n, 2))) FROM t", "[null, 1, 3, 4]"},
                        {1, 1}, listing(false, true));
  registry.addAggregate(
      {"map_agg", "(key, value) -> MAP", "Each key with one of its values. NULLs are kept.",
       "element_at(map_agg(n, s), 4) FROM t", "c"},
      {2, 2}, bindMapAggregate);
  registry.addAggregate(
      {"topn", "(x, n[, rate]) -> STRING",
       "The `n` most frequent values and their counts, as JSON. It is exact whatever the rate.",
       "topn(s, 2) FROM t", R"({"b":2,"c":1})"},
      {2, 3}, mostFrequent(topAsText), /*settings=*/{.first = 1});
  registry.addAggregate({"topn_array", "(x, n[, rate]) -> ARRAY", "Those values alone.",
                         "topn_array(s, 1) FROM t", R"(["b"])"},
                        {2, 3}, mostFrequent(topAsArray), /*settings=*/{.first = 1});
}

}  // namespace tarn::functions
