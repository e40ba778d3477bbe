#include "exec/aggregate/grouper.h"

#include <algorithm>
#include <utility>

#include "vector/ordered_bytes.h"
#include "vector/reshape.h"
#include "vector/selection.h"

namespace tarn {
namespace {

constexpr size_t kMostCombinations = size_t{1} << 14;
constexpr uint32_t kUnseen = UINT32_MAX;

}  // namespace

Grouper::Grouper(const GroupLayout& layout, MemoryBudget& memory, bool useDictionaries)
    : layout_(layout), table_(layout, memory), useDictionaries_(useDictionaries) {}

const uint32_t* Grouper::group(const Batch& keys, StringArena& arena) {
  groups_.resize(std::max(groups_.size(), keys.rows));
  if (useDictionaries_ && adoptDictionaries(keys)) {
    groupByIndices(keys, arena);
  } else {
    groupByValue(keys, groups_.data(), arena);
  }
  return groups_.data();
}

void Grouper::accumulate(const physical::Aggregate& plan, const Batch& input,
                         const uint32_t* groups, StringArena& arena) {
  const bool merges = plan.phase == physical::Phase::Final;
  const std::vector<uint32_t> zeros(merges && groups == nullptr ? input.rows : 0);
  for (size_t call = 0; call < plan.calls.size(); ++call) {
    const AggregateFunction& function = layout_.function(call);
    const States states = layout_.states(table_.rows(), call);
    const Batch arguments = pick(input, plan.calls[call].arguments);
    if (merges) {
      function.mergeSerialized(states, groups == nullptr ? Rows(zeros) : Rows(groups, input.rows),
                               arguments.columns.front(), arena);
    } else {
      function.update(states, groups, arguments, arena);
    }
  }
}

void Grouper::mergeSerialized(const Batch& groups, StringArena& arena) {
  const size_t keyCount = groups.columns.size() - layout_.callCount();
  const Rows found(group(pick(groups, sequence(0, keyCount)), arena), groups.rows);
  for (size_t call = 0; call < layout_.callCount(); ++call) {
    layout_.function(call).mergeSerialized(layout_.states(table_.rows(), call), found,
                                           groups.columns[keyCount + call], arena);
  }
}

void Grouper::clear() {
  table_.clear();
  dictionaries_.clear();
  apart_ = {};
}

const uint32_t* Grouper::keepApart(const Batch& keys) {
  groups_.resize(std::max(groups_.size(), keys.rows));
  apart_ = keys;
  table_.addAll(pack(apart_), groups_.data());
  return groups_.data();
}

KeyRows Grouper::pack(Batch& keys) {
  hashes_.resize(keys.columns.size());
  packed_.resize(std::max(packed_.size(), keys.rows * layout_.keyWords()));
  for (ColumnPtr& key : keys.columns) {
    key = key->type().isNested() ? toOrderedBytes(key) : key;
  }
  layout_.packKeys(keys, hashes_, packed_.data());
  return {packed_.data(), layout_.keyWords(), keys.rows};
}

void Grouper::groupByValue(Batch keys, uint32_t* groups, StringArena& arena) {
  const KeyRows packed = pack(keys);
  if (!comeInRuns(layout_, packed)) {
    table_.findOrAdd(packed, groups, &arena);
    return;
  }
  const KeyRows runs = collapseRuns(layout_, packed, groups);
  groupsOfRuns_.resize(std::max(groupsOfRuns_.size(), runs.count));
  table_.findOrAdd(runs, groupsOfRuns_.data(), &arena);
  for (uint32_t& group : std::span(groups, packed.count)) {
    group = groupsOfRuns_[group];
  }
}

bool Grouper::adoptDictionaries(const Batch& keys) {
  size_t combinations = 1;
  for (const ColumnPtr& key : keys.columns) {
    if (!key->isDictionary() || key->mayHaveNulls()) {
      return false;
    }
    combinations *= key->base()->size();
    if (combinations > kMostCombinations) {
      return false;
    }
  }
  if (!std::ranges::equal(keys.columns, dictionaries_, {}, &Column::base)) {
    dictionaries_.resize(keys.columns.size());
    std::ranges::transform(keys.columns, dictionaries_.begin(), &Column::base);
    known_.assign(combinations, kUnseen);
  }
  return !keys.columns.empty();
}

void Grouper::groupByIndices(const Batch& keys, StringArena& arena) {
  const size_t rows = keys.rows;
  combinations_.assign(keys.columns[0]->indices(), keys.columns[0]->indices() + rows);
  uint32_t* __restrict combinations = combinations_.data();
  for (const ColumnPtr& key : std::span(keys.columns).subspan(1)) {
    const uint32_t radix = key->base()->size();
    const uint32_t* __restrict indices = key->indices();
    for (size_t row = 0; row < rows; ++row) {
      combinations[row] = (combinations[row] * radix) + indices[row];
    }
  }

  uint32_t* __restrict groups = groups_.data();
  uint32_t* __restrict known = known_.data();
  // No group's number has the top bit, and OR is quicker than a comparison.
  uint32_t anyBits = 0;
  for (size_t row = 0; row < rows; ++row) {
    groups[row] = known[combinations[row]];
    anyBits |= groups[row];
  }
  if (anyBits != kUnseen) {
    return;
  }
  const Buffer lists = Buffer::allocate<uint32_t>(2 * rows);
  const Rows unseen(lists.as<uint32_t>(), selectRows(rows, lists.as<uint32_t>(), [=](size_t row) {
                      return groups[row] == kUnseen;
                    }));
  uint32_t* firsts = lists.as<uint32_t>() + rows;
  std::ranges::copy(unseen, firsts);
  const Rows firstRows(firsts, keepRows(unseen.size(), firsts, [=](uint32_t row) {
                         return std::exchange(known[combinations[row]], 0) == kUnseen;
                       }));
  std::vector<uint32_t> found(firstRows.size());
  groupByValue(take(keys, firstRows), found.data(), arena);
  for (size_t i = 0; i < found.size(); ++i) {
    known[combinations[firstRows[i]]] = found[i];
  }
  for (const uint32_t row : unseen) {
    groups[row] = known[combinations[row]];
  }
}

}  // namespace tarn
