// LOAD DATA, which its client waits for, and LOAD LABEL, which is checked now and run as a job.
#include <deque>
#include <utility>

#include "base/work_scope.h"
#include "session/detached_statement.h"
#include "session/jobs.h"
#include "session/load/immediate_load.h"
#include "session/load/table_load.h"
#include "session/property_taker.h"
#include "session/statements/committing.h"
#include "session/statements/own_tables.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

/// Doris's default.
constexpr uint64_t kJobTimeoutSeconds = uint64_t{4} * 60 * 60;

LoadOptions jobOptions(Properties properties) {
  LoadOptions options = LoadOptions::takeFrom(properties);
  if (!properties.empty()) {
    throwUser(ErrorCode::WrongArguments,
              "Unknown property '{}' for a load. One that says how to read files belongs in the "
              "PROPERTIES of their DATA INFILE",
              properties.begin()->first);
  }
  options.timeoutSeconds = options.timeoutSeconds.value_or(kJobTimeoutSeconds);
  return options;
}

Variables jobVariables(Variables variables, const LoadOptions& options) {
  for (const auto& [name, value] : options.variables()) {
    assignVariable(variables, name, Value::string(value));
  }
  return variables;
}

void requireFreeLabel(const LoadRecord& record, const InternalCatalog& catalog) {
  if (record.label.empty()) {
    throwUser(ErrorCode::WrongArguments, "A load's label cannot be empty");
  }
  requireLabel(record.label);
  if (const std::optional<LabelRecord> rival = catalog.findLabel(record.database, record.label)) {
    throwUser(ErrorCode::General, "Label [{}] has already been used, relate to txn [{}]",
              record.label, rival->write);
  }
}

class DetachedLoad {
 public:
  DetachedLoad(const ast::LoadLabel& statement, const LoadOptions& options,
               std::shared_ptr<LoadRecord> record, StatementContext& origin)
      : options_(options),
        record_(std::move(record)),
        statement_(origin, jobVariables(origin.variables(), options),
                   {.database = record_->database}) {
    StatementContext& context = statement_.context();
    for (const ast::LoadRows& rows : statement.inputs) {
      if (context.tables().qualify(rows.table).database != record_->database) {
        throwUser(ErrorCode::WrongArguments,
                  "A load's tables must be in the database of its label, '{}'", record_->database);
      }
      inputs_.emplace_back(rows, options_, *record_, context).open();
    }
  }

  std::shared_ptr<Cancellation> cancellation() { return statement_.context().cancellation(); }

  void run() {
    StatementContext& context = statement_.context();
    const WorkScope scope(*context.cancellation());
    std::vector<PendingWritePtr> writes;
    for (TableLoad& input : inputs_) {
      // They commit together, so one label guards them all.
      writes.push_back(input.beginWrite(writes.empty() ? record_->label : ""));
      input.fill(*writes.back());
    }
    requireAcceptable(record_, options_, context);
    commitAppends(writes, context);
  }

 private:
  LoadOptions options_;
  std::shared_ptr<LoadRecord> record_;
  DetachedStatement statement_;
  std::deque<TableLoad> inputs_;
};

}  // namespace

Result run(const ast::LoadLabel& statement, StatementContext& context) {
  requireNoTransaction("LOAD", context);
  const CurrentDatabase scope = context.tables().qualifyDatabase(
      statement.database.empty() ? ast::Name()
                                 : ast::Name{std::string(kInternalCatalog), statement.database});
  const LoadOptions options = jobOptions(statement.properties);
  const auto record = std::make_shared<LoadRecord>();
  record->database = scope.database;
  record->label = statement.label;
  record->user = context.state().identity.user;
  record->owner = context.state().identity.account;
  record->comment = options.comment;
  requireFreeLabel(*record, catalogToChange(scope.catalog, context));

  auto work = std::make_unique<DetachedLoad>(statement, options, record, context);
  context.cancellation()->throwIfCancelled();
  const std::shared_ptr<Cancellation> cancellation = work->cancellation();
  context.engine().jobs().submit(
      {.kind = Job::Kind::Load,
       .label = statement.label,
       .owner = context.state().identity,
       .table = {scope.catalog, scope.database, statement.inputs.front().table.back()},
       .taskInfo = fmt::format("cluster:N/A; timeout(s):{}; max_filter_ratio:{}",
                               *options.timeoutSeconds, options.maxFilterRatio),
       .timeoutSeconds = *options.timeoutSeconds,
       .loaded = record},
      cancellation, [work = std::move(work)] { work->run(); });
  return {};
}

Result run(const ast::LoadData& statement, StatementContext& context) {
  requireNoTransaction("LOAD", context);
  SessionState& state = context.state();
  ImmediateLoad load{.rows = statement.input};
  load.options = LoadOptions::takeFrom(load.rows.options);
  PropertyTaker taker(load.rows.options, kLoadOwner);
  load.label = taker.take("label").value_or("");
  // A file's name must not matter, since a client's file comes without one.
  load.rows.options.emplace("format", taker.take("format").value_or("csv"));
  if (statement.isLocal && state.readClientFile) {
    load.stream = std::bind_front(state.readClientFile, std::exchange(load.rows.paths, {}).front());
    load.mayLackStream = true;
  }
  LoadProgress progress;
  runLoad(std::move(load), progress, context);

  state.wroteWithoutBegin |= !state.variables.autocommit;
  const LoadReport& report = progress.record->report;
  for (std::string& row : report.rejectedRows()) {
    state.diagnostics.push_back({.code = ErrorCode::IncorrectValue, .message = std::move(row)});
  }
  return Result({.rows = report.loaded,
                 .info = fmt::format("Records: {}  Deleted: 0  Skipped: {}  Warnings: {}",
                                     report.total(), report.rejected(), state.diagnostics.size())});
}

}  // namespace tarn
