#include "app/command_line.h"

#include <algorithm>
#include <map>
#include <sstream>

#include <CLI/CLI.hpp>

#include "app/flag_files.h"
#include "base/counters.h"
#include "base/names.h"
#include "bridge/java_bridge.h"
#include "session/byte_size.h"
#include "session/version.h"

namespace tarn {
namespace {

constexpr int kUsageStatus = 2;
constexpr size_t kMostThreads = 1024;
/// Each has a thread.
constexpr size_t kMostConnections = 16384;
constexpr uint32_t kMostTimeoutSeconds = 86400;

void addSize(CLI::App& command, const std::string& flag, std::optional<uint64_t>& size,
             const std::string& help, uint64_t least = 1) {
  const auto set = [flag, least, &size](const std::string& text) {
    size = parseByteSize(text);
    if (size.value_or(0) == 0) {
      throw CLI::ValidationError(
          flag, "'" + text + "' is not a size such as 4GB or 1500MB, in whole units");
    }
    if (*size < least) {
      throw CLI::ValidationError(
          flag, "it must be at least " + formatCounterValue(least, CounterUnit::Bytes));
    }
  };
  command.add_option_function<std::string>(flag, set, help)->type_name("SIZE");
}

void addSecretKeys(CLI::App& command, std::vector<std::filesystem::path>& files) {
  const auto set = [&files](const std::vector<std::string>& paths) {
    files.assign(paths.begin(), paths.end());
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--secret-key-file", set, "Holds the key to stored secrets; repeat it for earlier keys")
      ->type_name("FILE");
}

void addEngineFlags(CLI::App& command, EngineFlags& flags) {
  const auto setDataDirectory = [&flags](const std::string& path) { flags.dataDirectory = path; };
  command
      .add_option_function<std::string>("--data-dir", setDataDirectory,
                                        "Where catalogs and tables are kept; without it, in memory")
      ->type_name("DIR");
  addSize(command, "--memory-limit", flags.memoryLimit,
          "Such as 4GB; by default, 80% of the machine's memory");
  command
      .add_option_function<std::string>(
          "--spill-dir", [&flags](const std::string& path) { flags.spillDirectory = path; },
          "Where queries put what does not fit in memory; by default, the temporary folder")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
  command
      .add_option("--warehouse", flags.warehouse,
                  "A folder or s3://bucket/prefix for the tables' files; it is remembered")
      ->type_name("URI");
  command
      .add_option("--retention", flags.retentionSeconds,
                  "How long tables keep their earlier versions; by default, 86400, a day")
      ->type_name("SECONDS")
      ->check(CLI::Range(uint32_t{1}, UINT32_MAX).description(""));
  command
      .add_option("--threads", flags.threads, "Threads that run queries; by default, one a core")
      ->type_name("N")
      ->check(CLI::Range(size_t{1}, kMostThreads).description(""));
  command
      .add_option_function<std::string>(
          "--file-cache-dir",
          [&flags](const std::string& path) { flags.fileCacheDirectory = path; },
          "Where enable_file_cache keeps remote blocks; by default, in the data directory")
      ->type_name("DIR");
  addSize(command, "--file-cache-size", flags.fileCacheSize, "The most it keeps; by default, 10GB");
  command
      .add_option_function<std::string>(
          "--jdbc-drivers-dir",
          [&flags](const std::string& path) { flags.driversDirectory = path; },
          "The only folder from which JDBC drivers and Java scanners are loaded")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
  addSize(command, "--java-heap", flags.javaHeap,
          "For Java, if anything needs it, beyond --memory-limit; by default, 1GB",
          JavaOptions::kLeastHeapBytes);
  addSecretKeys(command, flags.secretKeyFiles);
}

CLI::App* addSql(CLI::App& app, SqlCommand& sql) {
  static const std::map<std::string, OutputFormat> formats = {{"table", OutputFormat::Table},
                                                              {"csv", OutputFormat::Csv},
                                                              {"tsv", OutputFormat::Tsv},
                                                              {"jsonl", OutputFormat::JsonLines}};
  const auto setStatements = [&sql](const std::string& text) { sql.statements = text; };
  const auto setFile = [&sql](const std::string& path) { sql.file = path; };
  const auto setFormat = [&sql](const std::string& name) { sql.format = formats.at(name); };

  CLI::App* command = app.add_subcommand("sql", "Run SQL in this process: a shell, or a script");
  CLI::Option* execute =
      command->add_option_function<std::string>("-e,--execute", setStatements, "Run this and exit")
          ->type_name("SQL");
  command->add_option_function<std::string>("-f,--file", setFile, "Run this script and exit")
      ->type_name("FILE")
      ->excludes(execute);
  command->add_option_function<std::string>("--format", setFormat, "By default, table")
      ->type_name("")
      ->check(CLI::IsMember(formats));
  addEngineFlags(*command, sql.engine);
  command->get_option("--warehouse")->needs("--data-dir");
  return command;
}

CLI::Option* addFile(CLI::App& command, const std::string& flag,
                     std::optional<std::filesystem::path>& file, const std::string& help) {
  const auto set = [&file](const std::string& path) { file = path; };
  return command.add_option_function<std::string>(flag, set, help)->type_name("FILE");
}

CLI::Option* addFolders(CLI::App& command, const std::string& flag,
                        std::vector<std::filesystem::path>& folders, const std::string& help) {
  const auto set = [&folders](const std::vector<std::string>& paths) {
    folders.assign(paths.begin(), paths.end());
  };
  return command.add_option_function<std::vector<std::string>>(flag, set, help)
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
}

CLI::Option* addSeconds(CLI::App& command, const std::string& flag, uint32_t& seconds,
                        uint32_t least, const std::string& help) {
  return command.add_option(flag, seconds, help)
      ->type_name("SECONDS")
      ->capture_default_str()
      ->check(CLI::Range(least, kMostTimeoutSeconds).description(""));
}

void addClusterFlags(CLI::App& command, ClusterFlags& flags) {
  const auto setAdvertised = [&flags](const std::string& text) {
    flags.advertised = NodeAddress::parse(text);
    if (!flags.advertised || flags.advertised->port == 0) {
      throw CLI::ValidationError("--advertise-address",
                                 "'" + text + "' is not an address such as node1:9060");
    }
  };
  CLI::Option* url =
      command.add_option("--metadata-url", flags.metadataUrl, "The cluster's PostgreSQL")
          ->type_name("URL");
  CLI::Option* certificate = addFile(command, "--cluster-tls-cert", flags.tlsCertificate,
                                     "This node's certificate, in PEM, for TLS between nodes");
  for (CLI::Option* option :
       {addFile(command, "--cluster-tls-key", flags.tlsKey, "Its private key"),
        addFile(command, "--cluster-tls-ca", flags.tlsAuthority,
                "Who signed those of all nodes")}) {
    option->needs(certificate);
    certificate->needs(option);
  }
  for (CLI::Option* option :
       {certificate,
        addFile(command, "--cluster-secret-file", flags.secretFile,
                "Holds what all nodes must know; needed unless they are on loopback"),
        command
            .add_option("--cluster-host", flags.host, "Where other nodes call; by default, --host")
            ->type_name("ADDRESS"),
        command.add_option("--cluster-port", flags.port, "0 takes any free port")
            ->type_name("PORT")
            ->capture_default_str(),
        command
            .add_option_function<std::string>("--advertise-address", setAdvertised,
                                              "What other nodes dial, if not those two")
            ->type_name("HOST:PORT"),
        addSeconds(command, "--node-timeout", flags.nodeTimeoutSeconds, 1,
                   "How long a node may be silent before it counts as dead"),
        addSeconds(command, "--drain-timeout", flags.drainTimeoutSeconds, 0,
                   "How long running work may go on after SIGTERM")}) {
    option->needs(url);
  }
}

void addListenerFlags(CLI::App& command, ServeCommand& serve) {
  command
      .add_option("--host", serve.host, "Where to listen; beyond loopback, root needs a password")
      ->type_name("ADDRESS")
      ->capture_default_str();
  command.add_option("--mysql-port", serve.mysqlPort, "0 takes any free port")
      ->type_name("PORT")
      ->capture_default_str();
  command.add_option("--http-port", serve.httpPort, "Likewise; by default, 8030 if that is free")
      ->type_name("PORT");
  command.add_option("--flight-port", serve.flightPort, "For Arrow Flight SQL; likewise, or 8070")
      ->type_name("PORT");
  command.add_option("--max-connections", serve.maxConnections, "To each of those ports")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(size_t{1}, kMostConnections).description(""));
  CLI::Option* certificate = addFile(command, "--tls-cert", serve.tlsCertificate,
                                     "A certificate and its chain, in PEM, for TLS with clients");
  certificate->needs(
      addFile(command, "--tls-key", serve.tlsKey, "Its private key")->needs(certificate));
  command.add_flag("--require-tls", serve.requiresTls, "Refuse clients that come without TLS");
  addFile(command, "--root-password-file", serve.rootPasswordFile,
          "Holds the password that root gets if it has none");
}

/// CLI11 reads a file only for the whole program, in which a command's flags lie in a section.
class ServeConfig final : public CLI::ConfigTOML {
 public:
  explicit ServeConfig(const CLI::App& serve) : serve_(serve) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    std::istringstream text(
        std::string(withoutByteOrderMark(std::string(std::istreambuf_iterator(file), {}))));
    std::vector<CLI::ConfigItem> items = CLI::ConfigTOML::from_config(text);
    for (CLI::ConfigItem& item : items) {
      requireFlag(item);
      item.parents = {serve_.get_name()};
    }
    return items;
  }

