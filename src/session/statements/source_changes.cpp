#include "session/statements/source_changes.h"

#include <utility>

#include "base/log.h"
#include "base/names.h"
#include "base/work_scope.h"
#include "catalog/catalog_writer.h"
#include "planner/write/declarations.h"
#include "planner/write/write_plan.h"
#include "session/statements/committing.h"
#include "session/statements/own_tables.h"
#include "session/statements/target_resolver.h"

namespace tarn {
namespace {

const CatalogWriter& writerOf(std::string_view catalog, StatementContext& context) {
  requireWritable(context);
  if (context.state().transaction) {
    throwUser(ErrorCode::NotSupported,
              "A transaction covers only Tarn's own tables, not catalog '{}'. COMMIT or ROLLBACK "
              "first",
              catalog);
  }
  return *context.catalogs().catalog(catalog).writer();
}

/// Its database exists, and is not hidden.
const CatalogWriter& writerFor(const TableName& name, StatementContext& context) {
  const CatalogWriter& writer = writerOf(name.catalog, context);
  context.catalogs().catalogWithDatabase(name.catalog, name.database);
  return writer;
}

bool hasDatabase(std::string_view catalog, std::string_view database, StatementContext& context) {
  return std::ranges::contains(context.catalogs().catalog(catalog).databases(), database);
}

/// Has the other frontends forget what they have cached of it. The change itself has been made.
void announceChange(const TableName& name, StatementContext& context) {
  runOrLog("Other frontends may need REFRESH TABLE", name.table, [&] {
    context.engine().catalogs().announceRefresh(context.catalogs().entry(name.catalog),
                                                name.database, name.table);
  });
}

struct PlannedWrite {
  PhysicalPlan rows;
  WriteKind kind = WriteKind::Append;
  std::vector<size_t> asStored;
};

/// `plan(target, tables)` gives a PlannedWrite, and is called again whenever another writer wins.
Result writeRows(const ast::Name& table, StatementContext& context, auto plan) {
  const TableName name = context.tables().qualify(table);
  const CatalogWriter& writer = writerFor(name, context);
  uint64_t rows = 0;
  retry([&] {
    context.tables().unpinAll();
    const auto target = writer.open(name.database, name.table, context.settings());
    if (!target) {
      context.tables().table(name);
      return false;
    }
    TargetResolver tables(name, target->table(), context.planning().tables);
    std::unique_ptr<SourceWrite> write;
    try {
      PlannedWrite planned = plan(*target, tables);
      write = target->beginWrite(planned.kind, std::move(planned.asStored));
      feed(*write, planned.rows, context);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::External && target->hasLostFiles()) {
        return false;
      }
      throw;
    }
    rows = write->rows();
    return write->commit();
  });
  announceChange(name, context);
  context.state().wroteWithoutBegin |= !context.state().variables.autocommit;
  return Result({.rows = rows});
}

void refusePartitionNames(std::span<const std::string> partitions) {
  if (!partitions.empty()) {
    throwUser(ErrorCode::NotSupported, "Only Tarn's own tables have named partitions");
  }
}

void leaveDefaultsToSource(const ast::Insert& insert, WritableTable& target) {
  const auto asksForDefault = [](const std::vector<ast::ExprPtr>& row) {
    return row.empty() || std::ranges::contains(row, nullptr);
  };
  if (std::ranges::any_of(insert.rows, asksForDefault)) {
    throwUser(ErrorCode::NotSupported,
              "Tarn does not know the defaults of '{}'. List only the columns that get values",
              target.table()->reference().name);
  }
  if (insert.columns) {
    target.restrictTo(*insert.columns);
  }
}

/// Has each column that an UPDATE leaves alone come from its twin, and returns their positions.
std::vector<size_t> copyStored(ast::ChangeRows& update, const TableDefinition& table,
                               const IdentifiedRows& rows) {
  std::vector<size_t> copied;
  for (const auto& [position, twin] : rows.stored) {
    const std::string& name = table.columns[position].name;
    const auto assignsIt = [&](const ast::ColumnAssignment& assignment) {
      return equalsIgnoreCase(assignment.column.back(), name);
    };
    if (std::ranges::none_of(update.assignments, assignsIt)) {
      update.assignments.push_back(
          {{name}, std::make_shared<const ast::Expr>(ast::ColumnRef{{twin}})});
      copied.push_back(position);
    }
  }
  return copied;
}

/// The table is dropped again if its rows cannot be written.
Result fillNewTable(const ast::CreateTable& statement, const NewTable& table,
                    StatementContext& context) {
  ast::Insert insert{.table = statement.name};
  insert.columns.emplace(std::from_range,
                         table.columns | std::views::transform(&ColumnDefinition::name));
  insert.query = statement.query;
  try {
    return runInSource(insert, context);
  } catch (const Error&) {
    const TableName name = context.tables().qualify(statement.name);
    runOrLog("A failed statement leaves the empty table", name.table, [&] {
      Cancellation never;
      const WorkScope scope(never);
      writerOf(name.catalog, context).dropTable(name.database, name.table);
    });
    throw;
  }
}

}  // namespace

