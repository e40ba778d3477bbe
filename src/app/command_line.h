// The executable's commands and flags, as plain values.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "app/output/result_writer.h"
#include "cluster/node_address.h"

namespace tarn {

/// The flags of `sql` and `serve`. What is not given is worked out from the machine.
struct EngineFlags {
  std::optional<std::filesystem::path> dataDirectory;
  std::optional<uint64_t> memoryLimit;
  std::optional<std::filesystem::path> spillDirectory;
  std::optional<size_t> threads;
  std::optional<std::filesystem::path> fileCacheDirectory;
  std::optional<uint64_t> fileCacheSize;
  std::optional<std::string> warehouse;
  std::optional<uint32_t> retentionSeconds;
  std::optional<std::filesystem::path> driversDirectory;
  std::optional<uint64_t> javaHeap;
  std::vector<std::filesystem::path> secretKeyFiles;
};

/// With neither `statements` nor `file`, it reads standard input.
struct SqlCommand {
  EngineFlags engine;
  std::optional<std::string> statements;
  std::optional<std::filesystem::path> file;
  OutputFormat format = OutputFormat::Table;
};

enum class Role : uint8_t { All, Frontend, Backend };

struct ClusterFlags {
  /// Without it the node is on its own, and the rest have no effect.
  std::optional<std::string> metadataUrl;
  std::optional<std::string> host;
  uint16_t port = 9060;
  std::optional<NodeAddress> advertised;
  std::optional<std::filesystem::path> secretFile;
  /// All three or none.
  std::optional<std::filesystem::path> tlsCertificate;
  std::optional<std::filesystem::path> tlsKey;
  std::optional<std::filesystem::path> tlsAuthority;
  uint32_t nodeTimeoutSeconds = 10;
  uint32_t drainTimeoutSeconds = 60;
};

struct ServeCommand {
  EngineFlags engine;
  std::string host = "127.0.0.1";
  uint16_t mysqlPort = 9030;
  std::optional<uint16_t> httpPort;
  std::optional<uint16_t> flightPort;
  size_t maxConnections = 1024;
  /// Both or neither.
  std::optional<std::filesystem::path> tlsCertificate;
  std::optional<std::filesystem::path> tlsKey;
  bool requiresTls = false;
  std::optional<std::filesystem::path> rootPasswordFile;
  /// Its flags are among these.
  std::optional<std::filesystem::path> configFile;
  std::vector<std::filesystem::path> allowedFolders;
  bool skipsAutoAnalyze = false;
  std::optional<std::filesystem::path> auditLog;
  std::vector<std::filesystem::path> sharedFolders;
  Role role = Role::All;
  ClusterFlags cluster;
};

struct MigrateCommand {
  std::filesystem::path dataDirectory;
  std::string metadataUrl;
  std::vector<std::filesystem::path> secretKeyFiles;
};

/// Help, the version or a mistake has been printed, and nothing is left to do.
struct Exit {
  int status = 0;
};

using Command = std::variant<SqlCommand, ServeCommand, MigrateCommand, Exit>;

Command parseCommandLine(int argc, const char* const* argv);

}  // namespace tarn
