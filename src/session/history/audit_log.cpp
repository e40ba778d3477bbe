#include "session/history/audit_log.h"

#include <utility>

#include <nlohmann/json.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <sys/stat.h>

#include "access/authentication.h"
#include "base/log.h"
#include "session/history/statement_record.h"
#include "session/jobs.h"
#include "session/load/load_logs.h"

namespace tarn {
namespace {

using Json = nlohmann::ordered_json;
using Sink = spdlog::sinks::rotating_file_sink_mt;

std::unique_ptr<spdlog::logger> open(const std::filesystem::path& file) {
  spdlog::file_event_handlers events;
  events.after_open = [](const spdlog::filename_t& /*name*/, std::FILE* stream) {
    fchmod(fileno(stream), S_IRUSR | S_IWUSR);
  };
  std::shared_ptr<Sink> sink;
  try {
    sink = std::make_shared<Sink>(file.string(), AuditLog::kFileBytes, AuditLog::kOlderFiles,
                                  /*rotate_on_open=*/false, events);
  } catch (const spdlog::spdlog_ex& failure) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot open the audit log. {}",
               failure.what());
  }
  auto logger = std::make_unique<spdlog::logger>("audit", std::move(sink));
  logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ",%v)", spdlog::pattern_time_type::utc);
  logger->flush_on(spdlog::level::info);
  logger->set_error_handler([](const std::string& message) {
    logError(fmt::format("A line of the audit log is lost. {}", message));
  });
  return logger;
}

void write(spdlog::logger& logger, Json line, const std::optional<Error>& error) {
  if (error) {
    line["code"] = std::to_underlying(error->code());
    line["error"] = keptText(error->what());
  }
  const std::string text = line.dump(-1, ' ', false, Json::error_handler_t::replace);
  // The logger's pattern has opened the object.
  logger.log(spdlog::level::info, std::string_view(text).substr(1));
}

uint64_t rowsWrittenBy(const Job& job) {
  if (job.error) {
    return 0;
  }
  return job.kind == Job::Kind::Export ? job.exported->rows : job.loaded->report.loaded.load();
}

}  // namespace

AuditLog::AuditLog(const std::optional<std::filesystem::path>& file)
    : logger_(file ? open(*file) : nullptr) {}

AuditLog::~AuditLog() = default;

std::vector<std::filesystem::path> AuditLog::filesOf(const std::filesystem::path& file) {
  std::vector<std::filesystem::path> files;
  for (size_t age = 0; age <= kOlderFiles; ++age) {
    files.emplace_back(Sink::calc_filename(file.string(), age));
  }
  return files;
}

void AuditLog::noteStatement(const StatementFacts& facts) {
  if (!logger_) {
    return;
  }
  Json line;
  line["event"] = "statement";
  line["user"] = facts.identity.user;
  line["host"] = facts.identity.host;
  line["connection"] = facts.connection;
  line["id"] = facts.id;
  line["catalog"] = facts.catalog;
  line["database"] = facts.database;
  line["text"] = facts.text;
  line["state"] = nameOf(facts.state);
  line["rows"] = facts.rows;
  line["microseconds"] = facts.elapsed.count();
  write(*logger_, std::move(line), facts.error);
}

void AuditLog::noteJob(const Job& job) {
  if (!logger_) {
    return;
  }
  Json line;
  line["event"] = job.noun();
  line["user"] = job.owner.user;
  line["host"] = job.owner.host;
  line["id"] = job.id;
  line["catalog"] = job.table.catalog;
  line["database"] = job.table.database;
  line["table"] = job.table.table;
  line["label"] = keptText(job.label);
  line["state"] = nameOf(stateAfter(job.error));
  line["rows"] = rowsWrittenBy(job);
  line["microseconds"] = job.endedAt.value() - job.createdAt.value();
  write(*logger_, std::move(line), job.error);
}

void AuditLog::noteFailedLogin(const Claim& claim, const Error& error) {
  ++failedLogins_;
  if (logger_) {
    write(*logger_,
          {{"event", "login"},
           {"user", keptText(claim.user)},
           {"host", claim.host},
           {"state", "denied"}},
          error);
  }
}

}  // namespace tarn
