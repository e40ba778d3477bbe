#include "app/assembly.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <utility>

#include <unistd.h>

#include "app/cluster_flags.h"
#include "app/flag_files.h"
#include "app/signals.h"
#include "base/error.h"
#include "connector/builtin.h"
#include "server/listener.h"
#include "session/history/audit_log.h"
#include "session/local_time.h"

namespace tarn {
namespace {

/// The rest is for what no budget counts, and for the operating system's file cache.
constexpr uint64_t kDefaultMemoryPercent = 80;

/// The machine's memory, or the container's if that is less.
uint64_t availableMemory() {
  const auto physical = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  uint64_t container = 0;
  // Without a limit, the file is missing or says "max".
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(physical, container)
                                                                 : physical;
}

std::string hostTimeZone() {
  // The standard library does not look at TZ, which may also hold a path or a POSIX rule.
  if (const char* zone = std::getenv("TZ"); zone != nullptr && isTimeZone(zone)) {
    return zone;
  }
  return std::string(std::chrono::current_zone()->name());
}

/// Adds what `flags` say to both sets of options.
std::unique_ptr<Engine> assemble(const EngineFlags& flags, SourceOptions sources,
                                 EngineOptions options) {
  sources.warehouse = flags.warehouse;
  if (flags.dataDirectory) {
    sources.deniedFolders.push_back(*flags.dataDirectory);
    sources.fileCache.folder = *flags.dataDirectory / "file-cache";
  }
  if (!options.metadataUrl) {
    sources.dataDirectory = options.dataDirectory = flags.dataDirectory;
  }
  if (flags.fileCacheDirectory) {
    sources.deniedFolders.push_back(*flags.fileCacheDirectory);
    sources.fileCache.folder = flags.fileCacheDirectory;
  }
  sources.fileCache.bytes = flags.fileCacheSize.value_or(sources.fileCache.bytes);
  // SQL that could write a jar there could run any code.
  sources.deniedFolders.push_back(javaModuleFolder());
  if (flags.driversDirectory) {
    sources.deniedFolders.push_back(*flags.driversDirectory);
    sources.java.driversFolder = flags.driversDirectory;
  }
  sources.java.heapBytes = flags.javaHeap.value_or(sources.java.heapBytes);
  if (flags.retentionSeconds) {
    sources.retention = std::chrono::seconds(*flags.retentionSeconds);
  }
  options.java = sources.java;
  sources.deniedFolders.append_range(flags.secretKeyFiles);
  options.secretKeys = secretKeysIn(flags.secretKeyFiles);
  if (const Secret& shared = options.transport.credentials.secret; !shared.empty()) {
    options.secretKeys.push_back(shared);
  }
  options.memoryLimit = flags.memoryLimit.value_or(availableMemory() / 100 * kDefaultMemoryPercent);
  options.workers = flags.threads.value_or(std::max(1U, std::thread::hardware_concurrency()));
  options.spillDirectory = flags.spillDirectory;
  options.timeZone = hostTimeZone();
  options.makeExtensions = [&sources](MemoryBudget& memory, MetadataStore& metadata) {
    Extensions extensions;
    registerBuiltinSources(extensions, sources, memory, metadata);
    return extensions;
  };
  const BlockedSignals inherited({SIGINT, SIGTERM, SIGWINCH});
  return std::make_unique<Engine>(options);
}

}  // namespace

std::unique_ptr<Engine> assembleEngine(const EngineFlags& flags) {
  return assemble(flags, {}, {});
}

std::unique_ptr<Engine> assembleEngine(const ServeCommand& command) {
  const ClusterFlags& cluster = command.cluster;
  SourceOptions sources{.allowedFolders = allowedFoldersOf(command)};
  for (const auto& secret : {cluster.secretFile, cluster.tlsKey, command.tlsKey,
                             command.rootPasswordFile, command.configFile}) {
    if (secret) {
      sources.deniedFolders.push_back(*secret);
    }
  }
  EngineOptions options{.metadataUrl = cluster.metadataUrl,
                        .requiresTls = command.requiresTls,
                        .isExposed = command.role != Role::Backend && !isLoopback(command.host),
                        .analyzesUnasked = !command.skipsAutoAnalyze};
  if (cluster.metadataUrl) {
    options.transport = transportOptionsOf(cluster, command.host);
  }
  if (command.auditLog) {
    options.auditLog = command.auditLog;
    sources.deniedFolders.append_range(AuditLog::filesOf(*command.auditLog));
  } else if (command.engine.dataDirectory) {
    options.auditLog = *command.engine.dataDirectory / "audit.jsonl";
  }
  for (const std::filesystem::path& folder : command.sharedFolders) {
    // Links stay as they are written, since they may lead elsewhere on another node.
    options.sharedFolders.push_back(
        (std::filesystem::absolute(folder) / "").lexically_normal().parent_path());
  }
  return assemble(command.engine, std::move(sources), std::move(options));
}

std::vector<std::filesystem::path> allowedFoldersOf(const ServeCommand& command) {
  std::vector<std::filesystem::path> allowed = command.allowedFolders;
  if (allowed.empty()) {
    allowed.push_back(std::filesystem::current_path());
  }
  allowed.append_range(command.sharedFolders);
  return allowed;
}

}  // namespace tarn
