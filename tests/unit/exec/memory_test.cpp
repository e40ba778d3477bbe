// Admission, and the bytes of spilled batches.
#include <future>

#include <gmock/gmock.h>

#include "exec/admission/admission.h"
#include "vector/batch_bytes.h"
#include "vector/random_columns.h"

namespace tarn {
namespace {

/// Long queries share 1300 of it, and short ones 200.
constexpr size_t kLimit = 1600;
constexpr Demand kLarge{.keptBytes = 5000};
constexpr auto kMoment = std::chrono::milliseconds(50);

class AdmissionTest : public testing::Test {
 protected:
  std::unique_ptr<Admission::Promise> admit(const Demand& demand, size_t limit = SIZE_MAX) {
    return std::make_unique<Admission::Promise>(admission, demand, limit, cancellation);
  }

  auto admitLater(const Demand& demand) {
    return std::async(std::launch::async, [this, demand] { return admit(demand); });
  }

  Admission admission{kLimit};
  Cancellation cancellation;
};

TEST_F(AdmissionTest, ALongQueryWaitsForMemoryAndAShortOneDoesNot) {
  auto first = admit(kLarge);
  ASSERT_TRUE(first->covers(1300));
  auto second = admitLater(kLarge);
  EXPECT_EQ(second.wait_for(kMoment), std::future_status::timeout);
  EXPECT_TRUE(admit({.keptBytes = 50, .isShort = true})->covers(50));
  first = nullptr;
  EXPECT_TRUE(second.get()->covers(650));
}

TEST_F(AdmissionTest, ALargeQueryLetsARunningOneFinishButNotForEver) {
  // A slow machine only makes the wait longer.
  const auto start = std::chrono::steady_clock::now();
  const auto running = admit({.keptBytes = 100});
  EXPECT_TRUE(admit(kLarge)->covers(650));
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(2));
}

TEST_F(AdmissionTest, ACancelEndsTheWait) {
  const auto running = admit(kLarge);
  ASSERT_TRUE(running->covers(1300));
  auto waiting = admitLater(kLarge);
  cancellation.interrupt();
  EXPECT_THROW(waiting.get(), Error);
}

TEST_F(AdmissionTest, APromiseIsRaisedOnlyFromWhatIsLeft) {
  auto other = admit({.keptBytes = 300});
  const auto mine = admit({.workingBytes = 100});
  EXPECT_TRUE(mine->covers(900));
  EXPECT_FALSE(mine->covers(901));
  other = nullptr;
  EXPECT_TRUE(mine->covers(1200));
  EXPECT_FALSE(admit({}, 40)->covers(41));
}

TEST(BatchBytes, GiveBackEveryValue) {
  std::vector<Type> types = scalarTypes();
  types.push_back(Type::map(TypeKind::String, Type::array(TypeKind::Int)));
  types.push_back(Type::structOf({{"a", TypeKind::LargeInt}, {"b", TypeKind::String}}));
  RandomColumns random(1);
  for (int round = 0; round < 200; ++round) {
    Batch batch{.rows = random.below(100)};
    for (size_t columns = random.below(5); columns > 0; --columns) {
      batch.columns.push_back(random.column(random.oneOf(types), batch.rows));
    }
    const std::string text = encodeBatch(batch);
    const Buffer bytes = Buffer::allocate(text.size());
    std::ranges::copy(text, bytes.as<char>());
    const Batch read = decodeBatch(bytes);
    ASSERT_EQ(read.rows, batch.rows);
    ASSERT_EQ(read.columns.size(), batch.columns.size());
    for (const auto& [got, given] : std::views::zip(read.columns, batch.columns)) {
      ASSERT_EQ(valuesOf(*got), valuesOf(*given));
    }
  }
}

}  // namespace
}  // namespace tarn
