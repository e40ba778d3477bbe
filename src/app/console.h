#pragma once

#include <atomic>
#include <string_view>

#include "app/completion.h"
#include "app/output/result_writer.h"
#include "session/session.h"
#include "sql/script.h"

namespace tarn {

class Jobs;

struct ConsoleOptions {
  OutputFormat format = OutputFormat::Table;
  /// A person is reading, so each statement ends with its rows and time.
  bool interactive = false;
};

/// A session whose results go to standard output, and whose errors go to standard error.
class Console {
 public:
  Console(Engine& engine, const ConsoleOptions& options);

  /// Runs statements until one fails, which Ctrl-C makes it do, and says whether all succeeded.
  bool run(std::string_view script);

  /// Waits for the background jobs, which Ctrl-C cancels, and says whether none of them failed.
  bool awaitJobs();

  /// Ctrl-C stops it, as a catalog may be slow to answer.
  Completions complete(std::string_view before, std::string_view after);

  const SessionState& state() const { return session_.state(); }
  /// Whether it has run KILL on itself.
  bool killed() const { return killed_; }

 private:
  void runStatement(const StatementText& statement);

  Jobs& jobs_;
  const ConsoleOptions options_;
  std::atomic<bool> killed_ = false;
  Session session_;
};

}  // namespace tarn
