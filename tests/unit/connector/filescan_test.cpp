// The parts of the file scan that do no I/O.
#include <random>

#include <gmock/gmock.h>

#include "connector/filescan/distinct_estimate.h"
#include "connector/filescan/row_ranges.h"
#include "connector/filescan/schema_merge.h"
#include "errors.h"

namespace tarn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<RowRange> joinNeighbours(std::span<const RowRange> ranges) {
  std::vector<RowRange> joined;
  for (const RowRange& range : ranges) {
    if (joined.empty() || joined.back().end != range.begin) {
      joined.push_back(range);
    }
    joined.back().end = range.end;
  }
  return joined;
}

TEST(RowRanges, CoverExactlyTheirRowGroups) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::vector<RowRange> groups;
    for (uint64_t left = random() % 20, row = 0; left > 0; --left) {
      const uint64_t begin = row + (random() % 3 == 0 ? 100 : 0);
      row = begin + 1 + (random() % (uint64_t{1} << random() % 24));
      groups.push_back({begin, row});
    }
    const auto ranges = planRanges(groups, 1 + (random() % 64), 1 + (random() % 3));
    ASSERT_EQ(joinNeighbours(ranges), joinNeighbours(groups));
    ASSERT_FALSE(std::ranges::contains(ranges, 0, &RowRange::size));
  }
}

TEST(RowRanges, ARowGroupIsCutOnlyToKeepWorkersBusy) {
  const std::vector<RowRange> one = {{0, 1'000'000}};
  EXPECT_EQ(planRanges(one, 4, 1).size(), 4);
  EXPECT_EQ(planRanges(one, 4, 100), one);
}

TEST(SchemaMerge, MatchesNamesInAnyCaseAndOrder) {
  const Schema first = {{"a", TypeKind::Int}, {"b", TypeKind::Null}};
  const Schema second = {{"c", TypeKind::Date}, {"B", TypeKind::String}, {"A", TypeKind::Int}};
  SchemaMerger merger;
  merger.add(first, "1");
  merger.add(second, "2");
  EXPECT_EQ(merger.schema(),
            (Schema{{"a", TypeKind::Int}, {"b", TypeKind::String}, {"c", TypeKind::Date}}));
  EXPECT_THAT(matchColumns(merger.schema(), first), ElementsAre(0, std::nullopt, std::nullopt));
  EXPECT_THAT(matchColumns(merger.schema(), second), ElementsAre(2, 1, 0));
}

TEST(SchemaMerge, RefusesToGuessBetweenNamesakes) {
  SchemaMerger merger;
  merger.add(Schema{{"a", TypeKind::Int}, {"A", TypeKind::Int}}, "1");
  const auto addOne = [&] { merger.add(Schema{{"a", TypeKind::Int}}, "2"); };
  EXPECT_THAT(messageOf(addOne), HasSubstr("several are named 'a'"));
}

TEST(DistinctEstimate, IsNearTheTruthForSortedAndShuffledColumns) {
  constexpr uint64_t kRows = 10'000'000;
  constexpr uint64_t kStretchRows = 65'536;
  std::mt19937_64 random(1);
  for (const auto& [distinct, sorted] :
       std::initializer_list<std::pair<uint64_t, bool>>{{10, false},
                                                        {1000, false},
                                                        {100'000, false},
                                                        {8, true},
                                                        {2000, true},
                                                        {70'000, true},
                                                        {500'000, true},
                                                        {2'500'000, true}}) {
    std::vector<SampledValue> sample;
    for (uint32_t stretch = 0; stretch < 8; ++stretch) {
      std::set<uint64_t> rows;
      while (rows.size() < 512) {
        rows.insert((stretch * kRows / 8) + (random() % kStretchRows));
      }
      for (const uint64_t row : rows) {
        sample.push_back({sorted ? row * distinct / kRows : random() % distinct, stretch});
      }
    }
    const double estimate = estimateDistinct(
        sample, {.tableRows = kRows, .stretchRows = kStretchRows, .stretches = 8, .most = 1e12});
    EXPECT_NEAR(std::log2(estimate / static_cast<double>(distinct)), 0, 1) << distinct;
  }
}

}  // namespace
}  // namespace tarn
