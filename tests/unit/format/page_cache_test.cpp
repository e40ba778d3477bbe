#include "format/page_cache.h"

#include <random>

#include <gmock/gmock.h>

#include "format/parquet/cached_values.h"
#include "format/parquet/encoding/kernels.h"
#include "format/test_bytes.h"

namespace tarn {
namespace {

constexpr size_t kPageBytes = size_t{1} << 20;

class PageCacheTest : public testing::Test {
 protected:
  /// Reads chunks of one page each, and returns how many were cached.
  int scan(const std::string& file, uint64_t chunks) {
    int hits = 0;
    for (uint64_t offset = 0; offset < chunks; ++offset) {
      PageCache::Chunk chunk =
          cache.open({.path = file, .tag = file}, 0, {.offset = offset, .size = kPageBytes / 4});
      if (const auto page = chunk.find<std::string>(0)) {
        EXPECT_EQ(*page, file);
        ++hits;
      } else {
        chunk.keep(0, std::make_shared<std::string>(file), kPageBytes);
      }
    }
    return hits;
  }

  /// The cache takes half, which is ten pages.
  MemoryBudget budget{"--memory-limit", 21 * kPageBytes};
  PageCache cache{budget};
};

TEST_F(PageCacheTest, OneLargeScanEvictsNothing) {
  EXPECT_EQ(scan("hot", 8), 0);
  EXPECT_EQ(scan("huge", 100), 0);
  EXPECT_EQ(scan("hot", 8), 8);
}

TEST_F(PageCacheTest, RepeatedLargeScansKeepAPart) {
  scan("huge", 30);
  EXPECT_EQ(scan("huge", 30), 10);
  EXPECT_EQ(scan("huge", 30), 10);
}

TEST_F(PageCacheTest, WhatIsReadTwiceReplacesWhatIsNoLongerRead) {
  scan("old", 10);
  scan("new", 10);
  scan("new", 10);
  EXPECT_EQ(scan("new", 10), 10);
}

TEST_F(PageCacheTest, GivesWayToAQuery) {
  scan("hot", 10);
  MemoryReservation query(budget, "a sort");
  query.resize(16 * kPageBytes);
  EXPECT_EQ(scan("hot", 10), 4);
  query.resize(21 * kPageBytes);
  EXPECT_EQ(scan("hot", 10), 0);
}

TEST_F(PageCacheTest, ForgetsOneFileAndGivesBackItsMemory) {
  scan("kept", 3);
  const size_t before = budget.reserved();
  scan("kep", 4);
  PageCache::Chunk reader = cache.open({.path = "kep", .tag = "kep"}, 0, {});
  cache.forget("kep");
  reader.keep(1, std::make_shared<std::string>("late"), kPageBytes);
  EXPECT_EQ(budget.reserved(), before);
  EXPECT_EQ(scan("kept", 3), 3);
  EXPECT_EQ(scan("kep", 4), 0);
}

template <typename T>
void expectIntegersSurvive(parquet::PhysicalType type) {
  std::mt19937_64 random(1);
  MemoryBudget budget("the test's limit", MemoryBudget::kUnlimited);
  MemoryReservation memory(budget, "a page");
  for (size_t width = 0; width <= 8 * sizeof(T); ++width) {
    const uint32_t count = 1 + (random() % 3000);
    const Buffer page = Buffer::allocate<T>(count);
    const uint64_t least = random();
    std::generate_n(page.as<T>(), count,
                    [&] { return least + (width == 0 ? 0 : random() >> (64 - width)); });
    const parquet::CachedValues cached = parquet::prepareForCache(
        {.bytes = page, .count = count, .width = sizeof(T), .memory = memory},
        parquet::PageEncoding::Plain, type, parquet::PageNulls(count));
    for (const uint64_t gap : {1, 2, 40}) {
      std::vector<uint32_t> rows;
      std::vector<T> expected;
      for (uint32_t row = random() % count; row < count; row += 1 + (random() % gap)) {
        rows.push_back(row);
        expected.push_back(page.as<T>()[row]);
      }
      const Buffer read = cached.open()->read({.offsets = rows}).values;
      ASSERT_THAT(std::span(read.as<T>(), rows.size()), testing::ElementsAreArray(expected));
    }
  }
}

TEST(CachedValues, IntegersOfEveryRangeSurvivePacking) {
  expectIntegersSurvive<int32_t>(parquet::PhysicalType::Int32);
  expectIntegersSurvive<int64_t>(parquet::PhysicalType::Int64);
}

TEST(SpreadValues, GivesZerosToTheRowsWithoutABit) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 300; ++round) {
    const size_t width = size_t{1} << (round % 5);
    const size_t rows = 1 + (random() % 200);
    const uint64_t eighths = random() % 9;
    const Buffer present = bits::generate(rows, [&](size_t) { return random() % 8 < eighths; });
    std::string values;
    std::string expected(rows * width, 0);
    for (size_t byte = 0; byte < expected.size(); ++byte) {
      if (bits::test(present.as<uint64_t>(), byte / width)) {
        values += expected[byte] = static_cast<char>(random());
      }
    }
    const Buffer spread = parquet::spreadValues(toBuffer(values), width, present, rows);
    ASSERT_EQ(std::string_view(spread.as<char>(), spread.size()), expected);
  }
}

}  // namespace
}  // namespace tarn
