// A file with one line of JSON for each statement or job that has ended, and each failed login.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}  // namespace spdlog

namespace tarn {

struct Claim;
struct Job;
struct StatementFacts;

/// Thread-safe. A line that cannot be written is reported in the server's log, and fails nothing.
class AuditLog {
 public:
  /// When the file is full it takes the first of the older files' names, and the last is dropped.
  static constexpr size_t kFileBytes = size_t{100} << 20;
  static constexpr size_t kOlderFiles = 9;

  /// Without a file it only counts. Throws if the file cannot be opened.
  explicit AuditLog(const std::optional<std::filesystem::path>& file);
  ~AuditLog();

  /// That file, and the older ones.
  static std::vector<std::filesystem::path> filesOf(const std::filesystem::path& file);

  void noteStatement(const StatementFacts& facts);
  void noteJob(const Job& job);
  void noteFailedLogin(const Claim& claim, const Error& error);

  uint64_t failedLogins() const { return failedLogins_; }

 private:
  const std::unique_ptr<spdlog::logger> logger_;
  std::atomic<uint64_t> failedLogins_ = 0;
};

}  // namespace tarn
