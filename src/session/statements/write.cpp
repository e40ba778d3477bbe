// INSERT, UPDATE, DELETE and TRUNCATE, and the transactions that hold them together.
#include <utility>

#include "base/names.h"
#include "planner/write/write_plan.h"
#include "session/statements/committing.h"
#include "session/statements/own_tables.h"
#include "session/statements/source_changes.h"
#include "session/statements/statements.h"
#include "session/statements/target_resolver.h"

namespace tarn {
namespace {

/// Beyond this, encoding the rows costs more than a commit of their own.
constexpr size_t kMostRowsOfSmallInsert = 1000;

/// In the words of Doris, which loading tools parse.
Result reportOf(int64_t write, uint64_t rows, std::string_view label, std::string_view status) {
  return Result(
      {.rows = rows,
       .info = fmt::format("{{'label':'{}', 'status':'{}', 'txnId':'{}'}}",
                           label.empty() ? fmt::format("write_{}", write) : label, status, write)});
}

/// The result of a write that has committed by itself.
Result committed(int64_t write, uint64_t rows, std::string_view label, StatementContext& context) {
  context.state().wroteWithoutBegin |= !context.state().variables.autocommit;
  return reportOf(write, rows, label, "VISIBLE");
}

/// The result of one that waits for COMMIT.
Result held(PendingWritePtr write, std::string_view label, StatementContext& context) {
  const PendingWrite& kept = *context.state().transaction->writes.emplace_back(std::move(write));
  return reportOf(kept.id(), kept.rows(), label, "PREPARE");
}

/// Commits the write that `makeWrite` gives for the table's newest version.
template <typename MakeWrite>
Result writeInTurn(const ast::Name& name, std::string_view label, StatementContext& context,
                   MakeWrite makeWrite) {
  Result result;
  changeInTurn(name, context, [&](const InternalTable& table) {
    const PendingWritePtr write = makeWrite(table);
    const bool isDone = tryCommit({&write, 1}, context);
    result = isDone ? committed(write->id(), write->rows(), label, context) : Result();
    return isDone;
  });
  return result;
}

PendingWritePtr written(const InternalTable& table, const WriteRequest& request,
                        const PhysicalPlan& rows, StatementContext& context) {
  PendingWritePtr write = beginWrite(table, request);
  feed(*write, rows, context);
  return write;
}

int64_t appendInGroup(const InternalTable& table, const PhysicalPlan& values,
                      StatementContext& context) {
  const InsertGroups::Steps steps{
      .awaitTurn =
          [&] {
            return table.definition()->mergeKey() != nullptr ? awaitTurn(table.turn(), context)
                                                             : std::unique_lock<TableTurn>();
          },
      .write =
          [&](std::span<const PhysicalPlan> group) {
            const PendingWritePtr write = written(table, {}, joinValues(group), context);
            commitAppends({&write, 1}, context);
            return write->id();
          }};
  return context.engine().insertGroups().commit(table, values, steps, *context.cancellation());
}

/// A table that has a column of the sign's name has no sign.
bool givesDeleteSign(const ast::Insert& statement, const TableDefinition& table) {
  const auto isSign = [](std::string_view name) {
    return equalsIgnoreCase(name, kDeleteSignColumn);
  };
  return statement.columns && std::ranges::any_of(*statement.columns, isSign) &&
         std::ranges::none_of(table.columns, isSign, &ColumnDefinition::name);
}

PendingWritePtr changedRows(const ast::ChangeRows& statement, const InternalTable& whole,
                            StatementContext& context) {
  const TablePtr part =
      statement.partitions.empty() ? nullptr : whole.inPartitions(statement.partitions);
  const auto& table = part ? dynamic_cast<const InternalTable&>(*part) : whole;
  return written(
      table, {.kind = statement.assignments.empty() ? WriteKind::Delete : WriteKind::Update},
      planChangedRows(statement, *table.definition(), table.withRowIds(), context.planning()),
      context);
}

Result overwrite(const ast::Insert& statement, StatementContext& context) {
  requireNoTransaction("INSERT OVERWRITE", context);
  return writeInTurn(statement.table, statement.label, context, [&](const InternalTable& table) {
    const TableName name = context.tables().qualify(statement.table);
    TargetResolver tables(name, context.tables().table(name), context.planning().tables);
    const PhysicalPlan rows =
        planInsertedRows(statement, *table.definition(), context.planning().with(tables));
    return written(table,
                   {.kind = tables.wasNamed() ? WriteKind::Rewrite : WriteKind::Overwrite,
                    .partitions = statement.partitions,
                    .sparesOtherPartitions = statement.detectsPartitions,
                    .label = statement.label},
                   rows, context);
  });
}

void commit(const OpenTransaction& transaction, StatementContext& context) {
  if (!transaction.changesRows) {
    commitAppends(transaction.writes, context);
  } else if (!tryCommit(transaction.writes, context)) {
    throwTransactionConflict();
  }
}

}  // namespace

Result run(const ast::Insert& statement, StatementContext& context) {
  if (isInWritableSource(context.tables().qualify(statement.table).catalog, context)) {
    return runInSource(statement, context);
  }
  if (statement.overwrite) {
    return overwrite(statement, context);
  }
  const auto table = tableToChange(statement.table, context);
  const TableDefinition& definition = *table->definition();
  const bool hasSigns = givesDeleteSign(statement, definition);
  const PhysicalPlan rows =
      hasSigns ? planInsertedRows(statement, definition.withDeleteSign(), context.planning())
               : planInsertedRows(statement, definition, context.planning());
  const bool isPlain = !hasSigns && statement.partitions.empty() && statement.label.empty();
  if (isPlain && !context.state().transaction && !statement.query &&
      statement.rows.size() <= kMostRowsOfSmallInsert) {
    return committed(appendInGroup(*table, rows, context), statement.rows.size(), "", context);
  }
  PendingWritePtr write = written(*table,
                                  {.kind = hasSigns ? WriteKind::Upsert : WriteKind::Append,
                                   .partitions = statement.partitions,
                                   .label = statement.label},
                                  rows, context);
  if (context.state().transaction) {
    return held(std::move(write), statement.label, context);
  }
  commitAppends({&write, 1}, context);
  return committed(write->id(), write->rows(), statement.label, context);
}

Result run(const ast::ChangeRows& statement, StatementContext& context) {
  if (isInWritableSource(context.tables().qualify(statement.table).catalog, context)) {
    return runInSource(statement, context);
  }
  if (!context.state().transaction) {
    return writeInTurn(statement.table, "", context, [&](const InternalTable& table) {
      return changedRows(statement, table, context);
    });
  }
  PendingWritePtr write;
  changeInTurn(statement.table, context, [&](const InternalTable& table) {
    write = changedRows(statement, *withinTransaction(table, context), context);
    return true;
  });
  return held(std::move(write), "", context);
}

Result run(const ast::Truncate& statement, StatementContext& context) {
  requireNoTransaction("TRUNCATE", context);
  return writeInTurn(statement.table, "", context, [&](const InternalTable& table) {
    return beginWrite(table, {.kind = WriteKind::Overwrite, .partitions = statement.partitions});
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
    commit(*ended, context);
  }
  if (statement.step == ast::TransactionStep::Rollback && wroteWithoutBegin) {
    state.diagnostics.push_back(
        {.code = ErrorCode::NotSupported,
         .message = "ROLLBACK undid nothing: without BEGIN, each write commits as it ends"});
  }
  return {};
}

}  // namespace tarn
