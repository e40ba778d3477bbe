#include "session/load/immediate_load.h"

#include <utility>

#include "base/log.h"
#include "session/access/access_control.h"
#include "session/access/statement_privileges.h"
#include "session/history/statement_record.h"
#include "session/load/table_load.h"
#include "session/local_time.h"
#include "session/statements/committing.h"
#include "session/statements/own_tables.h"

namespace tarn {
namespace {

using Clock = LoadProgress::Clock;

constexpr std::string_view kEndIsNotShown = "The list of recent loads lacks the end of one";

void timed(Clock::duration& elapsed, auto step) {
  const Clock::time_point start = Clock::now();
  step();
  elapsed = Clock::now() - start;
}

/// The words in this function's errors are Doris's.
void requirePrepared(const std::optional<LabelRecord>& found, const Settlement& settlement) {
  if (!found) {
    throwUser(ErrorCode::General, "transaction {} not found",
              settlement.label.empty() ? fmt::format("[{}]", settlement.transaction)
                                       : fmt::format("with label [{}]", settlement.label));
  }
  if (found->state == WriteState::Committed) {
    throwUser(ErrorCode::General, "transaction [{}] is already {}, not pre-committed.",
              found->write, settlement.commits ? "visible" : "VISIBLE");
  }
  if (found->state == WriteState::Running) {
    throwUser(ErrorCode::General, "transaction [{}] is prepare, not pre-committed.", found->write);
  }
}

/// A label does not tell its table, which a write knows only by its id.
void requireLoadOn(int64_t table, const std::string& database, const InternalCatalog& catalog,
                   StatementContext& context) {
  const Securable whole{.catalog = std::string(kInternalCatalog), .database = database};
  const auto isLoadable = [&](const std::string& name) {
    const TablePtr found = context.access().allows(Privilege::Load, {whole.catalog, database, name})
                               ? catalog.findTable(database, name, context.settings())
                               : nullptr;
    return found && dynamic_cast<const InternalTable&>(*found).id() == table;
  };
  if (!context.access().allows(Privilege::Load, whole) &&
      std::ranges::none_of(catalog.tables(database), isLoadable)) {
    context.access().require(Privilege::Load, whole);
  }
}

void writeRows(ImmediateLoad load, LoadProgress& progress, StatementContext& context) {
  LoadRecord& record = *progress.record;
  TableLoad input(std::move(load.rows), load.options, record, context);

  PendingWritePtr write;
  try {
    timed(progress.beginning, [&] { write = input.beginWrite(record.label); });
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::User && !record.label.empty()) {
      progress.rival =
          context.engine().extensions().internalCatalog->findLabel(record.database, record.label);
    }
    throw;
  }
  if (record.label.empty()) {
    record.label = fmt::format("write_{}", write->id());
  }
  timed(progress.opening, [&] { input.open(std::move(load.stream)); });
  timed(progress.writing, [&] { input.fill(*write); });
  requireAcceptable(progress.record, load.options, context);
  if (load.mayLackStream && record.report.bytes == 0) {
    return;
  }
  timed(progress.committing,
        [&] { load.isTwoPhase ? write->prepare() : commitAppends({&write, 1}, context); });
}

}  // namespace

void runLoad(ImmediateLoad load, LoadProgress& progress, StatementContext& context) {
  LoadRecord& record = *progress.record;
  const TableName table = context.tables().qualify(load.rows.table);
  requireLoad(securable(table), context);
  record.database = table.database;
  record.user = context.state().identity.user;
  record.owner = context.state().identity.account;
  // Only a label lets a prepared write be found again. Other writes do without, as the database
  // would keep it for ever.
  record.label = load.label.empty() && load.isTwoPhase ? "load_" + record.id : load.label;

  using enum LoadSummary::State;
  RecentLoads& recent = context.engine().loadLogs().recent();
  LoadSummary summary{.record = progress.record,
                      .kind = load.kind,
                      .label = keptText(record.label),
                      .table = keptText(table.table),
                      .startedAt = presentInstant()};
  recent.put(summary);
  const auto noteEnd = [&] {
    summary.label = keptText(record.label);
    summary.endedAt = presentInstant();
    recent.put(summary);
  };
  try {
    summary.state = load.isTwoPhase ? Prepared : Finished;
    writeRows(std::move(load), progress, context);
  } catch (...) {
    summary.fail(Error::current());
    noteEnd();
    throw;
  }
  runOrLog(kEndIsNotShown, noteEnd);
}

void settleLoad(const Settlement& settlement, StatementContext& context) {
  const InternalCatalog& catalog = catalogToChange(kInternalCatalog, context);
  context.access().requireSight(
      {.catalog = std::string(kInternalCatalog), .database = settlement.database});
  context.catalogs().catalogWithDatabase(kInternalCatalog, settlement.database);
  const auto find = [&] {
    return catalog.findLabel(settlement.database, settlement.label, settlement.transaction);
  };
  const std::optional<LabelRecord> found = find();
  requirePrepared(found, settlement);
  const auto noteEnd = [&](bool isCommitted) {
    runOrLog(kEndIsNotShown,
             [&] { context.engine().loadLogs().recent().settle(found->write, isCommitted); });
  };
  // A request that is sent again may overtake this one at any step, and the store has the last
  // word.
  PendingWritePtr write;
  try {
    write = catalog.resume(found->write);
    if (write) {
      requireLoadOn(write->turn().table(), settlement.database, catalog, context);
    }
    if (write && settlement.commits) {
      commitAppends({&write, 1}, context);
      return noteEnd(/*isCommitted=*/true);
    }
    if (write && write->abort()) {
      return noteEnd(/*isCommitted=*/false);
    }
  } catch (const Error& error) {
    requirePrepared(find(), settlement);
    // Its table or partition is gone, so it can never commit, and should not keep its label.
    if (write && error.code() == ErrorCode::UnknownTable) {
      write->abort();
    }
    throw;
  }
  requirePrepared(find(), settlement);
  throwUser(ErrorCode::General, "transaction [{}] not found", found->write);
}

}  // namespace tarn
