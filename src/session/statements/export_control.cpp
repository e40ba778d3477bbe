// SHOW EXPORT and CANCEL EXPORT, with Doris's columns.
#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "base/names.h"
#include "function/json/text.h"
#include "session/statements/job_control.h"
#include "session/statements/statements.h"
#include "sql/printer.h"

namespace tarn {
namespace {

Schema exportColumns() {
  using enum TypeKind;
  return {{"JobId", BigInt},      {"Label", String},     {"State", String},
          {"Progress", String},   {"TaskInfo", String},  {"Path", String},
          {"CreateTime", String}, {"StartTime", String}, {"FinishTime", String},
          {"Timeout", BigInt},    {"ErrorMsg", String},  {"OutfileInfo", String}};
}

std::string outfileInfoOf(const ExportSummary& summary) {
  std::string url;
  json::appendQuoted(summary.url, url);
  return fmt::format(R"([[{{"fileNumber":"{}","totalRows":"{}","fileSize":"{}","url":{}}}]])",
                     summary.files, summary.rows, summary.bytes, url);
}

Result::Row exportRow(const Job& job, std::string_view zone) {
  const bool isFinished = job.state == Job::State::Finished;
  const auto text = textOrNull;
  const auto time = std::bind_back(shownTime, zone);
  return {Value::bigInt(static_cast<int64_t>(job.id)),
          text(job.label),
          text(std::string(stateOf(job))),
          text(isFinished ? "100%" : "0%"),
          text(job.taskInfo),
          text(job.path),
          time(job.createdAt),
          time(job.startedAt),
          time(job.endedAt),
          Value::bigInt(static_cast<int64_t>(job.timeoutSeconds)),
          text(errorMessageOf(job, "RUN_FAIL")),
          text(isFinished ? std::optional(outfileInfoOf(*job.exported)) : std::nullopt)};
}

void sortBy(const ast::OrderItem& key, const Schema& schema, std::vector<Result::Row>& rows) {
  const auto field = std::ranges::find(schema, nameIn(*key.expr),
                                       [](const Field& shown) { return toLowerAscii(shown.name); });
  if (field == schema.end()) {
    throwUser(ErrorCode::UnknownColumn, "SHOW EXPORT has no column {} to order by",
              toSql(*key.expr));
  }
  const auto precedes = [&](const Value& left, const Value& right) {
    if (left.isNull() != right.isNull()) {
      return left.isNull() == key.nullsFirst;
    }
    return key.descending ? right < left : left < right;
  };
  std::ranges::stable_sort(rows, precedes, [&](const Result::Row& row) -> const Value& {
    return row[field - schema.begin()];
  });
}

}  // namespace

Result run(const ast::ShowExport& statement, StatementContext& context) {
  std::vector<Result::Row> rows;
  for (const Job& job : chosenJobs(Job::Kind::Export, statement.jobs, context)) {
    rows.push_back(exportRow(job, context.settings().timeZone));
  }
  Schema schema = exportColumns();
  for (const ast::OrderItem& key : std::views::reverse(statement.orderBy)) {
    sortBy(key, schema, rows);
  }
  rows.resize(std::min(rows.size(), statement.limit.value_or(rows.size())));
  return Result::ofRows(std::move(schema), rows);
}

Result run(const ast::CancelExport& statement, StatementContext& context) {
  return cancelJobs(Job::Kind::Export, statement.jobs, context);
}

}  // namespace tarn
