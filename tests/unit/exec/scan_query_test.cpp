// The scan framework as a source meets it: under SQL, in a whole engine.
#include <algorithm>
#include <chrono>
#include <thread>

#include <gmock/gmock.h>

#include "exec/scan/scanner_context.h"
#include "exec/test_source.h"
#include "session/engine.h"
#include "session/session.h"

namespace tarn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::ThrowsMessage;

constexpr std::string_view kAll = "SELECT n FROM test_source()";
constexpr std::string_view kFew = "SELECT n FROM test_source() WHERE n % 30 = 5";

std::vector<int64_t> drain(Result& result) {
  std::vector<int64_t> values;
  while (const std::optional<Batch> batch = result.next()) {
    for (size_t row = 0; row < batch->rows; ++row) {
      values.push_back(static_cast<int64_t>(batch->columns[0]->valueAt(row).asInteger()));
    }
  }
  std::ranges::sort(values);
  return values;
}

/// The parameter is whether the source blocks, and so is read through the queue.
class ScanQuery : public testing::TestWithParam<bool> {
 protected:
  static constexpr size_t kWorkers = 2;

  ScanQuery() {
    source.traits.blocks = GetParam();
    session.actFor(localRoot());
  }

  std::vector<int64_t> run(std::string_view sql) {
    Result result = session.execute(sql);
    return drain(result);
  }

  /// Has every scanner wait for its cancellation, but for the second to start, which calls `act`.
  void stallScanners(std::function<void()> act) {
    source.beforeBatch = [this, act = std::move(act)](int64_t, const ScanEnvironment& environment) {
      if (++batchesBegun == 2) {
        act();
      }
      environment.cancellation.event().wait();
    };
  }

  void expectAllStopped() {
    EXPECT_EQ(source.liveScanners, 0);
    EXPECT_LE(batchesBegun, 4 * kWorkers) << "scanners went on to new splits";
    EXPECT_EQ(engine.memory().reserved(), 0);
    source.beforeBatch = [](auto&&...) {};
    EXPECT_THAT(run(kAll), SizeIs(source.rows));
  }

  /// Returns once the source has stood still for a while.
  void awaitStandstill() const {
    for (int64_t last = -1; std::exchange(last, source.rowsGiven) != last;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  TestSource source;
  std::atomic<size_t> batchesBegun = 0;
  Engine engine{
      {.workers = kWorkers, .makeExtensions = [this](auto&...) { return source.extensions(); }}};
  Session session{engine, [] {}};
};

INSTANTIATE_TEST_SUITE_P(, ScanQuery, testing::Bool(),
                         [](const auto& test) { return test.param ? "Blocking" : "OnWorkers"; });

TEST_P(ScanQuery, AnAcceptablePredicateIsAppliedByTheSource) {
  source.answer = Pushdown::Acceptable;
  EXPECT_THAT(run(kFew), ElementsAre(5, 35, 65, 95));
  EXPECT_EQ(source.rowsGiven, 4);
}

TEST_P(ScanQuery, AnAcceptablePredicateIsNotCheckedAgain) {
  source.answer = Pushdown::Acceptable;
  source.filtersSplit = [](int64_t) { return false; };
  EXPECT_THAT(run(kFew), SizeIs(100));
}

TEST_P(ScanQuery, APartialPredicateIsCheckedAgain) {
  source.answer = Pushdown::Partial;
  source.filtersSplit = [](int64_t first) { return first < 50; };
  EXPECT_THAT(run(kFew), ElementsAre(5, 35, 65, 95));
  EXPECT_EQ(source.rowsGiven, 2 + 50);
}

TEST_P(ScanQuery, AnUnacceptablePredicateNeverReachesTheSource) {
  source.answer = Pushdown::Unacceptable;
  EXPECT_THAT(run(kFew), ElementsAre(5, 35, 65, 95));
  EXPECT_EQ(source.predicatesReceived, 0);
  EXPECT_EQ(source.rowsGiven, 100);
}

TEST_P(ScanQuery, ASlowConsumerHoldsTheScannersBack) {
  constexpr size_t kQueueRows = ScannerContext::kQueueBytes / sizeof(int64_t);
  source.rows = 10 * kQueueRows;
  source.splitRows = 100'000;
  Result result = session.execute(kAll);
  int64_t taken = 0;
  for (int64_t pause = 1; const std::optional<Batch> batch = result.next();) {
    taken += batch->rows;
    if (taken >= pause) {
      pause += 4 * kQueueRows;
      awaitStandstill();
      // The result has a smaller queue of its own.
      EXPECT_LT(source.rowsGiven - taken, kQueueRows * 3 / 2);
    }
  }
  EXPECT_EQ(taken, source.rows);
}

TEST_P(ScanQuery, AnErrorStopsEveryScanner) {
  source.splitRows = 1;
  stallScanners([] { throwData("the second split is broken"); });
  EXPECT_THAT([&] { run(kAll); }, ThrowsMessage<Error>("the second split is broken"));
  expectAllStopped();
}

TEST_P(ScanQuery, ACancelStopsEveryScanner) {
  source.splitRows = 1;
  stallScanners([this] { session.interrupt(); });
  EXPECT_THAT([&] { run(kAll); }, ThrowsMessage<Error>(HasSubstr("interrupted")));
  expectAllStopped();
}

TEST_P(ScanQuery, AnErrorInAnIoJobEndsTheQuery) {
  source.beforeBatch = [](int64_t, const ScanEnvironment& environment) {
    environment.io.submit([] { throwData("the read failed"); });
    environment.cancellation.event().wait();
  };
  EXPECT_THAT([&] { run(kAll); }, ThrowsMessage<Error>("the read failed"));
  EXPECT_EQ(source.liveScanners, 0);
}

TEST_P(ScanQuery, ALimitEndsAnEndlessScan) {
  source.rows = INT64_MAX / 2;
  EXPECT_THAT(run("SELECT n FROM test_source() WHERE n % 2 = 1 LIMIT 3"), SizeIs(3));
  EXPECT_EQ(source.liveScanners, 0);
}

}  // namespace
}  // namespace tarn
