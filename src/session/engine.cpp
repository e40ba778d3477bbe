#include "session/engine.h"

#include "catalog/statistics/observations.h"
#include "cluster/cluster_node.h"
#include "meta/postgres_store.h"
#include "session/access/access_control.h"
#include "session/history/audit_log.h"
#include "session/history/statement_history.h"
#include "session/jobs.h"
#include "session/load/load_logs.h"
#include "session/local_time.h"
#include "session/result_cache.h"
#include "session/schedule/job_listings.h"
#include "session/schedule/job_scheduler.h"
#include "session/statistics/analyze_jobs.h"
#include "session/statistics/statistics_cache.h"
#include "session/version.h"
#include "session/views/view_directory.h"
#include "session/views/view_keeper.h"

namespace tarn {
namespace {

NodeRecord recordOf(const EngineOptions& options) {
  return {.id = 1,
          .address = "localhost",
          .release = std::string(releaseName()),
          .workers = static_cast<int32_t>(options.workers),
          .memoryLimit = static_cast<int64_t>(std::min<size_t>(options.memoryLimit, INT64_MAX)),
          .startedAt = presentInstant()};
}

Extensions extensionsOf(const EngineOptions& options, MemoryBudget& memory, MetadataStore& store) {
  Extensions extensions = options.makeExtensions(memory, store);
  addJobListings(extensions, store);
  extensions.tableSinks.emplace(kObservingSink, makeObservingSink());
  return extensions;
}

}  // namespace

Engine::Engine(const EngineOptions& options)
    : defaults_{.settings = {.timeZone = options.timeZone},
                .enableAutoAnalyze = options.analyzesUnasked},
      sharedFolders_(options.sharedFolders),
      self_(recordOf(options)),
      memory_("--memory-limit", options.memoryLimit),
      store_(options.metadataUrl ? openPostgresStore(*options.metadataUrl, options.secretKeys)
                                 : openSqliteStore(options.dataDirectory, options.secretKeys)),
      extensions_(extensionsOf(options, memory_, *store_)),
      catalogs_(*store_, extensions_),
      audit_(std::make_unique<AuditLog>(options.auditLog)),
      history_(std::make_unique<StatementHistory>(*audit_)),
      access_(std::make_unique<AccessControl>(*store_, options)),
      executor_(
          options.workers, memory_,
          options.spillDirectory ? *options.spillDirectory : std::filesystem::temp_directory_path(),
          extensions_),
      clusterNode_(store_->nodes() == nullptr
                       ? nullptr
                       : std::make_unique<ClusterNode>(options.transport, releaseName(), executor_,
                                                       *store_->nodes())),
      loadLogs_(std::make_unique<LoadLogs>()),
      results_(std::make_unique<ResultCache>(memory_)),
      views_(std::make_unique<ViewDirectory>(*store_)),
      statistics_(std::make_unique<StatisticsCache>(*store_, memory_)),
      analyzeJobs_(std::make_unique<AnalyzeJobs>(*this)),
      jobs_(std::make_unique<Jobs>(*audit_)),
      scheduler_(std::make_unique<JobScheduler>(*this, *store_)),
      viewKeeper_(std::make_unique<ViewKeeper>(*this, *store_)) {
  access_->authenticator().onRefusal(
      [this](const Claim& claim, const Error& error) { audit_->noteFailedLogin(claim, error); });
}

Engine::~Engine() = default;

void Engine::join(const ServerRole& role) {
  self_.address = clusterNode_ ? clusterNode_->transport().address()
                               : NodeAddress{.host = role.host}.toString();
  self_.isBackend = role.isBackend;
  self_.isFrontend = role.isFrontend;
  self_.mysqlPort = role.mysqlPort;
  self_.httpPort = role.httpPort;
  self_.flightPort = role.flightPort;
  if (clusterNode_) {
    clusterNode_->membership().join(self_);
  }
  if (role.isFrontend) {
    analyzeJobs_->start();
    scheduler_->start();
    viewKeeper_->start();
  }
}

QueryHost* Engine::queryHost() {
  return clusterNode_ ? &clusterNode_->queryHost() : nullptr;
}

std::chrono::seconds Engine::uptime() const {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - started_);
}

}  // namespace tarn
