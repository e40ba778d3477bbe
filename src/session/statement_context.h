#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/cancellation.h"
#include "catalog/statement_tables.h"
#include "catalog/statistics/collected_statistics.h"
#include "planner/planner.h"
#include "session/engine.h"
#include "session/session_state.h"
#include "session/session_tables.h"
#include "session/views/statement_views.h"

namespace tarn {

class AccessRules;

/// All that one statement works with. It fixes the statement's catalogs, rights and clock.
class StatementContext final : private SessionValues, private StatisticsSource {
 public:
  /// `engine` and `state` must outlive it.
  StatementContext(Engine& engine, SessionState& state, std::shared_ptr<Cancellation> cancellation,
                   std::span<const ast::VariableHint> hints = {});
  ~StatementContext() override;

  Engine& engine() { return engine_; }
  SessionState& state() { return state_; }
  const Authorizer& access() const { return *access_; }
  /// The session's as the statement began, with its SET_VAR hints and its user's limits applied.
  const Variables& variables() const { return variables_; }
  const Settings& settings() const { return variables_.settings; }
  const std::shared_ptr<Cancellation>& cancellation() const { return cancellation_; }
  const CatalogSet& catalogs() const { return *catalogs_; }
  StatementTables& tables() { return tables_; }
  const StatementViews& views() const { return views_; }
  PlanningContext planning() {
    return {*access_, settings(), *this, sessionTables_, *cancellation_, this, &views_};
  }

 private:
  Value systemVariable(std::string_view name, bool global) const override;
  Value userVariable(std::string_view name) const override;
  std::optional<Value> function(std::string_view name) const override;
  std::shared_ptr<CollectedStatistics> collectedOf(const TableName& name,
                                                   const TablePtr& table) override;

  Engine& engine_;
  SessionState& state_;
  const std::shared_ptr<const CatalogSet> catalogs_;
  const std::unique_ptr<const AccessRules> rules_;
  const std::unique_ptr<const Authorizer> access_;
  const Variables variables_;
  const std::shared_ptr<Cancellation> cancellation_;
  const Watchdog::Watch timeout_;
  /// Microseconds since 1970.
  const int64_t startedAt_;
  StatementTables tables_;
  SessionTables sessionTables_{tables_, *this};
  StatementViews views_{*this};
};

}  // namespace tarn
