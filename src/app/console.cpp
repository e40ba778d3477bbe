#include "app/console.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <utility>

#include "app/output/terminal_text.h"
#include "app/progress_bar.h"
#include "app/signals.h"
#include "base/counters.h"
#include "session/engine.h"
#include "session/jobs.h"

namespace tarn {
namespace {

/// The number of rows, or nothing if there is no result set.
std::optional<uint64_t> print(Result result, OutputFormat format, ProgressBar& progress) {
  if (!result.hasResultSet()) {
    return std::nullopt;
  }
  const std::unique_ptr<ResultWriter> writer = makeResultWriter(format, result.schema());
  uint64_t rows = 0;
  std::string text;
  while (const std::optional<Batch> batch = result.next()) {
    rows += batch->rows;
    writer->append(*batch, text);
    progress.print(text);
    text.clear();
  }
  writer->finish(text);
  progress.print(text);
  return rows;
}

std::string describeRows(uint64_t rows) {
  return fmt::format("{} row{}", formatCounterValue(rows, CounterUnit::Count),
                     rows == 1 ? "" : "s");
}

}  // namespace

Console::Console(Engine& engine, const ConsoleOptions& options)
    : jobs_(engine.jobs()), options_(options), session_(engine, [this] { killed_ = true; }) {
  session_.actFor(localRoot());
}

bool Console::run(std::string_view script) {
  const InterruptWatch watch([this] {
    session_.interrupt();
    if (!options_.interactive) {
      jobs_.interruptAll();
    }
  });
  Script statements(script);
  while (const std::optional<StatementText> statement = statements.next()) {
    try {
      if (watch.interrupted()) {
        throwUser(ErrorCode::Cancelled, "The script was interrupted");
      }
      runStatement(*statement);
    } catch (const Error& error) {
      const std::string line =
          options_.interactive ? "" : fmt::format(" at line {}", statement->origin.line);
      fmt::println(stderr, "ERROR {} ({}){}: {}", std::to_underlying(error.code()),
                   error.sqlState(), line, printable(error.what()));
      return false;
    }
  }
  return true;
}

bool Console::awaitJobs() {
  if (!std::ranges::all_of(jobs_.list(), &Job::hasEnded)) {
    const InterruptWatch watch([this] { jobs_.interruptAll(); });
    if (options_.interactive) {
      writeOut("Waiting for the jobs to end. Ctrl-C cancels them.\n");
    }
    jobs_.awaitAll();
  }
  uint64_t unnamed = jobs_.failures();
  for (const Job& job : jobs_.list()) {
    if (job.hasFailed()) {
      --unnamed;
      fmt::println(stderr, "ERROR {} ({}) in the {} '{}': {}",
                   std::to_underlying(job.error->code()), job.error->sqlState(), job.noun(),
                   printable(job.label), printable(job.error->what()));
    }
  }
  if (unnamed > 0) {
    fmt::println(stderr, "ERROR: {} earlier jobs failed", unnamed);
  }
  return jobs_.failures() == 0;
}

Completions Console::complete(std::string_view before, std::string_view after) {
  const InterruptWatch watch([this] { session_.interrupt(); });
  return completionsAt(before, after, session_);
}

void Console::runStatement(const StatementText& statement) {
  const auto start = std::chrono::steady_clock::now();
  std::optional<ProgressBar> progress(std::in_place, session_);
  Result result = session_.execute(statement.text, statement.origin);
  const uint64_t written = result.effect().rows;
  const std::optional<uint64_t> rows = print(std::move(result), options_.format, *progress);
  progress.reset();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (!state().hasListedDiagnostics) {
    for (const Diagnostic& warning : state().diagnostics) {
      fmt::println(stderr, "Warning: {}", printable(warning.message));
    }
  }
  if (options_.interactive) {
    const std::string done = written > 0 ? "OK, " + describeRows(written) : "OK";
    writeOut(fmt::format("{} ({:.3f} s)\n\n", rows ? describeRows(*rows) : done, elapsed.count()));
  }
}

}  // namespace tarn
