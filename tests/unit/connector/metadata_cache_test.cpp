#include "connector/metadata_cache.h"

#include <memory>

#include <gtest/gtest.h>

namespace tarn {
namespace {

/// How many own one table's value after another table has been asked for.
int64_t ownersAfter(std::chrono::seconds interval) {
  const MetadataCache<std::shared_ptr<int>> cache(interval);
  const std::shared_ptr<int> first = cache.get("shop", "a", [] { return std::make_shared<int>(); });
  cache.get("shop", "b", [] { return std::make_shared<int>(); });
  return first.use_count();
}

TEST(MetadataCache, LetsGoOfWhatHasExpired) {
  EXPECT_EQ(ownersAfter(std::chrono::seconds(0)), 1);
  EXPECT_EQ(ownersAfter(std::chrono::days(1)), 2);
}

}  // namespace
}  // namespace tarn
