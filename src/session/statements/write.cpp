// INSERT, UPDATE, DELETE and TRUNCATE, and the transactions that hold INSERTs together.
#include <utility>

#include "catalog/forwarding_resolver.h"
#include "planner/write/write_plan.h"
#include "session/statements/own_tables.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

/// Beyond this, encoding the rows costs more than a commit of their own.
constexpr size_t kMostRowsOfSmallInsert = 1000;

/// In the words of Doris, which loading tools parse.
Result reportOf(int64_t write, uint64_t rows, std::string_view status) {
  return Result({.rows = rows,
                 .info = fmt::format("{{'label':'write_{0}', 'status':'{1}', 'txnId':'{0}'}}",
                                     write, status)});
}

/// Appends lose only where their merge does, so they need not be made again.
void commitAppends(std::span<const PendingWritePtr> writes, StatementContext& context) {
  retry([&] { return tryCommit(writes, context); });
}

/// The result of a write that has committed by itself.
Result committed(int64_t write, uint64_t rows, StatementContext& context) {
  context.state().wroteWithoutBegin |= !context.state().variables.autocommit;
  return reportOf(write, rows, "VISIBLE");
}

/// Commits the write that `makeWrite` gives for the table's newest version.
template <typename MakeWrite>
Result writeInTurn(const ast::Name& name, StatementContext& context, MakeWrite makeWrite) {
  PendingWritePtr write;
  changeInTurn(name, context, [&](const InternalTable& table) {
    write = makeWrite(table);
    return tryCommit({&write, 1}, context);
  });
  return committed(write->id(), write->rows(), context);
}

PendingWritePtr written(const InternalTable& table, WriteKind kind, const PhysicalPlan& rows,
                        StatementContext& context) {
  PendingWritePtr write = table.beginWrite(kind);
  feed(*write, rows, context);
  return write;
}

int64_t appendInGroup(const InternalTable& table, const PhysicalPlan& values,
                      StatementContext& context) {
  return context.engine().insertGroups().commit(
      table, values, [&](std::span<const PhysicalPlan> group) {
        const PendingWritePtr write = written(table, WriteKind::Append, joinValues(group), context);
        commitAppends({&write, 1}, context);
        return write->id();
      });
}

/// Notes whether a query reads one table.
class ReadWatch final : public ForwardingResolver {
 public:
  ReadWatch(const Table& watched, TableResolver& next)
      : ForwardingResolver(next), watched_(watched) {}

  TablePtr table(const TableName& name) override {
    TablePtr found = ForwardingResolver::table(name);
    wasRead_ |= found.get() == &watched_;
    return found;
  }

  bool wasRead() const { return wasRead_; }

 private:
  const Table& watched_;
  bool wasRead_ = false;
};

Result overwrite(const ast::Insert& statement, StatementContext& context) {
  requireNoTransaction("INSERT OVERWRITE", context);
  return writeInTurn(statement.table, context, [&](const InternalTable& table) {
    ReadWatch tables(table, context.tables());
    const PhysicalPlan rows =
        planInsertedRows(statement, *table.definition(), context.planning().with(tables));
    return written(table, tables.wasRead() ? WriteKind::Rewrite : WriteKind::Overwrite, rows,
                   context);
  });
}

}  // namespace

Result run(const ast::Insert& statement, StatementContext& context) {
  if (statement.overwrite) {
    return overwrite(statement, context);
  }
  const auto table = tableToChange(statement.table, context);
  const PhysicalPlan rows = planInsertedRows(statement, *table->definition(), context.planning());
  std::optional<OpenTransaction>& transaction = context.state().transaction;
  // Under a key, one statement could make its whole group wait for the table's turn.
  if (!transaction && !statement.query && statement.rows.size() <= kMostRowsOfSmallInsert &&
      table->definition()->mergeKey() == nullptr) {
    return committed(appendInGroup(*table, rows, context), statement.rows.size(), context);
  }
  PendingWritePtr write = written(*table, WriteKind::Append, rows, context);
  if (transaction) {
    const PendingWrite& held = *transaction->writes.emplace_back(std::move(write));
    return reportOf(held.id(), held.rows(), "PREPARE");
  }
  commitAppends({&write, 1}, context);
  return committed(write->id(), write->rows(), context);
}

Result run(const ast::ChangeRows& statement, StatementContext& context) {
  const bool deletes = statement.assignments.empty();
  requireNoTransaction(deletes ? "DELETE" : "UPDATE", context);
  return writeInTurn(statement.table, context, [&](const InternalTable& table) {
    return written(table, deletes ? WriteKind::Delete : WriteKind::Update,
                   planChangedRows(statement, table, context.planning()), context);
  });
}

Result run(const ast::Truncate& statement, StatementContext& context) {
  requireNoTransaction("TRUNCATE", context);
  return writeInTurn(statement.table, context, [](const InternalTable& table) {
    return table.beginWrite(WriteKind::Overwrite);
  });
}

/// As in Doris, only BEGIN opens a transaction, whatever `autocommit` is, and a second one changes
/// nothing.
Result run(const ast::Transaction& statement, StatementContext& context) {
  SessionState& state = context.state();
  const bool wroteWithoutBegin = std::exchange(state.wroteWithoutBegin, false);
  if (statement.step == ast::TransactionStep::Begin) {
    if (!state.transaction) {
      state.transaction.emplace().readOnly = statement.readOnly;
    }
    return {};
  }
  const std::optional<OpenTransaction> ended = std::exchange(state.transaction, std::nullopt);
  if (statement.step == ast::TransactionStep::Commit && ended) {
    commitAppends(ended->writes, context);
  }
  if (statement.step == ast::TransactionStep::Rollback && wroteWithoutBegin) {
    state.diagnostics.push_back(
        {.code = ErrorCode::NotSupported,
         .message = "ROLLBACK undid nothing: without BEGIN, each write commits as it ends"});
  }
  return {};
}

}  // namespace tarn
