#include "app/progress_bar.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

#include "app/output/terminal_text.h"
#include "session/history/statement_record.h"
#include "session/session.h"

namespace tarn {
namespace {

constexpr std::chrono::milliseconds kFirstDelay(500);
constexpr std::chrono::milliseconds kInterval(100);
constexpr size_t kCells = 24;

constexpr std::string_view kEraseLine = "\r\033[K";
/// A line that wrapped could not be erased.
constexpr std::string_view kWrapOff = "\033[?7l";
constexpr std::string_view kWrapOn = "\033[?7h";

/// The other end of a pipe may be a pager, which has the terminal to itself.
bool isWatched() {
  struct stat output{};
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && terminal != nullptr &&
         std::string_view(terminal) != "dumb" && fstat(STDOUT_FILENO, &output) == 0 &&
         !S_ISFIFO(output.st_mode);
}

/// The bar is that of the table being read, as nothing says how long the steps after it will take.
std::string lineFor(const StatementRecord& statement) {
  const double seconds = std::chrono::duration<double>(statement.facts().elapsed).count();
  std::string line = fmt::format("{:.1f} s", seconds);
  const std::optional<ScanProgress::Report> report = statement.progress();
  if (report) {
    line += fmt::format("  {} rows read", formatCounterValue(report->rows, CounterUnit::Count));
  }
  if (report && report->share) {
    // Shares of subdivided splits may not quite add up.
    const auto percent = std::min<size_t>(static_cast<size_t>(*report->share * 100 + 1e-6), 100);
    line = fmt::format("[{:.<{}}] {:3}% of {}  {}", std::string(percent * kCells / 100, '#'),
                       kCells, percent, printable(report->table), line);
  }
  return line;
}

}  // namespace

ProgressBar::ProgressBar(const Session& session) : session_(session) {
  if (isWatched()) {
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }
}

ProgressBar::~ProgressBar() {
  thread_ = {};
  erase();
}

void ProgressBar::print(std::string_view text) {
  if (!text.empty()) {
    const std::scoped_lock lock(mutex_);
    erase();
    writeOut(text);
  }
}

void ProgressBar::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto isStopped = [&] { return stop.stop_requested(); };
  for (auto delay = kFirstDelay; !stopped_.wait_for(lock, stop, delay, isStopped);
       delay = kInterval) {
    if (const std::shared_ptr<StatementRecord> statement = session_.running()) {
      const std::string line =
          fmt::format("{}{}{}{}", kEraseLine, kWrapOff, lineFor(*statement), kWrapOn);
      std::fputs(line.c_str(), stderr);
      isDrawn_ = true;
    }
  }
}

void ProgressBar::erase() {
  if (std::exchange(isDrawn_, false)) {
    std::fwrite(kEraseLine.data(), 1, kEraseLine.size(), stderr);
  }
}

}  // namespace tarn
