#include "cluster/coordinator.h"

#include <deque>
#include <utility>

#include <fmt/ranges.h>

#include "base/log.h"
#include "cluster/attempt.h"

namespace tarn {
namespace {

/// Whether running it in part has left nothing that running it again would repeat.
bool isRepeatable(const PhysicalNode& plan, const Extensions& extensions) {
  return !anyNode(plan, [&](const PhysicalNode& node) {
    const auto* scan = node.as<physical::Scan>();
    const auto* write = node.as<physical::TableWrite>();
    return (scan != nullptr &&
            !extensions.scanSources.at(scan->handle.table.source)->isRepeatable()) ||
           (write != nullptr && !extensions.tableSinks.at(write->handle.sink)->writesAnywhere());
  });
}

class ClusterQuery final : public RunningQuery {
 public:
  ClusterQuery(QueryHost& host, PlanForBackends planFor, PhysicalPlan plan,
               std::vector<std::string> backends, Settings settings,
               std::shared_ptr<Cancellation> cancellation)
      : host_(host),
        planFor_(std::move(planFor)),
        plan_(std::move(plan)),
        backends_(std::move(backends)),
        settings_(std::move(settings)),
        cancellation_(std::move(cancellation)) {}

  const PhysicalPlan& plan() const override { return plan_; }

  std::optional<Batch> next() override {
    while (!isUnderWay_) {
      try {
        begin();
        isUnderWay_ = true;
      } catch (const Error& error) {
        if (!prepareRetry(error)) {
          throw;
        }
      }
    }
    if (first_.empty()) {
      return attempt_->next();
    }
    Batch batch = std::move(first_.front());
    first_.pop_front();
    return batch;
  }

  QueryProfile profile() override {
    attempt_->finish();
    return attempt_->profile();
  }

 private:
  /// Gets the first batch. A write's are only its writers' messages, so it gets them all.
  void begin() {
    first_.clear();
    attempt_.emplace(host_, plan_, backends_, settings_, *cancellation_);
    attempt_->start();
    const bool writes = hasOperator<physical::TableWrite>(*plan_);
    while (writes || first_.empty()) {
      std::optional<Batch> batch = attempt_->next();
      if (!batch) {
        return;
      }
      first_.push_back(*std::move(batch));
    }
  }

  bool prepareRetry(const Error& error) {
    cancellation_->throwIfCancelled();
    if (error.code() != ErrorCode::NodeLost || !attempt_) {
      return false;
    }
    attempt_->finish();
    const std::set<std::string> suspects = attempt_->suspects();
    for (const std::string& address : suspects) {
      host_.roster().suspect(address);
    }
    const size_t dropped = std::erase_if(
        backends_, [&](const std::string& address) { return suspects.contains(address); });
    if (dropped == 0 || backends_.empty() || !isRepeatable(*plan_, host_.executor().extensions())) {
      return false;
    }
    logInfo(fmt::format("Running a query again without {}. {}", fmt::join(suspects, ", "),
                        error.what()));
    plan_ = planFor_(backends_);
    return true;
  }

  QueryHost& host_;
  PlanForBackends planFor_;
  PhysicalPlan plan_;
  std::vector<std::string> backends_;
  const Settings settings_;
  const std::shared_ptr<Cancellation> cancellation_;
  std::optional<cluster::Attempt> attempt_;
  bool isUnderWay_ = false;
  std::deque<Batch> first_;
};

}  // namespace

std::unique_ptr<RunningQuery> coordinate(QueryHost& host, PlanForBackends planFor,
                                         const Settings& settings,
                                         const std::shared_ptr<Cancellation>& cancellation) {
  std::vector<std::string> backends = host.roster().backends();
  PhysicalPlan plan = planFor(backends);
  if (!hasOperator<physical::Exchange>(*plan)) {
    return host.executor().start(std::move(plan), settings, cancellation);
  }
  return std::make_unique<ClusterQuery>(host, std::move(planFor), std::move(plan),
                                        std::move(backends), settings, cancellation);
}

}  // namespace tarn
