#include "expr/dictionary_cache.h"

#include <algorithm>
#include <numeric>

#include <gtest/gtest.h>

#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr size_t kBatchRows = 4000;

/// Passes batches over the entries 0, 1, 2, ... through a cache of a function that doubles them.
class DictionaryCacheTest : public testing::Test {
 protected:
  /// Returns how many batches the cache answered.
  size_t run(size_t entryCount, size_t batches) {
    const Buffer numbers = Buffer::allocate<int64_t>(entryCount);
    std::iota(numbers.as<int64_t>(), numbers.as<int64_t>() + entryCount, 0);
    const ColumnPtr entries = Column::flat(TypeKind::BigInt, entryCount, numbers);
    const Buffer indices = Buffer::allocate<uint32_t>(kBatchRows);
    for (size_t row = 0; row < kBatchRows; ++row) {
      indices.as<uint32_t>()[row] = entryCount - 1 - (row * 7919 % entryCount);
    }
    const ColumnPtr input = Column::dictionary(entries, kBatchRows, indices);
    size_t answered = 0;
    for (size_t batch = 0; batch < batches; ++batch) {
      const size_t before = computed;
      const ColumnPtr result = cache.apply(*input, [&](const ColumnPtr& in) { return twice(*in); });
      EXPECT_LE(computed - before, DictionaryCache::kSliceEntries);
      if (result) {
        ++answered;
        const ColumnPtr flat = flatten(result);
        EXPECT_TRUE(std::ranges::equal(std::span(flat->values<int64_t>(), kBatchRows),
                                       std::span(indices.as<uint32_t>(), kBatchRows),
                                       [](int64_t out, int64_t in) { return out == in * 2; }));
      }
    }
    return answered;
  }

  ColumnPtr twice(const Column& input) {
    computed += input.size();
    const Buffer results = Buffer::allocate<int64_t>(input.size());
    std::ranges::transform(std::span(input.values<int64_t>(), input.size()), results.as<int64_t>(),
                           [](int64_t value) { return value * 2; });
    return Column::flat(TypeKind::BigInt, input.size(), results);
  }

  DictionaryCache cache;
  size_t computed = 0;
};

TEST_F(DictionaryCacheTest, ComputesEachEntryOnceAndASliceAtATime) {
  EXPECT_EQ(run(100, 5), 5);
  EXPECT_GT(run(100'000, 50), 25);
  EXPECT_EQ(computed, 100'100);
}

TEST_F(DictionaryCacheTest, LeavesADictionaryThatFewRowsUse) {
  EXPECT_EQ(run(100'000, 5), 0);
  EXPECT_EQ(computed, 0);
}

TEST_F(DictionaryCacheTest, GivesUpOnceItsResultsAreTooLarge) {
  constexpr size_t kMostEntries = DictionaryCache::kMostBytes / sizeof(int64_t);
  EXPECT_EQ(run(kMostEntries * 2, 1000), 0);
  EXPECT_LE(computed, kMostEntries + DictionaryCache::kSliceEntries);
}

}  // namespace
}  // namespace tarn
