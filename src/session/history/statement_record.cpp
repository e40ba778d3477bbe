#include "session/history/statement_record.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "sql/lexer.h"
#include "sql/redaction.h"

namespace tarn {
namespace {

constexpr std::string_view kMore = "...";

std::string_view beginningOf(std::string_view text, size_t bytes) {
  size_t size = std::min(text.size(), bytes);
  while (size > 0 && size < text.size() && continuesCharacter(text[size])) {
    --size;
  }
  return text.substr(0, size);
}

/// `masked` is `sql` with a star for each byte of a secret, which would tell its length.
std::string withEvenMasks(std::string_view masked, std::string_view sql) {
  std::string even;
  for (size_t begin = 0; begin < masked.size();) {
    const size_t end =
        std::min(masked.size(), masked[begin] == '*' ? masked.find_first_not_of('*', begin)
                                                     : masked.find('*', begin));
    const std::string_view run = masked.substr(begin, end - begin);
    even += run == sql.substr(begin, run.size()) ? run : "***";
    begin = end;
  }
  return even;
}

void keepLineOfPlan(std::string& line) {
  line = keptText(line);
  line = withEvenMasks(withoutCipherKeys(line), line);
}

}  // namespace

StatementState stateAfter(const std::optional<Error>& error) {
  using enum StatementState;
  if (!error) {
    return Finished;
  }
  if (error->code() == ErrorCode::Cancelled) {
    return Cancelled;
  }
  return error->isDenial() ? Denied : Failed;
}

std::string_view nameOf(StatementState state) {
  constexpr std::array<std::string_view, kStatementStates> kNames{"running", "finished", "failed",
                                                                  "cancelled", "denied"};
  return kNames.at(std::to_underlying(state));
}

std::string keptText(std::string_view text, size_t bytes) {
  const std::string_view kept = beginningOf(text, bytes);
  return fmt::format("{}{}", kept, kept.size() < text.size() ? kMore : "");
}

std::string keptSql(std::string_view sql, bool parses) {
  const std::string_view kept = beginningOf(sql, kMaxKeptText);
  const bool isWhole = kept.size() == sql.size();
  const std::string masked = withoutUrlSecrets(
      parses && isWhole ? withoutCipherKeys(withoutSecrets(kept)) : withoutLikelySecrets(kept));
  return withEvenMasks(masked, kept).append(isWhole ? "" : kMore);
}

StatementFacts StatementRecord::facts() const {
  const std::scoped_lock lock(mutex_);
  StatementFacts facts = facts_;
  if (facts.state == StatementState::Running) {
    facts.elapsed = sinceStart();
  }
  return facts;
}

KeptPlan StatementRecord::plan() const {
  const std::scoped_lock lock(mutex_);
  return plan_;
}

std::optional<ScanProgress::Report> StatementRecord::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_ ? std::optional(progress_->report()) : std::nullopt;
}

size_t StatementRecord::bytes() const {
  // An operator's profile, with its counters, takes about so much.
  constexpr size_t kOperatorBytes = 512;
  const std::scoped_lock lock(mutex_);
  size_t bytes = sizeof(*this) + facts_.text.size() + (facts_.error ? kMaxKeptText : 0);
  for (const OperatorOutline& outline : plan_.operators) {
    bytes += kOperatorBytes + outline.title.size();
    for (const std::string& detail : outline.details) {
      bytes += sizeof(detail) + detail.size();
    }
  }
  return bytes;
}

void StatementRecord::cancel() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Cancellation> cancellation = cancellation_;
  lock.unlock();
  if (cancellation) {
    cancellation->interrupt();
  }
}

void StatementRecord::addRows(uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  facts_.rows += rows;
}

void StatementRecord::beginPlan(PlanOutline operators, std::shared_ptr<ScanProgress> progress) {
  for (OperatorOutline& outline : operators) {
    keepLineOfPlan(outline.title);
    std::ranges::for_each(outline.details, keepLineOfPlan);
  }
  const std::scoped_lock lock(mutex_);
  plan_ = {.operators = std::move(operators)};
  progress_ = std::move(progress);
}

void StatementRecord::endPlan(QueryProfile profile) {
  const std::scoped_lock lock(mutex_);
  plan_.profile = std::move(profile);
  progress_ = nullptr;
}

StatementFacts StatementRecord::end(const std::optional<Error>& error) {
  const std::scoped_lock lock(mutex_);
  facts_.state = stateAfter(error);
  facts_.elapsed = sinceStart();
  if (error) {
    facts_.error.emplace(error->kind(), error->code(), keptText(error->what()));
  }
  cancellation_ = nullptr;
  progress_ = nullptr;
  return facts_;
}

std::chrono::microseconds StatementRecord::sinceStart() const {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::steady_clock::now() - start_);
}

}  // namespace tarn
