// How pre-aggregation fits its table to the keys.
#include "exec/aggregate/table_policy.h"

#include <algorithm>
#include <random>
#include <unordered_set>

#include <gtest/gtest.h>

namespace tarn {
namespace {

constexpr size_t kRows = 1'500'000;
constexpr size_t kBatchRows = 4000;
constexpr size_t kRoomyTable = 1'000'000;

struct Outcome {
  size_t bypassedRows = 0;
  size_t handOvers = 0;
  size_t largestTable = 0;
};

/// Does what an aggregation's sink does, with the keys that `keyOf` gives for the rows.
Outcome aggregate(size_t mostGroups, auto keyOf, bool adapts = true) {
  TablePolicy policy(mostGroups, kRows, adapts);
  std::unordered_set<uint64_t> table;
  Outcome outcome;
  for (size_t start = 0; start < kRows; start += kBatchRows) {
    const bool bypasses = policy.bypasses();
    for (size_t row = start; !bypasses && row < start + kBatchRows; ++row) {
      table.insert(keyOf(row));
    }
    outcome.bypassedRows += bypasses ? kBatchRows : 0;
    outcome.largestTable = std::max(outcome.largestTable, table.size());
    if (policy.isFullAfter(kBatchRows, table.size())) {
      ++outcome.handOvers;
      table = {};
    }
  }
  return outcome;
}

auto drawnFrom(uint64_t keys) {
  return [keys, random = std::mt19937_64(1)](size_t /*row*/) mutable { return random() % keys; };
}

TEST(TablePolicy, UniqueKeysMostlyGoRoundTheTable) {
  EXPECT_GT(aggregate(kRoomyTable, std::identity()).bypassedRows, kRows * 3 / 4);
  EXPECT_EQ(aggregate(kRoomyTable, std::identity(), /*adapts=*/false).bypassedRows, 0U);
}

TEST(TablePolicy, KeysThatRepeatGetATableThatHoldsThemAll) {
  EXPECT_EQ(aggregate(kRoomyTable, drawnFrom(100)).handOvers, 0U);
  EXPECT_EQ(aggregate(kRoomyTable, drawnFrom(200'000)).handOvers, 0U);
}

TEST(TablePolicy, SortedKeysGetSmallTables) {
  const Outcome outcome = aggregate(kRoomyTable, [](size_t row) { return row / 4; });
  EXPECT_EQ(outcome.bypassedRows, 0U);
  EXPECT_GT(outcome.handOvers, 20U);
}

TEST(TablePolicy, NoTablePassesItsBoundByMoreThanABatch) {
  constexpr size_t kMostGroups = 50'000;
  EXPECT_LT(aggregate(kMostGroups, drawnFrom(200'000)).largestTable, kMostGroups + kBatchRows);
}

}  // namespace
}  // namespace tarn
