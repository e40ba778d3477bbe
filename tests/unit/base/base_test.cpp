#include <map>
#include <thread>

#include <gmock/gmock.h>

#include "base/cancellation.h"
#include "base/log.h"
#include "base/memory_budget.h"
#include "base/names.h"
#include "base/serialization.h"
#include "base/sleep.h"
#include "base/value_cache.h"

namespace tarn {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ValueCache, DropsWhatWasUsedLongestAgo) {
  MemoryBudget memory("a test", MemoryBudget::kUnlimited);
  ValueCache cache(25'000, memory);
  cache.insert("a", std::make_shared<int>(1), 10'000);
  cache.insert("b", std::make_shared<int>(2), 10'000);
  EXPECT_EQ(*cache.find<int>("a"), 1);
  cache.insert("c", std::make_shared<int>(3), 10'000);
  cache.insert("too large", std::make_shared<int>(4), 30'000);
  EXPECT_TRUE(cache.find<int>("a") && cache.find<int>("c"));
  EXPECT_FALSE(cache.find<int>("b") || cache.find<int>("too large"));
  EXPECT_THAT(memory.reserved(), testing::AllOf(testing::Ge(20'000), testing::Le(25'000)));
}

TEST(ValueCache, ErasingGivesBackTheMemory) {
  MemoryBudget memory("a test", MemoryBudget::kUnlimited);
  ValueCache cache(25'000, memory);
  cache.insert("a", std::make_shared<int>(1), 10'000);
  const size_t before = memory.reserved();
  cache.insert("b", std::make_shared<int>(2), 10'000);
  cache.erase("b");
  cache.erase("never there");
  EXPECT_TRUE(cache.find<int>("a"));
  EXPECT_FALSE(cache.find<int>("b"));
  EXPECT_EQ(memory.reserved(), before);
}

TEST(MemoryBudget, ARefusalNamesTheLimitAndTakesNothing) {
  MemoryBudget node("--memory-limit", 100);
  MemoryBudget query("exec_mem_limit", 80, &node);
  MemoryReservation cache(node, "a cache");
  MemoryReservation sort(query, "a sort");
  sort.resize(50);
  EXPECT_THAT([&] { sort.resize(81); },
              ThrowsMessage<Error>(AllOf(HasSubstr("exec_mem_limit"), HasSubstr("a sort"))));
  cache.resize(40);
  EXPECT_THAT([&] { sort.resize(61); }, ThrowsMessage<Error>(HasSubstr("--memory-limit")));
  EXPECT_EQ(query.reserved(), 50);
  EXPECT_EQ(node.reserved(), 90);
}

TEST(MemoryBudget, AReservationIsGivenBackOnce) {
  MemoryBudget node("--memory-limit", 100);
  {
    MemoryReservation first(node, "a sort");
    first.resize(70);
    const MemoryReservation second = std::move(first);
    EXPECT_EQ(node.reserved(), 70);
  }
  EXPECT_EQ(node.reserved(), 0);
  EXPECT_EQ(node.peak(), 70);
}

TEST(Cancellation, KeepsTheFirstReasonAndTellsLateSubscribers) {
  Cancellation cancellation;
  int told = 0;
  cancellation.event().subscribe([&] { ++told; });
  cancellation.cancel({ErrorKind::Data, ErrorCode::General, "first"});
  cancellation.interrupt();
  cancellation.event().subscribe([&] { ++told; });
  EXPECT_EQ(told, 2);
  EXPECT_THAT([&] { cancellation.throwIfCancelled(); }, ThrowsMessage<Error>("first"));
}

struct Sample {
  std::optional<int> number;
  std::variant<double, std::string> choice;
  std::map<std::string, std::vector<bool>> flags;

  bool operator==(const Sample&) const = default;
};

TEST(Serialization, ReadsBackWhatWasWrittenAndRefusesLess) {
  const Sample sample{.number = -7, .choice = "text", .flags = {{"a", {true, false}}, {"", {}}}};
  const std::string bytes = serialize(sample);
  EXPECT_EQ(deserialize<Sample>(bytes), sample);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(deserialize<Sample>(bytes.substr(0, size)), Error);
  }
}

TEST(Log, AFailureThatIsNotTheCallersNamesItsCause) {
  const auto fail = [] { throw std::runtime_error("the disk is {full}"); };
  testing::internal::CaptureStderr();
  runOrLog("Something stays", fail);
  runOrLog("There stays the table", "{t}", fail);
  runOrLog("Nothing fails", [] {});
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("Something stays: the disk is {full}\n"),
                    testing::EndsWith("There stays the table '{t}': the disk is {full}\n")));
}

TEST(Sleep, EndsWithItsTimeOrAStop) {
  EXPECT_TRUE(sleepUnlessStopped(std::stop_source().get_token(), std::chrono::microseconds(1)));
  const std::jthread sleeper([](const std::stop_token& stop) {
    EXPECT_FALSE(sleepUnlessStopped(stop, std::chrono::minutes(1)));
  });
}

TEST(Names, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> names{"price", "quantity"};
  EXPECT_EQ(didYouMean("QUANTTY", names), ". Did you mean 'quantity'?");
  EXPECT_EQ(didYouMean("region", names), "");
}

}  // namespace
}  // namespace tarn
