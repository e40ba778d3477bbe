#include "session/statements/own_tables.h"

#include <chrono>
#include <map>
#include <utility>

#include "planner/write/key_merge.h"
#include "planner/write/table_rules.h"
#include "planner/write/write_plan.h"

namespace tarn {
namespace {

constexpr size_t kLongestName = 256;
/// Within one process statements take turns, so it is mostly other processes that cause a retry.
constexpr int kMostAttempts = 100;
/// How often a statement that waits for its turn looks whether it has been cancelled.
constexpr std::chrono::milliseconds kCancellationCheck{20};

std::unique_lock<TableTurn> await(TableTurn& turn, StatementContext& context) {
  std::unique_lock lock(turn, std::defer_lock);
  while (!lock.try_lock_for(kCancellationCheck)) {
    context.cancellation()->throwIfCancelled();
  }
  return lock;
}

}  // namespace

void requireName(std::string_view name, std::string_view owner) {
  if (name.empty() || name.size() > kLongestName) {
    throwUser(ErrorCode::WrongArguments, "{}'s name has from 1 to {} bytes", owner, kLongestName);
  }
}

void warnAbout(const TableOptions& options, StatementContext& context) {
  for (std::string& warning : warningsAbout(options)) {
    context.state().diagnostics.push_back(
        {.code = ErrorCode::NotSupported, .message = std::move(warning)});
  }
}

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

bool tryCommit(std::span<const PendingWritePtr> writes, StatementContext& context) {
  const InternalCatalog& catalog = *context.engine().extensions().internalCatalog;
  std::vector<PendingWrite*> all;
  // Every statement takes its turns in this one order, so none waits for another in a circle.
  std::map<TableTurn*, std::vector<PendingWrite*>> unmerged;
  for (const PendingWritePtr& write : writes) {
    all.push_back(write.get());
    if (write->bringsKeys()) {
      unmerged[&write->turn()].push_back(write.get());
    }
  }
  std::vector<std::unique_lock<TableTurn>> turns;
  std::vector<KeyMerge> merges;
  for (const auto& [turn, ofTable] : unmerged) {
    turns.push_back(await(*turn, context));
    const KeyMerge& merge = merges.emplace_back(catalog.beginMerge(ofTable));
    feed(*all.emplace_back(merge.removal.get()), planSupersededRows(merge, context.planning()),
         context);
    if (merge.addition) {
      feed(*all.emplace_back(merge.addition.get()), planCombinedRows(merge, context.planning()),
           context);
    }
  }
  return catalog.commit(all);
}

void retry(const std::function<bool()>& attempt) {
  for (int attempts = 0; attempts < kMostAttempts; ++attempts) {
    if (attempt()) {
      return;
    }
  }
  throwUser(ErrorCode::WriteConflict,
            "Other statements changed the table first, {} times over, so nothing was written",
            kMostAttempts);
}

void changeInTurn(const ast::Name& name, StatementContext& context,
                  const std::function<bool(const InternalTable&)>& attempt) {
  const std::unique_lock turn = await(tableToChange(name, context)->turn(), context);
  retry([&] {
    context.tables().unpinAll();
    return attempt(*tableToChange(name, context));
  });
}

}  // namespace tarn
