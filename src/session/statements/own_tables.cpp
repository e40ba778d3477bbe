#include "session/statements/own_tables.h"

#include "planner/write/write_plan.h"

namespace tarn {

void requireWritable(StatementContext& context) {
  const SessionState& state = context.state();
  if (state.variables.transactionReadOnly || (state.transaction && state.transaction->readOnly)) {
    throwUser(ErrorCode::General, "Cannot change anything while transaction_read_only is on");
  }
}

void requireNoTransaction(std::string_view statement, StatementContext& context) {
  if (context.state().transaction) {
    throwUser(ErrorCode::NotSupported,
              "Tarn does not support {} within a transaction, only INSERT INTO and queries. COMMIT "
              "or ROLLBACK first",
              statement);
  }
}

const InternalCatalog& catalogToChange(std::string_view name, StatementContext& context) {
  requireWritable(context);
  const auto* catalog = dynamic_cast<const InternalCatalog*>(&context.catalogs().catalog(name));
  if (catalog == nullptr) {
    throwUser(ErrorCode::NotSupported, "Catalog '{}' is read-only. Tarn's own tables are in '{}'",
              name, kInternalCatalog);
  }
  return *catalog;
}

std::shared_ptr<const InternalTable> tableToChange(const ast::Name& name,
                                                   StatementContext& context) {
  const TableName qualified = context.tables().qualify(name);
  catalogToChange(qualified.catalog, context);
  auto table = std::static_pointer_cast<const InternalTable>(context.tables().table(qualified));
  if (table->definition()->options.view) {
    throwUser(ErrorCode::WrongObject, "'{}' is a view, not a table", qualified.table);
  }
  return table;
}

void feed(PendingWrite& write, const PhysicalPlan& rows, StatementContext& context) {
  context.cancellation()->throwIfCancelled();
  const std::unique_ptr<RunningQuery> writers = context.engine().executor().start(
      planWriters(rows, write.handle()), context.settings(), context.cancellation());
  while (const std::optional<Batch> messages = writers->next()) {
    for (size_t row = 0; row < messages->rows; ++row) {
      write.add(messages->columns.front()->valueAt(row).asBytes());
    }
  }
}

}  // namespace tarn
