#include "exec/aggregate/unit_table.h"

#include "vector/reshape.h"

namespace tarn {

UnitTable::UnitTable(const physical::Aggregate& plan, const GroupLayout& layout,
                     QueryContext& context)
    : plan_(plan),
      layout_(layout),
      grouper_(layout, context.memory(), context.settings().enableDictionaryExecution),
      arenaMemory_(context.memory(), "an aggregation") {}

size_t UnitTable::bytes() const {
  return (groups() * GroupTable::bytesPerGroup(layout_)) + arenaMemory_.bytes();
}

void UnitTable::add(const Batch& rows) {
  const uint32_t* groups = nullptr;
  if (plan_.keys.empty()) {
    grouper_.group({.rows = 1}, arena_);
  } else {
    groups = grouper_.group(pick(rows, plan_.keys), arena_);
  }
  grouper_.accumulate(plan_, rows, groups, arena_);
  arenaMemory_.resize(arena_.allocatedBytes());
}

void UnitTable::merge(const UnitStates& states) {
  for (const Batch& batch : states.batches) {
    grouper_.mergeSerialized(batch, arena_);
    arenaMemory_.resize(arena_.allocatedBytes());
  }
}

UnitStates UnitTable::take() {
  UnitStates states{.groups = groups()};
  for (size_t given = 0; given < states.groups; given += kMaxBatchRows) {
    const KeyRows rows = grouper_.table().keys().slice(given, kMaxBatchRows);
    const Batch& batch =
        states.batches.emplace_back(detach(layout_.serialize(rows.first, rows.count)));
    states.bytes += batch.retainedBytes() + (batch.columns.size() * 2 * Buffer::kPadding);
  }
  grouper_.clear();
  arena_ = {};
  arenaMemory_.resize(0);
  return states;
}

}  // namespace tarn
