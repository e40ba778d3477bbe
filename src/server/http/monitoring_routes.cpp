// For load balancers, and for Prometheus in its text format 0.0.4.
#include <array>
#include <iterator>
#include <ranges>

#include "server/http/routes.h"
#include "session/engine.h"
#include "session/history/audit_log.h"
#include "session/history/statement_history.h"
#include "session/jobs.h"

namespace tarn::http {
namespace {

class Exposition {
 public:
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(text_), "# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }

  /// Of the latest family. `suffix` ends the name, and has the labels.
  void sample(std::string_view suffix, auto value) {
    fmt::format_to(std::back_inserter(text_), "{}{} {}\n", name_, suffix, value);
  }

  void gauge(std::string_view name, std::string_view help, uint64_t value) {
    family(name, "gauge", help);
    sample("", value);
  }

  void counter(std::string_view name, std::string_view help, uint64_t value) {
    family(name, "counter", help);
    sample("", value);
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string text_;
};

void addStatements(const StatementTotals& totals, Exposition& out) {
  using enum StatementState;
  const auto countOf = [&](StatementState state) {
    return totals.counts.at(std::to_underlying(state));
  };
  out.gauge("tarn_statements_running", "Statements that are running.", countOf(Running));
  out.family("tarn_statements_total", "counter", "Statements that have ended.");
  uint64_t ended = 0;
  for (const StatementState state : {Finished, Failed, Cancelled, Denied}) {
    out.sample(fmt::format(R"({{state="{}"}})", nameOf(state)), countOf(state));
    ended += countOf(state);
  }
  out.counter("tarn_statement_rows_total", "Rows that they gave, wrote or deleted.", totals.rows);
  out.family("tarn_statement_duration_seconds", "histogram", "How long they took.");
  for (const auto& [bound, count] : std::views::zip(totals.kDurationBounds, totals.within)) {
    out.sample(fmt::format(R"(_bucket{{le="{}"}})", bound), count);
  }
  out.sample(R"(_bucket{le="+Inf"})", ended);
  out.sample("_sum", std::chrono::duration<double>(totals.elapsed).count());
  out.sample("_count", ended);
}

Reply showMetrics(const Call& call) {
  Engine& engine = call.engine;
  Exposition out;
  addStatements(engine.history().totals(), out);
  out.gauge("tarn_sessions", "Open sessions, this request's among them.", engine.sessions().size());
  out.counter("tarn_failed_logins_total", "Logins that were refused.",
              engine.audit().failedLogins());
  out.gauge("tarn_jobs_running", "Export and load jobs that run or wait.",
            std::ranges::count(engine.jobs().list(), false, &Job::hasEnded));
  out.counter("tarn_failed_jobs_total", "Those that have failed.", engine.jobs().failures());
  out.gauge("tarn_memory_reserved_bytes", "Memory that queries and caches hold.",
            engine.memory().reserved());
  out.gauge("tarn_memory_peak_bytes", "The most that they have held.", engine.memory().peak());
  out.gauge("tarn_memory_limit_bytes", "The most that they may hold.", engine.memory().limit());
  out.gauge("tarn_workers", "Threads that run queries.", engine.self().workers);
  out.gauge("tarn_uptime_seconds", "Time since the start.", engine.uptime().count());
  return {.body = out.text(), .contentType = "text/plain; version=0.0.4; charset=utf-8"};
}

/// To answer is all that it has to show: a node that drains has closed its port.
Reply showHealth(const Call& /*call*/) {
  return {.body = R"({"code":0,"msg":"success"})"
                  "\n"};
}

}  // namespace

std::span<const Route> monitoringRoutes() {
  static constexpr auto kRoutes =
      std::to_array<Route>({{"GET", "/api/health", Admission::Anyone, showHealth},
                            {"GET", "/metrics", Admission::User, showMetrics}});
  return kRoutes;
}

}  // namespace tarn::http
