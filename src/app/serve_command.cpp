#include "app/serve_command.h"

#include <chrono>
#include <cstdlib>

#include <sys/resource.h>

#include "app/allocator.h"
#include "app/assembly.h"
#include "app/client_ports.h"
#include "app/signals.h"
#include "base/log.h"
#include "cluster/cluster_node.h"
#include "session/version.h"

namespace tarn {
namespace {

/// How soon a node notices that its last work has ended.
constexpr auto kDrainPoll = std::chrono::milliseconds(50);

/// The usual soft limit, 1024, is less than the connections and their files need.
void raiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void logStart(const ServeCommand& command, Engine& engine) {
  logInfo(fmt::format("{}, with a memory limit of {}", releaseName(),
                      formatBytes(engine.memory().limit())));
  for (const std::filesystem::path& folder : allowedFoldersOf(command)) {
    logInfo(fmt::format("SQL may use the files under {}", folder.string()));
  }
  if (const ClusterNode* node = engine.clusterNode()) {
    logInfo(fmt::format("Listening for other nodes on {}, which dial {}",
                        node->transport().boundAddress().toString(), node->transport().address()));
  } else if (!command.engine.dataDirectory) {
    logInfo("Without --data-dir, catalogs and tables last only until the server stops");
  }
}

/// Returns on a signal, or when a node that is only a backend is decommissioned and has drained.
void awaitEnd(const BlockedSignals& stop, ClusterNode& node, bool hasClients) {
  const auto hasRetired = [&] {
    return !hasClients && node.membership().decommissioned().happened() && node.isIdle();
  };
  while (!hasRetired() && !stop.waitFor(kDrainPoll)) {
  }
}

void drain(const BlockedSignals& stop, ClusterNode& node, ClientPorts* clients,
           std::chrono::seconds patience) {
  node.drain();
  if (clients != nullptr) {
    clients->drain();
  }
  logInfo(
      fmt::format("Draining for up to {} s. A signal stops this node at once", patience.count()));
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!((clients == nullptr || clients->isIdle()) && node.isIdle())) {
    if (std::chrono::steady_clock::now() >= deadline || stop.waitFor(kDrainPoll)) {
      logInfo("Cancelling the work that still runs");
      return;
    }
  }
}

}  // namespace

int runServe(const ServeCommand& command) {
  const BlockedSignals stop({SIGINT, SIGTERM});
  // A log that nobody reads any more is no reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  raiseDescriptorLimit();
  const std::jthread purger = startPurging();
  if (command.cluster.metadataUrl) {
    keepFreedBlocks();
  }
  // Else gRPC writes a line, in a form of its own, whenever a client or another node misbehaves.
  setenv("GRPC_VERBOSITY", "ERROR", /*replace=*/0);

  const std::unique_ptr<Engine> engine = assembleEngine(command);
  const std::unique_ptr<ClientPorts> clients =
      command.role == Role::Backend ? nullptr : std::make_unique<ClientPorts>(command, *engine);
  // A node joins before it serves, so that every write is known to be its own.
  ServerRole role =
      clients ? clients->role() : ServerRole{.isFrontend = false, .host = command.host};
  role.isBackend = command.role != Role::Frontend;
  engine->join(role);
  logStart(command, *engine);
  if (clients) {
    clients->open();
  }

  if (ClusterNode* node = engine->clusterNode()) {
    awaitEnd(stop, *node, clients != nullptr);
    drain(stop, *node, clients.get(), std::chrono::seconds(command.cluster.drainTimeoutSeconds));
  } else {
    stop.wait();
  }
  logInfo("Stopping");
  // One that comes now would end the process, with a failure, as soon as `stop` lets it through.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  return 0;
}

}  // namespace tarn
