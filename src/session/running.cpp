#include "session/running.h"

#include <utility>

#include "cluster/coordinator.h"
#include "planner/fragment/fragmenter.h"
#include "session/history/statement_record.h"

namespace tarn {
namespace {

PlanForBackends fragmenterOf(const PhysicalPlan& plan, const Settings& settings,
                             StatementContext& context) {
  return [plan, settings, &context](std::span<const std::string> backends) {
    const SharedFolders shared{{std::from_range, context.engine().sharedFolders()}};
    return cutIntoFragments(plan, {.backends = backends,
                                   .settings = settings,
                                   .choices = context.variables().fragments,
                                   .extensions = context.engine().extensions(),
                                   .shared = shared});
  };
}

/// Tells a statement's record of its plan, and of what that did.
class RecordedQuery final : public RunningQuery {
 public:
  RecordedQuery(std::unique_ptr<RunningQuery> query, std::shared_ptr<StatementRecord> record)
      : query_(std::move(query)), record_(std::move(record)) {
    notePlan();
  }

  const PhysicalPlan& plan() const override { return query_->plan(); }

  std::optional<Batch> next() override {
    if (profile_) {
      return std::nullopt;
    }
    std::optional<Batch> batch = query_->next();
    // A query that loses a backend is planned anew.
    if (plan() != noted_) {
      notePlan();
    }
    if (!batch) {
      record_->endPlan(profile_.emplace(query_->profile()));
    }
    return batch;
  }

  QueryProfile profile() override { return profile_.value(); }
  std::shared_ptr<ScanProgress> progress() const override { return query_->progress(); }

 private:
  void notePlan() {
    noted_ = plan();
    record_->beginPlan(outlineOf(*noted_), progress());
  }

  const std::unique_ptr<RunningQuery> query_;
  const std::shared_ptr<StatementRecord> record_;
  PhysicalPlan noted_;
  std::optional<QueryProfile> profile_;
};

}  // namespace

PhysicalPlan asItWouldRun(const PhysicalPlan& plan, StatementContext& context) {
  const QueryHost* host = context.engine().queryHost();
  return host == nullptr
             ? plan
             : fragmenterOf(plan, context.settings(), context)(host->roster().backends());
}

std::unique_ptr<RunningQuery> startPlan(const PhysicalPlan& plan, StatementContext& context) {
  return startPlan(plan, context.settings(), context);
}

std::unique_ptr<RunningQuery> startPlan(const PhysicalPlan& plan, const Settings& settings,
                                        StatementContext& context) {
  context.cancellation()->throwIfCancelled();
  QueryHost* host = context.engine().queryHost();
  std::unique_ptr<RunningQuery> query =
      host == nullptr ? context.engine().executor().start(plan, settings, context.cancellation())
                      : coordinate(*host, fragmenterOf(plan, settings, context), settings,
                                   context.cancellation());
  if (const std::shared_ptr<StatementRecord>& record = context.state().statement) {
    return std::make_unique<RecordedQuery>(std::move(query), record);
  }
  return query;
}

}  // namespace tarn
