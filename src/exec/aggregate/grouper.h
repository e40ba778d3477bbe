#pragma once

#include <vector>

#include "exec/aggregate/group_table.h"
#include "plan/physical_plan.h"

namespace tarn {

/// Finds the group of each row of a batch. One thread's.
///
/// When all keys are dictionaries with few entries between them, their indices address an array of
/// group numbers, and only the first row with each combination is packed and hashed. Where equal
/// keys come together, as in a file that is sorted by them, each run is looked up once.
class Grouper {
 public:
  Grouper(const GroupLayout& layout, MemoryBudget& memory, bool useDictionaries);

  /// Valid until the next call.
  const uint32_t* group(const Batch& keys, StringArena& arena);
  /// The same, as GroupTable::addAll() does.
  const uint32_t* keepApart(const Batch& keys);
  /// Adds row i of an aggregation's input to the states of groups[i], or with null `groups` to
  /// those of the first group. In the Final phase the input has states in place of arguments.
  void accumulate(const physical::Aggregate& plan, const Batch& input, const uint32_t* groups,
                  StringArena& arena);
  /// Adds groups as GroupLayout::serialize() gave them.
  void mergeSerialized(const Batch& groups, StringArena& arena);

  const GroupTable& table() const { return table_; }
  GroupTable& table() { return table_; }
  void clear();

 private:
  /// The result points into `keys`, whose nested columns become their ordered bytes.
  KeyRows pack(Batch& keys);
  void groupByValue(Batch keys, uint32_t* groups, StringArena& arena);
  /// Makes `known_` fit the batch's dictionaries, if they are such that it can.
  bool adoptDictionaries(const Batch& keys);
  void groupByIndices(const Batch& keys, StringArena& arena);

  const GroupLayout& layout_;
  GroupTable table_;
  bool useDictionaries_;
  std::vector<DictionaryCache> hashes_;
  std::vector<uint64_t> packed_;
  /// What the groups of keepApart() point into.
  Batch apart_;
  std::vector<uint32_t> groups_;
  std::vector<uint32_t> groupsOfRuns_;

  std::vector<ColumnPtr> dictionaries_;
  /// For each combination of their entries, its group if it has been seen.
  std::vector<uint32_t> known_;
  std::vector<uint32_t> combinations_;
};

}  // namespace tarn
