#include "session/views/view_listing.h"

#include "access/authorizer.h"
#include "base/names.h"
#include "catalog/rows_table.h"
#include "session/local_time.h"
#include "session/result.h"
#include "session/views/view_directory.h"
#include "session/views/view_writes.h"
#include "sql/redaction.h"

namespace tarn {
namespace {

std::vector<Value> describe(const ViewEntry& entry, const PinnedView& view, std::string_view zone,
                            StatementContext& context) {
  const Materialization& definition = *view.rows->definition()->options.materialization;
  const ViewRefresh& last = entry.lastRefresh;
  std::string reason;
  bool isBroken = false;
  try {
    reason = whyStale(view, context);
  } catch (const Error& error) {
    reason = error.what();
    isBroken = true;
  }
  const std::string_view outcome = last.error.empty() ? "SUCCESS" : "FAIL";
  return {Value::bigInt(entry.id),
          Value::string(view.name.table),
          Value::string(entry.baseTable),
          Value::string(isBroken ? "SCHEMA_CHANGE" : "NORMAL"),
          Value::string(std::string(last.startedAt == 0 ? "INIT" : outcome)),
          Value::string(entry.base != 0 ? "" : refreshSql(entry.refresh, zone)),
          Value::string(withoutSecrets(definition.query.sql)),
          Value::string(definition.partitionColumn),
          Value::boolean(reason.empty()),
          Value::string(asText(reason)),
          Value::boolean(entry.refresh.isPaused),
          timeOrNull(last.startedAt, zone),
          timeOrNull(last.endedAt, zone),
          Value::string(last.extent),
          Value::string(asText(last.error))};
}

/// A synchronous view belongs to its table.
bool isShown(const ViewEntry& view, const Authorizer& access) {
  const Securable name{std::string(kInternalCatalog), view.database,
                       view.base == 0 ? view.table : view.baseTable};
  return access.allows(Privilege::Select, name) || access.allows(Privilege::ShowView, name);
}

}  // namespace

TablePtr listMaterializedViews(const Properties& arguments, StatementContext& context) {
  if (arguments.size() != 1 || !equalsIgnoreCase(arguments.begin()->first, "database")) {
    throwUser(ErrorCode::WrongArguments, R"(mv_infos() takes "database" = "its name")");
  }
  const std::string& database = arguments.begin()->second;
  context.access().requireSight({.catalog = std::string(kInternalCatalog), .database = database});
  context.catalogs().catalogWithDatabase(kInternalCatalog, database);
  std::vector<std::vector<Value>> rows;
  for (const ViewList views = context.engine().views().newest(); const ViewEntry& entry : *views) {
    const bool isListed = entry.database == database && isShown(entry, context.access());
    if (const auto view = isListed ? pinNewest(entry, context) : std::nullopt) {
      rows.push_back(describe(entry, *view, context.settings().timeZone, context));
    }
  }
  using enum TypeKind;
  return makeRowsTable("mv_infos()",
                       {{"Id", BigInt},
                        {"Name", String},
                        {"BaseTable", String},
                        {"State", String},
                        {"RefreshState", String},
                        {"RefreshInfo", String},
                        {"QuerySql", String},
                        {"MvPartitionInfo", String},
                        {"SyncWithBaseTables", Boolean},
                        {"StaleReason", String},
                        {"IsPaused", Boolean},
                        {"StartTime", DateTime},
                        {"FinishTime", DateTime},
                        {"RefreshMode", String},
                        {"ErrorMsg", String}},
                       rows);
}

std::string refreshSql(const RefreshPolicy& policy, std::string_view zone) {
  std::string trigger = policy.trigger == RefreshTrigger::Commit ? "COMMIT" : "MANUAL";
  if (policy.trigger == RefreshTrigger::Schedule) {
    trigger = fmt::format("SCHEDULE EVERY {} STARTS '{}'", intervalText(policy.interval),
                          localDateTime(policy.startsAt, zone).toString());
  }
  return fmt::format("REFRESH {} ON {}", policy.isComplete ? "COMPLETE" : "AUTO", trigger);
}

}  // namespace tarn
