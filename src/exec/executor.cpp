#include "exec/executor.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/thread_pool.h"
#include "exec/batch_queue.h"
#include "exec/exchange/fragments.h"
#include "exec/execution.h"
#include "exec/plan_compiler.h"
#include "exec/scan/scanner_scheduler.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// How far a query runs ahead of its client.
constexpr size_t kResultQueueBytes = size_t{4} << 20;
/// I/O threads mostly wait, so there are more of them than cores.
constexpr size_t kIoThreadsPerWorker = 4;
/// Each has one request on its way to a remote store, and a worker can use dozens in that time.
constexpr size_t kMostIoThreadsPerWorker = 32;
constexpr size_t kMostIoThreads = 512;

class ResultSink final : public Sink {
 public:
  ResultSink(BatchQueue* results, QueryContext* context) : results_(results), context_(context) {}

  // Detached, so that a slow client keeps no page or hash table alive.
  EventPtr consume(const Batch& input) override {
    EventPtr wait = results_->push(detach(input));
    if (wait) {
      context_->idle();
    }
    return wait;
  }

 private:
  BatchQueue* results_;
  QueryContext* context_;
};

/// The fragment that gives a query's result.
class RootFragment final : public RunningQuery {
 public:
  RootFragment(std::shared_ptr<NodeQuery> query, const NodeServices& services, ThreadPool& workers)
      : query_(std::move(query)),
        context_(*services.context),
        results_(std::make_shared<BatchQueue>(
            kResultQueueBytes, MemoryReservation(context_.memory(), "a query's result"))),
        execution_(std::make_shared<Execution>(services.context, workers,
                                               [results = results_] { results->close(); })) {
    context_.cancellation().event().subscribe([weak = std::weak_ptr(results_)] {
      if (const auto results = weak.lock()) {
        results->close();
      }
    });
    PlanCompiler compiler(services);
    compiler.collect(*plan(), {.sink = {.make = factoryOf<ResultSink>(results_.get(), &context_)}});
    execution_->start(std::move(compiler).finish());
  }

  const PhysicalPlan& plan() const override { return query_->plan(); }

  std::optional<Batch> next() override {
    while (true) {
      SourceStep step = results_->pop();
      context_.cancellation().throwIfCancelled();
      if (auto* batch = std::get_if<Batch>(&step)) {
        return std::move(*batch);
      }
      if (std::holds_alternative<EndOfRows>(step)) {
        elapsed_ = std::chrono::steady_clock::now() - start_;
        return std::nullopt;
      }
      if (!execution_->runOwnTask()) {
        std::get<EventPtr>(step)->wait();
      }
    }
  }

  QueryProfile profile() override {
    QueryProfile profile = context_.profile();
    profile.wallNanoseconds = elapsed_.count();
    return profile;
  }

  std::shared_ptr<ScanProgress> progress() const override { return context_.progress(); }

 private:
  /// First, as destroying it waits until the others have let go of the context.
  std::shared_ptr<NodeQuery> query_;
  QueryContext& context_;
  std::shared_ptr<BatchQueue> results_;
  std::shared_ptr<Execution> execution_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace

NodeQuery::~NodeQuery() {
  context_->cancellation().interrupt();
  fragments_ = nullptr;
  context_ = nullptr;
  released_->wait();
}

Executor::Executor(size_t workers, MemoryBudget& memory, std::filesystem::path spillDirectory,
                   const Extensions& extensions)
    : resources_(std::make_unique<NodeResources>(workers, memory, std::move(spillDirectory))),
      extensions_(extensions),
      scanners_(std::make_unique<ScannerScheduler>(
          workers * kIoThreadsPerWorker,
          std::min(workers * kMostIoThreadsPerWorker, kMostIoThreads))),
      workers_(std::make_unique<ThreadPool>(workers)) {}

Executor::~Executor() = default;

std::unique_ptr<RunningQuery> Executor::start(PhysicalPlan plan, const Settings& settings,
                                              const std::shared_ptr<Cancellation>& cancellation) {
  return startRoot(admit(std::move(plan), settings, {}, nullptr, *cancellation));
}

std::shared_ptr<NodeQuery> Executor::admit(PhysicalPlan plan, const Settings& settings, Seat seat,
                                           std::shared_ptr<OtherNodes> remote,
                                           Cancellation& cancellation) {
  const auto released = std::make_shared<Event>();
  // Operators refer into the plan, so it lives as long as the context.
  const std::shared_ptr<QueryContext> context(
      new QueryContext(settings, *plan, *resources_, cancellation, seat),
      [plan, released](QueryContext* ended) {
        std::default_delete<QueryContext>()(ended);
        released->signal();
      });
  cancellation.event().subscribe([weak = std::weak_ptr(context), &cancellation] {
    if (const auto running = weak.lock()) {
      running->cancelFromOutside(cancellation.reason());
    }
  });
  const NodeServices services{
      .context = context, .extensions = extensions_, .scanners = *scanners_};
  auto fragments =
      remote ? std::make_shared<Fragments>(*plan, services, *workers_, std::move(remote)) : nullptr;
  return std::make_shared<NodeQuery>(std::move(plan), context, std::move(fragments), released);
}

std::unique_ptr<RunningQuery> Executor::startRoot(const std::shared_ptr<NodeQuery>& query) {
  return std::make_unique<RootFragment>(query,
                                        NodeServices{.context = query->context(),
                                                     .extensions = extensions_,
                                                     .scanners = *scanners_,
                                                     .fragments = query->fragments()},
                                        *workers_);
}

}  // namespace tarn
