// Everything that sessions share. Nothing is global, so a process may run several engines.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/memory_budget.h"
#include "base/secret.h"
#include "base/watchdog.h"
#include "bridge/java_bridge.h"
#include "catalog/catalog_manager.h"
#include "catalog/extensions.h"
#include "cluster/transport_options.h"
#include "exec/executor.h"
#include "meta/metadata_store.h"
#include "meta/node_store.h"
#include "session/insert_groups.h"
#include "session/session_registry.h"
#include "session/variables.h"

namespace tarn {

class AccessControl;
class AnalyzeJobs;
class AuditLog;
class ClusterNode;
class Jobs;
class JobScheduler;
class LoadLogs;
class QueryHost;
class ResultCache;
class StatementHistory;
class ViewDirectory;
class ViewKeeper;
class StatisticsCache;

struct EngineOptions {
  /// Without one, catalogs and tables last as long as the engine.
  std::optional<std::filesystem::path> dataDirectory;
  /// Of the PostgreSQL that keeps them in its place, for a node of a cluster.
  std::optional<std::string> metadataUrl;
  /// Each can unlock the store's secrets, and the first locks them.
  std::vector<Secret> secretKeys;
  /// Clients come only over TLS, so passwords need be stored only as salted hashes.
  bool requiresTls = false;
  /// Clients may come from other machines, so root must keep a password.
  bool isExposed = false;
  /// Without one, no audit log is written.
  std::optional<std::filesystem::path> auditLog;
  /// For the access controllers of catalogs.
  JavaOptions java;
  /// How a node of a cluster reaches the others.
  TransportOptions transport;
  /// Local folders that every node sees at the same path. They are absolute.
  std::vector<std::filesystem::path> sharedFolders;
  size_t memoryLimit = MemoryBudget::kUnlimited;
  size_t workers = 1;
  /// Where queries put what does not fit in memory; by default, the system's temporary folder.
  std::optional<std::filesystem::path> spillDirectory;
  /// The zone that sessions start in.
  std::string timeZone = "UTC";
  /// What their enable_auto_analyze starts as.
  bool analyzesUnasked = true;
  /// Makes the sources and sinks, whose caches reserve from the engine's budget.
  std::function<Extensions(MemoryBudget&, MetadataStore&)> makeExtensions;
};

/// What a server does, and where its clients find it. A port that it lacks is zero.
struct ServerRole {
  bool isBackend = true;
  bool isFrontend = true;
  std::string host;
  uint16_t mysqlPort = 0;
  uint16_t httpPort = 0;
  uint16_t flightPort = 0;
};

/// Thread-safe. It must outlive its sessions.
class Engine {
 public:
  explicit Engine(const EngineOptions& options);
  /// Cancels the jobs that are still running, and waits for them.
  ~Engine();

  /// Once, before the first session of a server. In a cluster, other nodes then give it work.
  /// A frontend starts to run the scheduled jobs, and to refresh views.
  void join(const ServerRole& role);
  /// This process, as SHOW lists it.
  const NodeRecord& self() const { return self_; }
  /// These two are null on a single node.
  ClusterNode* clusterNode() { return clusterNode_.get(); }
  QueryHost* queryHost();
  const std::vector<std::filesystem::path>& sharedFolders() const { return sharedFolders_; }

  const Extensions& extensions() const { return extensions_; }
  MemoryBudget& memory() { return memory_; }
  AccessControl& access() { return *access_; }
  CatalogManager& catalogs() { return catalogs_; }
  Executor& executor() { return executor_; }
  Jobs& jobs() { return *jobs_; }
  JobScheduler& scheduler() { return *scheduler_; }
  ResultCache& results() { return *results_; }
  ViewDirectory& views() { return *views_; }
  ViewKeeper& viewKeeper() { return *viewKeeper_; }
  StatisticsCache& statistics() { return *statistics_; }
  AnalyzeJobs& analyzeJobs() { return *analyzeJobs_; }
  InsertGroups& insertGroups() { return insertGroups_; }
  LoadLogs& loadLogs() { return *loadLogs_; }
  SessionRegistry& sessions() { return sessions_; }
  StatementHistory& history() { return *history_; }
  AuditLog& audit() { return *audit_; }
  Watchdog& watchdog() { return watchdog_; }

  /// What a new session starts with, which is also what @@global.name reads.
  const Variables& defaults() const { return defaults_; }
  std::chrono::seconds uptime() const;

 private:
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const Variables defaults_;
  const std::vector<std::filesystem::path> sharedFolders_;
  NodeRecord self_;
  MemoryBudget memory_;
  const std::unique_ptr<MetadataStore> store_;
  const Extensions extensions_;
  CatalogManager catalogs_;
  const std::unique_ptr<AuditLog> audit_;
  const std::unique_ptr<StatementHistory> history_;
  const std::unique_ptr<AccessControl> access_;
  Executor executor_;
  const std::unique_ptr<ClusterNode> clusterNode_;
  InsertGroups insertGroups_;
  SessionRegistry sessions_;
  Watchdog watchdog_;
  const std::unique_ptr<LoadLogs> loadLogs_;
  const std::unique_ptr<ResultCache> results_;
  const std::unique_ptr<ViewDirectory> views_;
  const std::unique_ptr<StatisticsCache> statistics_;
  /// Last, as jobs use all of the above.
  const std::unique_ptr<AnalyzeJobs> analyzeJobs_;
  const std::unique_ptr<Jobs> jobs_;
  const std::unique_ptr<JobScheduler> scheduler_;
  const std::unique_ptr<ViewKeeper> viewKeeper_;
};

}  // namespace tarn
