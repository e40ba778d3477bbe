// What the console shows: statements with their plans, loads, nodes, names and functions.
#include <array>
#include <utility>

#include "access/authorizer.h"
#include "server/http/json.h"
#include "server/http/routes.h"
#include "session/browsing.h"
#include "session/history/statement_history.h"
#include "session/load/load_logs.h"
#include "session/local_time.h"
#include "session/session.h"
#include "session/statement_context.h"

namespace tarn::http {
namespace {

/// A list has only so many bytes of each statement.
constexpr size_t kListedTextBytes = 300;

Json describe(const StatementRecord& record, size_t textBytes) {
  const StatementFacts facts = record.facts();
  Json shown = {{"id", facts.id},
                {"connection", facts.connection},
                {"user", facts.identity.user},
                {"host", facts.identity.host},
                {"catalog", facts.catalog},
                {"database", facts.database},
                {"text", keptText(facts.text, textBytes)},
                {"state", nameOf(facts.state)},
                {"startedAt", facts.startedAt},
                {"microseconds", facts.elapsed.count()},
                {"rows", facts.rows}};
  if (facts.error) {
    shown["errorCode"] = std::to_underlying(facts.error->code());
    shown["error"] = keptText(facts.error->what(), textBytes);
  }
  if (const auto progress = record.progress()) {
    shown["progress"] = {{"rows", progress->rows},
                         {"table", progress->table},
                         {"share", progress->share ? Json(*progress->share) : Json()}};
  }
  return shown;
}

Json describe(const NodeProfile& profile) {
  constexpr std::array kUnits{"count", "bytes", "nanoseconds"};
  Json counters = Json::array();
  for (const auto& [name, unit, value] : profile.counters.entries) {
    counters.push_back(
        {{"name", name}, {"unit", kUnits.at(std::to_underlying(unit))}, {"value", value}});
  }
  return {{"rows", profile.rows}, {"nanoseconds", profile.nanoseconds}, {"counters", counters}};
}

Json describe(const KeptPlan& plan) {
  Json operators = Json::array();
  for (const OperatorOutline& outline : plan.operators) {
    Json shown = {{"depth", outline.depth},
                  {"title", outline.title},
                  {"details", outline.details},
                  {"estimatedRows", outline.estimatedRows}};
    if (plan.profile && plan.profile->nodes.contains(outline.id)) {
      shown["profile"] = describe(plan.profile->nodes.at(outline.id));
    }
    operators.push_back(std::move(shown));
  }
  Json shown = {{"operators", std::move(operators)}};
  if (plan.profile) {
    shown["peakMemory"] = plan.profile->peakReservedBytes;
  }
  return shown;
}

Reply listStatements(const Call& call) {
  Json statements = Json::array();
  call.session.perform([&](StatementContext& context) {
    for (const auto& record : call.engine.history().seenBy(context.access())) {
      statements.push_back(describe(*record, kListedTextBytes));
    }
  });
  return success(std::move(statements));
}

/// Null unless the user oversees it.
std::shared_ptr<StatementRecord> namedStatement(const Call& call) {
  const uint64_t id = numberIn(call.names[0], "A statement's id");
  std::shared_ptr<StatementRecord> record;
  call.session.perform([&](StatementContext& context) {
    record = call.engine.history().find(id, context.access());
  });
  return record;
}

Reply noSuchStatement(const Call& call) {
  return refusal(Status::NotFound,
                 fmt::format("There is no statement {} that you may see. Each node keeps only its "
                             "own latest, until it stops",
                             call.names[0]));
}

Reply showStatement(const Call& call) {
  const std::shared_ptr<StatementRecord> record = namedStatement(call);
  if (!record) {
    return noSuchStatement(call);
  }
  Json shown = describe(*record, SIZE_MAX);
  if (const KeptPlan plan = record->plan(); !plan.operators.empty()) {
    shown["plan"] = describe(plan);
  }
  return success(std::move(shown));
}

Reply cancelStatement(const Call& call) {
  const std::shared_ptr<StatementRecord> record = namedStatement(call);
  if (!record) {
    return noSuchStatement(call);
  }
  call.session.perform([&](StatementContext& /*context*/) { record->cancel(); }, {},
                       fmt::format("Cancel statement {}", call.names[0]));
  return success(nullptr);
}

Reply listLoads(const Call& call) {
  std::vector<LoadSummary> loads;
  call.session.perform([&](StatementContext& context) { loads = loadsSeenBy(context); });
  const int64_t now = presentInstant();
  Json listed = Json::array();
  for (const LoadSummary& load : loads) {
    const LoadRecord& record = *load.record;
    const bool isUndone = load.state >= LoadSummary::State::Failed;
    listed.push_back({{"id", record.id},
                      {"label", load.label},
                      {"kind", load.kind},
                      {"database", record.database},
                      {"table", load.table},
                      {"user", record.user},
                      {"state", nameOf(load.state)},
                      {"startedAt", load.startedAt},
                      {"microseconds", load.endedAt.value_or(now) - load.startedAt},
                      {"rows", isUndone ? 0 : record.report.loaded.load()},
                      {"rejectedRows", record.report.rejected()},
                      {"bytes", record.report.bytes.load()},
                      {"error", load.error}});
  }
  return success(std::move(listed));
}

Reply listNodes(const Call& call) {
  return success({{"frontends", shownRows(call.session, "SHOW FRONTENDS")},
                  {"backends", shownRows(call.session, "SHOW BACKENDS")}});
}

Reply listNames(const Call& call) {
  std::vector<std::string> path;
  for (const std::string_view level : {"catalog", "database", "table"}) {
    if (call.request.parameter(level).empty()) {
      break;
    }
    path.emplace_back(call.request.parameter(level));
  }
  Json names = Json::array();
  for (const auto& [name, type] : namesWithin(call.session, path)) {
    names.push_back({{"name", name}, {"type", type}});
  }
  return success(std::move(names));
}

Reply listFunctions(const Call& call) {
  return success(shownRows(call.session, "SHOW FULL FUNCTIONS"));
}

}  // namespace

std::span<const Route> listingRoutes() {
  using enum Admission;
  static constexpr auto kRoutes =
      std::to_array<Route>({{"GET", "/api/statements", User, listStatements},
                            {"GET", "/api/statements/*", User, showStatement},
                            {"POST", "/api/statements/*/cancel", User, cancelStatement},
                            {"GET", "/api/loads", User, listLoads},
                            {"GET", "/api/nodes", User, listNodes},
                            {"GET", "/api/names", User, listNames},
                            {"GET", "/api/functions", User, listFunctions}});
  return kRoutes;
}

}  // namespace tarn::http
