#include "session/views/view_keeper.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/log.h"
#include "meta/schedule_store.h"
#include "session/local_time.h"
#include "session/session.h"
#include "session/views/view_directory.h"
#include "session/views/view_writes.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

constexpr std::chrono::milliseconds kLookInterval(250);
/// Another catalog does not announce its commits. A refresh that failed waits as long.
constexpr int64_t kCheckInterval = 10 * kMicrosPerSecond;

bool readsOwnTable(const ViewEntry& view) {
  return std::ranges::any_of(view.sources, [](const std::string& table) {
    return table.starts_with(fmt::format("{}.", kInternalCatalog));
  });
}

}  // namespace

void ViewKeeper::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void ViewKeeper::wake() {
  const std::scoped_lock lock(mutex_);
  isWoken_ = true;
  woken_.notify_one();
}

void ViewKeeper::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    bool looksAgain = true;
    try {
      // Only a single node learns of every new view by wake().
      looksAgain = look(stop) || store_.nodes() != nullptr;
    } catch (...) {
      if (!std::exchange(checks_, {}).empty()) {
        logError(fmt::format("Materialized views must wait: {}", Error::current().what()));
      }
    }
    std::unique_lock lock(mutex_);
    const auto isWoken = [this] { return std::exchange(isWoken_, false); };
    if (looksAgain) {
      woken_.wait_for(lock, stop, kLookInterval, isWoken);
    } else {
      woken_.wait(lock, stop, isWoken);
    }
  }
}

bool ViewKeeper::look(const std::stop_token& stop) {
  const int64_t changeCount = store_.changeCount();
  const ViewList views = engine_.views().since(changeCount);
  std::erase_if(checks_, [&](const auto& check) {
    return !std::ranges::contains(*views, check.first, &ViewEntry::id);
  });
  bool hasTriggers = false;
  for (const ViewEntry& view : *views) {
    if (view.refresh.trigger == RefreshTrigger::Manual || view.refresh.isPaused) {
      continue;
    }
    hasTriggers = true;
    if (!stop.stop_requested() && isDue(view, changeCount) && isInCharge()) {
      checks_[view.id] = {changeCount, presentInstant()};
      refresh(view, stop);
    }
  }
  return hasTriggers;
}

bool ViewKeeper::isDue(const ViewEntry& view, int64_t changeCount) const {
  const int64_t now = presentInstant();
  const ViewRefresh& last = view.lastRefresh;
  if (view.refresh.trigger == RefreshTrigger::Schedule) {
    return Schedule{view.refresh.startsAt, view.refresh.interval}.firstAfter(last.startedAt) <= now;
  }
  if (!last.error.empty()) {
    return now - last.endedAt >= kCheckInterval;
  }
  const auto check = checks_.find(view.id);
  return check == checks_.end() || now - check->second.time >= kCheckInterval ||
         (check->second.changeCount != changeCount && readsOwnTable(view));
}

bool ViewKeeper::isInCharge() const {
  NodeStore* nodes = store_.nodes();
  if (nodes == nullptr) {
    return true;
  }
  const std::optional<int64_t> holder = nodes->leaseHolder(kMaintenanceJob);
  return std::ranges::any_of(nodes->nodes(), [&](const NodeRecord& node) {
    return node.id == holder && node.address == engine_.self().address;
  });
}

void ViewKeeper::refresh(const ViewEntry& view, const std::stop_token& stop) {
  const RefreshMethod scheduled =
      view.refresh.isComplete ? RefreshMethod::Complete : RefreshMethod::Auto;
  const RefreshMethod method =
      view.refresh.trigger == RefreshTrigger::Commit ? RefreshMethod::IfStale : scheduled;
  Session session(engine_, [] {});
  // The query reads with the rights of its definer, whoever runs it.
  session.actFor(localRoot());
  const std::stop_callback cancel(stop, [&] { session.kill(); });
  try {
    session.perform(
        [&](StatementContext& context) { refreshView(view, method, context); }, {},
        fmt::format("Refresh of the materialized view {}.{}", view.database, view.table));
  } catch (...) {
    const Error error = Error::current();
    if (!stop.stop_requested() && error.what() != view.lastRefresh.error) {
      logError(fmt::format("Materialized view '{}.{}' was not refreshed: {}", view.database,
                           view.table, error.what()));
    }
  }
}

}  // namespace tarn