bool isInWritableSource(std::string_view catalog, StatementContext& context) {
  return context.catalogs().catalog(catalog).writer() != nullptr;
}

Result runInSource(const ast::CreateDatabase& statement, StatementContext& context) {
  const auto [catalog, name] = context.tables().qualifyDatabase(statement.name);
  requireName(name, "A database");
  if (!writerOf(catalog, context).createDatabase(name, statement.properties) &&
      !statement.ifNotExists) {
    throwUser(ErrorCode::DatabaseExists, "Database '{}' already exists", name);
  }
  return {};
}

Result runInSource(const ast::DropDatabase& statement, StatementContext& context) {
  const auto [catalog, name] = context.tables().qualifyDatabase(statement.name);
  const CatalogWriter& writer = writerOf(catalog, context);
  const bool exists = hasDatabase(catalog, name, context);
  for (const std::string& table :
       exists ? context.catalogs().catalog(catalog).tables(name) : std::vector<std::string>()) {
    if (!statement.force) {
      throwUser(ErrorCode::General,
                "Database '{}' still has tables, such as '{}'. Drop them first, or add FORCE", name,
                table);
    }
    writer.dropTable(name, table);
  }
  if (!(exists && writer.dropDatabase(name)) && !statement.ifExists) {
    throwUser(ErrorCode::NoDatabaseToDrop, "Cannot drop database '{}': it does not exist", name);
  }
  if (CurrentDatabase& current = context.state().current;
      current.catalog == catalog && current.database == name) {
    current.database.clear();
  }
  return {};
}

Result runInSource(const ast::CreateTable& statement, StatementContext& context) {
  const TableName name = context.tables().qualify(statement.name);
  const CatalogWriter& writer = writerFor(name, context);
  requireName(name.table, "A table");
  if (!statement.like.empty()) {
    throwUser(ErrorCode::NotSupported, "Only Tarn's own catalog has CREATE TABLE LIKE");
  }
  const Schema queried =
      statement.query ? planQuery(*statement.query, context.planning())->schema : Schema();
  const NewTable table = defineOutsideTable(statement, queried, context.planning());
  if (!writer.createTable(name.database, name.table, table)) {
    return nameIsTaken(name, statement.ifNotExists, context);
  }
  return statement.query ? fillNewTable(statement, table, context) : Result();
}

Result runInSource(const ast::DropTable& statement, StatementContext& context) {
  const TableName name = context.tables().qualify(statement.name);
  const CatalogWriter& writer = writerOf(name.catalog, context);
  if (statement.view) {
    throwUser(ErrorCode::NotSupported, "Only Tarn's own catalog has DROP VIEW");
  }
  const bool wasDropped = hasDatabase(name.catalog, name.database, context) &&
                          writer.dropTable(name.database, name.table);
  if (wasDropped) {
    announceChange(name, context);
  } else if (!statement.ifExists) {
    const Catalog& catalog = context.catalogs().catalogWithDatabase(name.catalog, name.database);
    throwUser(ErrorCode::NoTableToDrop, "Unknown table '{}.{}'{}", name.database, name.table,
              didYouMean(name.table, catalog.tables(name.database)));
  }
  return {};
}

Result runInSource(const ast::Insert& statement, StatementContext& context) {
  refusePartitionNames(statement.partitions);
  if (!statement.label.empty()) {
    throwUser(ErrorCode::NotSupported, "Only writes to Tarn's own tables have labels");
  }
  return writeRows(statement.table, context, [&](WritableTable& target, TargetResolver& tables) {
    if (target.hasOwnDefaults()) {
      leaveDefaultsToSource(statement, target);
    }
    PlannedWrite planned{
        .rows = planInsertedRows(statement, target.definition(), context.planning().with(tables))};
    if (statement.overwrite) {
      planned.kind = tables.mayHaveBeenRead() ? WriteKind::Rewrite : WriteKind::Overwrite;
    }
    return planned;
  });
}

Result runInSource(const ast::ChangeRows& statement, StatementContext& context) {
  refusePartitionNames(statement.partitions);
  return writeRows(statement.table, context, [&](WritableTable& target, TargetResolver& tables) {
    const IdentifiedRows rows = target.identifyRows();
    ast::ChangeRows change = statement;
    PlannedWrite planned{.kind = WriteKind::Delete};
    if (!change.assignments.empty()) {
      planned.kind = WriteKind::Update;
      planned.asStored = copyStored(change, target.definition(), rows);
    }
    planned.rows =
        planChangedRows(change, target.definition(), rows.table, context.planning().with(tables));
    return planned;
  });
}

}  // namespace tarn
