#include "session/history/statement_history.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "access/authorizer.h"
#include "session/history/audit_log.h"

namespace tarn {

std::shared_ptr<StatementRecord> StatementHistory::begin(
    StatementFacts facts, std::shared_ptr<Cancellation> cancellation) {
  const std::scoped_lock lock(mutex_);
  facts.id = ++lastId_;
  return running_[lastId_] =
             std::make_shared<StatementRecord>(std::move(facts), std::move(cancellation));
}

void StatementHistory::end(const std::shared_ptr<StatementRecord>& record,
                           const std::optional<Error>& error) {
  const StatementFacts facts = record->end(error);
  const size_t bytes = record->bytes();
  audit_.noteStatement(facts);

  const std::scoped_lock lock(mutex_);
  count(facts);
  running_.erase(facts.id);
  ended_.push_front({.id = facts.id, .record = record, .bytes = bytes});
  endedBytes_ += bytes;
  while (ended_.size() > kMaxEnded || endedBytes_ > kMaxEndedBytes) {
    endedBytes_ -= ended_.back().bytes;
    ended_.pop_back();
  }
}

std::vector<std::shared_ptr<StatementRecord>> StatementHistory::seenBy(
    const Authorizer& access) const {
  std::vector<std::shared_ptr<StatementRecord>> records;
  {
    const std::scoped_lock lock(mutex_);
    records.append_range(running_ | std::views::values | std::views::reverse);
    records.append_range(ended_ | std::views::transform(&Ended::record));
  }
  std::erase_if(records, [&](const auto& record) { return !access.oversees(record->account()); });
  return records;
}

std::shared_ptr<StatementRecord> StatementHistory::find(uint64_t id,
                                                        const Authorizer& access) const {
  std::shared_ptr<StatementRecord> record;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto running = running_.find(id); running != running_.end()) {
      record = running->second;
    } else if (const auto ended = std::ranges::find(ended_, id, &Ended::id);
               ended != ended_.end()) {
      record = ended->record;
    }
  }
  return record && access.oversees(record->account()) ? record : nullptr;
}

StatementTotals StatementHistory::totals() const {
  const std::scoped_lock lock(mutex_);
  StatementTotals totals = totals_;
  totals.counts.at(std::to_underlying(StatementState::Running)) = running_.size();
  return totals;
}

void StatementHistory::count(const StatementFacts& facts) {
  ++totals_.counts.at(std::to_underlying(facts.state));
  totals_.elapsed += facts.elapsed;
  totals_.rows += facts.rows;
  const double seconds = std::chrono::duration<double>(facts.elapsed).count();
  for (auto&& [bound, within] : std::views::zip(StatementTotals::kDurationBounds, totals_.within)) {
    within += seconds <= bound ? 1 : 0;
  }
}

}  // namespace tarn
