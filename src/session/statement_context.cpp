#include "session/statement_context.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "session/access/access_control.h"
#include "session/local_time.h"
#include "session/statistics/analyze_jobs.h"
#include "session/statistics/statistics_cache.h"
#include "session/version.h"

namespace tarn {
namespace {

bool isAnyOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

Variables withHints(Variables variables, std::span<const ast::VariableHint> hints) {
  for (const auto& [name, value] : hints) {
    assignVariable(variables, name, Value::string(value));
  }
  return variables;
}

Variables withinLimits(Variables variables, const AccountLimits& limits) {
  const auto lower = [](uint64_t& setting, uint64_t limit) {
    setting = setting == 0 || (limit != 0 && limit < setting) ? limit : setting;
  };
  lower(variables.settings.execMemLimit, limits.memoryBytes);
  lower(variables.settings.queryTimeout, limits.seconds);
  return variables;
}

}  // namespace

StatementContext::StatementContext(Engine& engine, SessionState& state,
                                   std::shared_ptr<Cancellation> cancellation,
                                   std::span<const ast::VariableHint> hints)
    : engine_(engine),
      state_(state),
      catalogs_(engine.catalogs().current()),
      rules_(engine.access().rulesFor(*catalogs_)),
      access_(std::make_unique<Authorizer>(*rules_, state.identity)),
      variables_(withinLimits(withHints(state.variables, hints), access_->record().grantee.limits)),
      cancellation_(std::move(cancellation)),
      timeout_(engine.watchdog(), cancellation_,
               std::chrono::seconds(variables_.settings.queryTimeout)),
      startedAt_(presentInstant()),
      tables_(*catalogs_, state.current, engine.extensions(), variables_.settings) {}

StatementContext::~StatementContext() = default;

std::shared_ptr<CollectedStatistics> StatementContext::collectedOf(const TableName& name,
                                                                   const TablePtr& table) {
  if (!catalogs_->entries.contains(name.catalog)) {
    return nullptr;
  }
  StatisticsCache::Demand demand;
  if (variables_.enableAutoAnalyze) {
    demand = [this, name](const std::string& column) {
      engine_.analyzeJobs().want(name, column, localRoot(),
                                 std::chrono::seconds(variables_.autoAnalyzeDelay));
    };
  }
  return engine_.statistics().of(name, table, *catalogs_, settings().timeZone, std::move(demand));
}

Value StatementContext::systemVariable(std::string_view name, bool global) const {
  return findVariable(name).get(global ? engine_.defaults() : variables_);
}

Value StatementContext::userVariable(std::string_view name) const {
  const auto found = state_.userVariables.find(name);
  return found == state_.userVariables.end() ? Value() : found->second;
}

std::optional<Value> StatementContext::function(std::string_view name) const {
  if (isAnyOf(name, {"database", "schema"})) {
    const std::string& database = state_.current.database;
    return database.empty() ? Value::null(TypeKind::String) : Value::string(database);
  }
  if (name == "current_catalog") {
    return Value::string(state_.current.catalog);
  }
  if (isAnyOf(name, {"user", "session_user"})) {
    return Value::string(fmt::format("'{}'@'{}'", state_.identity.user, state_.identity.host));
  }
  if (name == "current_user") {
    return Value::string(textOf(access_->record().grantee));
  }
  if (name == "connection_id") {
    return Value::bigInt(state_.id);
  }
  if (name == "version") {
    return Value::string(std::string(kMysqlVersion));
  }
  if (name == "$time_zone") {
    return Value::string(settings().timeZone);
  }
  return name == "$instant" ? std::optional(Value::bigInt(startedAt_)) : std::nullopt;
}

}  // namespace tarn
