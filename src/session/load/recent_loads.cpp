#include "session/load/recent_loads.h"

#include <algorithm>
#include <array>
#include <utility>

#include "access/authorizer.h"
#include "session/history/statement_record.h"
#include "session/jobs.h"
#include "session/load/load_logs.h"
#include "session/statement_context.h"

namespace tarn {
namespace {

using State = LoadSummary::State;

constexpr size_t kMaxRecent = 1000;

LoadSummary summaryOf(const Job& job) {
  constexpr std::array kStates{State::Pending, State::Running, State::Finished, State::Cancelled};
  LoadSummary load{.record = job.loaded,
                   .kind = "LOAD LABEL",
                   .label = job.label,
                   .table = job.table.table,
                   .state = kStates.at(std::to_underlying(job.state)),
                   .startedAt = job.createdAt.value_or(0),
                   .endedAt = job.endedAt};
  if (job.error) {
    load.fail(*job.error);
  }
  return load;
}

}  // namespace

void LoadSummary::fail(const Error& failure) {
  state = failure.code() == ErrorCode::Cancelled ? State::Cancelled : State::Failed;
  error = keptText(failure.what());
}

std::string_view nameOf(State state) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"pending", "running", "prepared", "finished", "failed", "cancelled"});
  return kNames.at(std::to_underlying(state));
}

void RecentLoads::put(LoadSummary load) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = std::ranges::find(loads_, load.record, &LoadSummary::record);
      known != loads_.end()) {
    *known = std::move(load);
    return;
  }
  loads_.push_front(std::move(load));
  loads_.resize(std::min(loads_.size(), kMaxRecent));
}

void RecentLoads::settle(int64_t transaction, bool isCommitted) {
  const std::scoped_lock lock(mutex_);
  for (LoadSummary& load : loads_) {
    if (load.record->transaction == transaction) {
      load.state = isCommitted ? State::Finished : State::Cancelled;
    }
  }
}

std::vector<LoadSummary> RecentLoads::list() const {
  const std::scoped_lock lock(mutex_);
  return {std::from_range, loads_};
}

std::vector<LoadSummary> loadsSeenBy(StatementContext& context) {
  std::vector<LoadSummary> loads = context.engine().loadLogs().recent().list();
  for (const Job& job : context.engine().jobs().list()) {
    if (job.kind == Job::Kind::Load) {
      loads.push_back(summaryOf(job));
    }
  }
  std::erase_if(loads, [&](const LoadSummary& load) {
    return !context.access().oversees(load.record->owner);
  });
  std::ranges::sort(loads, std::greater(), &LoadSummary::startedAt);
  return loads;
}

}  // namespace tarn