 private:
  void requireFlag(const CLI::ConfigItem& item) const {
    if (!item.parents.empty()) {
      throw CLI::ConfigError(fmt::format(
          "--config: the file has a section [{}], but flags belong to none", item.parents.front()));
    }
    std::vector<std::string> flags;
    for (const CLI::Option* option : serve_.get_options()) {
      flags.append_range(option->get_lnames());
    }
    if (!std::ranges::contains(flags, item.name)) {
      throw CLI::ConfigError(fmt::format("--config: '{}' is no flag of tarn serve{}", item.name,
                                         didYouMean(item.name, flags)));
    }
  }

  const CLI::App& serve_;
};

void addConfigFile(CLI::App& app, CLI::App& serve, std::optional<std::filesystem::path>& file) {
  app.set_config("--config")->group("")->each([&file](const std::string& path) { file = path; });
  app.config_formatter(std::make_shared<ServeConfig>(serve));
  serve.fallthrough();
  serve.footer("--config FILE reads any of these from lines such as: mysql-port = 9030");
}

void addServe(CLI::App& app, ServeCommand& serve) {
  static const std::map<std::string, Role> roles = {
      {"all", Role::All}, {"frontend", Role::Frontend}, {"backend", Role::Backend}};
  const auto setRole = [&serve](const std::string& name) { serve.role = roles.at(name); };

  CLI::App* command = app.add_subcommand("serve", "Serve clients, or other nodes");
  addConfigFile(app, *command, serve.configFile);
  addListenerFlags(*command, serve);
  addFolders(*command, "--allow-path", serve.allowedFolders,
             "A folder that SQL may read and write; by default, the working directory");
  command->add_flag("--no-auto-analyze", serve.skipsAutoAnalyze,
                    "Sessions start with enable_auto_analyze off");
  command
      ->add_option("--audit-log", serve.auditLog,
                   "Where statements and failed logins are logged; by default, audit.jsonl in the "
                   "data directory")
      ->type_name("FILE");
  addEngineFlags(*command, serve.engine);

  command->option_defaults()->group("IN A CLUSTER");
  command->add_option_function<std::string>("--role", setRole, "By default, all")
      ->type_name("")
      ->check(CLI::IsMember(roles));
  addClusterFlags(*command, serve.cluster);
  addFolders(*command, "--shared-path", serve.sharedFolders,
             "Like --allow-path, for a folder that every node sees at this path");
  command->callback([&serve] {
    if (serve.requiresTls && !serve.tlsCertificate) {
      throw CLI::RequiresError("--require-tls", "--tls-cert");
    }
    if (serve.cluster.metadataUrl) {
      return;
    }
    if (serve.role != Role::All) {
      throw CLI::RequiresError("--role other than all", "--metadata-url");
    }
    if (serve.engine.warehouse && !serve.engine.dataDirectory) {
      throw CLI::RequiresError("--warehouse", "--data-dir or --metadata-url");
    }
  });
}

CLI::App* addMigrate(CLI::App& app, MigrateCommand& migrate) {
  const auto setDirectory = [&migrate](const std::string& path) { migrate.dataDirectory = path; };
  CLI::App* command =
      app.add_subcommand("migrate", "Move a stopped node's metadata into a cluster's PostgreSQL");
  command->add_option_function<std::string>("--data-dir", setDirectory, "The node's")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""))
      ->required();
  command->add_option("--metadata-url", migrate.metadataUrl, "A database that Tarn has not used")
      ->type_name("URL")
      ->required();
  addSecretKeys(*command, migrate.secretKeyFiles);
  return command;
}

}  // namespace

Command parseCommandLine(int argc, const char* const* argv) {
  CLI::App app("Tarn, a lakehouse SQL engine", "tarn");
  app.set_version_flag("--version", std::string(releaseName()));
  app.require_subcommand(1);
  SqlCommand sql;
  ServeCommand serve;
  MigrateCommand migrate;
  const CLI::App* sqlCommand = addSql(app, sql);
  addServe(app, serve);
  const CLI::App* migrateCommand = addMigrate(app, migrate);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return Exit{app.exit(error) == 0 ? 0 : kUsageStatus};
  }
  if (sqlCommand->parsed()) {
    return sql;
  }
  if (migrateCommand->parsed()) {
    return migrate;
  }
  return serve;
}

}  // namespace tarn
