#include "session/statements/job_control.h"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "access/authorizer.h"
#include "base/names.h"
#include "session/local_time.h"
#include "session/statements/patterns.h"
#include "sql/printer.h"

namespace tarn {
namespace {

using Filter = Jobs::Filter;

/// In the order of Job::State.
std::array<std::string_view, 4> statesOf(Job::Kind kind) {
  return {"PENDING", kind == Job::Kind::Export ? "EXPORTING" : "LOADING", "FINISHED", "CANCELLED"};
}

/// Empty unless `name = value` is a condition that Doris takes.
Filter equalityFilter(Job::Kind kind, std::string_view name, const std::string& value) {
  if (name == "id" || name == "jobid") {
    return [value](const Job& job) { return std::to_string(job.id) == value; };
  }
  if (name == "label") {
    return [value](const Job& job) { return job.label == value; };
  }
  if (name != "state") {
    return {};
  }
  // Doris has a further state for jobs that wait.
  const std::string state = equalsIgnoreCase(value, "IN_QUEUE") ? "PENDING" : toUpperAscii(value);
  // Doris's loads have this one too, for work that Spark does.
  const bool isNeverEntered = kind == Job::Kind::Load && state == "ETL";
  if (!std::ranges::contains(statesOf(kind), state) && !isNeverEntered) {
    throwUser(ErrorCode::WrongArguments, "Unknown state '{}'. A job is one of {}", value,
              fmt::join(statesOf(kind), ", "));
  }
  return [state](const Job& job) { return stateOf(job) == state; };
}

/// Empty unless it is a comparison that Doris takes.
Filter comparisonFilter(Job::Kind kind, const ast::Expr& condition) {
  if (const auto* binary = std::get_if<ast::Binary>(&condition.node)) {
    const auto* value = std::get_if<ast::Literal>(&binary->right->node);
    if (binary->op == ast::BinaryOp::Equal && value != nullptr) {
      return equalityFilter(kind, nameIn(*binary->left), value->text);
    }
  }
  if (const auto* like = std::get_if<ast::Like>(&condition.node)) {
    const auto* pattern = std::get_if<ast::Literal>(&like->pattern->node);
    if (nameIn(*like->operand) == "label" && pattern != nullptr && !like->negated &&
        !like->escape) {
      return [pattern = pattern->text](const Job& job) { return matches(job.label, pattern); };
    }
  }
  return {};
}

Filter conditionFilter(Job::Kind kind, const ast::ExprPtr& condition) {
  if (const auto* chain = std::get_if<ast::Logical>(&condition->node)) {
    return [needsAll = chain->op == ast::LogicalOp::And,
            parts = std::ranges::to<std::vector>(std::views::transform(
                chain->operands, std::bind_front(conditionFilter, kind)))](const Job& job) {
      const auto holds = [&](const Filter& part) { return part(job); };
      return needsAll ? std::ranges::all_of(parts, holds) : std::ranges::any_of(parts, holds);
    };
  }
  Filter filter = comparisonFilter(kind, *condition);
  if (!filter) {
    throwUser(ErrorCode::NotSupported,
              "Jobs are chosen by ID = n, STATE = 'x', LABEL = 'x' or LABEL LIKE 'x', with "
              "AND and OR, and not by {}",
              toSql(*condition));
  }
  return filter;
}

/// Without a database, named or current, it looks at all of them.
Filter filterFor(Job::Kind kind, const ast::JobSelection& jobs, StatementContext& context) {
  std::optional<CurrentDatabase> scope;
  if (!jobs.database.empty() || !context.state().current.database.empty()) {
    scope = context.tables().qualifyDatabase(jobs.database);
    context.catalogs().catalogWithDatabase(scope->catalog, scope->database);
  }
  const Filter holds = jobs.where ? conditionFilter(kind, jobs.where) : Filter();
  return [=, &access = context.access()](const Job& job) {
    const bool inScope =
        !scope || (job.table.catalog == scope->catalog && job.table.database == scope->database);
    return job.kind == kind && inScope && access.oversees(job.owner.account) &&
           (!holds || holds(job));
  };
}

}  // namespace

std::vector<Job> chosenJobs(Job::Kind kind, const ast::JobSelection& selection,
                            StatementContext& context) {
  std::vector<Job> jobs = context.engine().jobs().list();
  std::erase_if(jobs, std::not_fn(filterFor(kind, selection, context)));
  return jobs;
}

Result cancelJobs(Job::Kind kind, const ast::JobSelection& selection, StatementContext& context) {
  const size_t stopped = context.engine().jobs().withdraw(filterFor(kind, selection, context));
  if (stopped == 0) {
    throwUser(ErrorCode::General, "No {} job was cancelled: none that matches is PENDING or {}",
              Job::nounOf(kind), statesOf(kind)[std::to_underlying(Job::State::Running)]);
  }
  return Result({.rows = stopped});
}

std::string_view stateOf(const Job& job) {
  return statesOf(job.kind)[std::to_underlying(job.state)];
}

std::optional<std::string> errorMessageOf(const Job& job, std::string_view failure) {
  return job.error.transform([&](const Error& error) {
    if (error.code() == ErrorCode::Timeout) {
      return fmt::format("type:TIMEOUT; msg:The job ran past its timeout of {} s",
                         job.timeoutSeconds);
    }
    return fmt::format("type:{}; msg:{}", job.wasWithdrawn ? "USER_CANCEL" : failure, error.what());
  });
}

Value textOrNull(const std::optional<std::string>& text) {
  return text ? Value::string(*text) : Value::null(TypeKind::String);
}

Value shownTime(std::optional<int64_t> instant, std::string_view zone) {
  return textOrNull(
      instant.transform([&](int64_t at) { return localDateTime(at, zone).toString(); }));
}

std::string nameIn(const ast::Expr& expr) {
  const auto* column = std::get_if<ast::ColumnRef>(&expr.node);
  return column != nullptr && column->name.size() == 1 ? toLowerAscii(column->name[0]) : "";
}

}  // namespace tarn
