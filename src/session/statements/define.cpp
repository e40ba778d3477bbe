// CREATE and DROP of databases, tables and views.
#include <algorithm>
#include <utility>

#include "access/authorizer.h"
#include "base/names.h"
#include "catalog/forwarding_resolver.h"
#include "planner/write/declarations.h"
#include "session/statements/committing.h"
#include "session/statements/own_tables.h"
#include "session/statements/source_changes.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

const InternalCatalog& catalogToDefine(std::string_view name, StatementContext& context) {
  requireNoTransaction("CREATE or DROP", context);
  return catalogToChange(name, context);
}

/// The catalog that is to hold a new table or view. Its database exists.
const InternalCatalog& catalogFor(const TableName& name, StatementContext& context) {
  const InternalCatalog& catalog = catalogToDefine(name.catalog, context);
  context.catalogs().catalogWithDatabase(name.catalog, name.database);
  requireName(name.table, "A table");
  return catalog;
}

/// That of a file or a view has only its columns' names and types.
TableDefinition definitionLike(const ast::Name& name, StatementContext& context) {
  const TablePtr table = context.planning().tables.table(context.tables().qualify(name));
  const TableDefinition* definition = table->definition();
  if (definition != nullptr && !definition->options.view && !definition->options.materialization) {
    return *definition;
  }
  const auto from = std::make_shared<const ast::TableRef>(ast::NamedTable{.name = name});
  const ast::Query everything{.body = ast::Select{.items = {ast::Star()}, .from = from}};
  return defineTable({}, planQuery(everything, context.planning())->schema, context.planning());
}

/// The tables that a view may read: not the view that it replaces, even through another.
class TablesBelowView final : public ForwardingResolver {
 public:
  TablesBelowView(const TableName& view, TableResolver& next)
      : ForwardingResolver(next), view_(view) {}

  TablePtr table(const TableName& name) override {
    TablePtr found = ForwardingResolver::table(name);
    if (name == view_ && found->definition()->options.view) {
      throwUser(ErrorCode::InvalidView, "View '{}' would be defined in terms of itself",
                name.table);
    }
    return found;
  }

 private:
  const TableName& view_;
};

}  // namespace

Result run(const ast::CreateDatabase& statement, StatementContext& context) {
  const auto [catalogName, name] = context.tables().qualifyDatabase(statement.name);
  if (isInWritableSource(catalogName, context)) {
    return runInSource(statement, context);
  }
  // Its properties choose replicas and storage, of which Tarn has one kind.
  const InternalCatalog& catalog = catalogToDefine(catalogName, context);
  requireName(name, "A database");
  // A login names its database as catalog.database, and clients read MySQL's own by name.
  if (name.contains('.') || isInformationSchema(name) || name == "mysql") {
    throwUser(ErrorCode::WrongArguments,
              "A database cannot have a dot in its name, or be named information_schema or mysql");
  }
  if (!catalog.createDatabase(name) && !statement.ifNotExists) {
    throwUser(ErrorCode::DatabaseExists, "Database '{}' already exists", name);
  }
  return {};
}

Result run(const ast::DropDatabase& statement, StatementContext& context) {
  const auto [catalog, name] = context.tables().qualifyDatabase(statement.name);
  if (isInWritableSource(catalog, context)) {
    return runInSource(statement, context);
  }
  if (!catalogToDefine(catalog, context).dropDatabase(name, statement.force) &&
      !statement.ifExists) {
    throwUser(ErrorCode::NoDatabaseToDrop, "Cannot drop database '{}': it {}", name,
              isInformationSchema(name) ? "can only be read" : "does not exist");
  }
  CurrentDatabase& current = context.state().current;
  if (current.catalog == catalog && current.database == name) {
    current.database.clear();
  }
  return {};
}

Result run(const ast::CreateTable& statement, StatementContext& context) {
  const TableName name = context.tables().qualify(statement.name);
  if (isInWritableSource(name.catalog, context)) {
    return runInSource(statement, context);
  }
  const InternalCatalog& catalog = catalogFor(name, context);
  if (catalog.findTable(name.database, name.table, context.settings())) {
    return nameIsTaken(name, statement.ifNotExists, context);
  }
  const PhysicalPlan rows =
      statement.query ? planQuery(*statement.query, context.planning()) : nullptr;
  const TableDefinition table =
      statement.like.empty()
          ? defineTable(statement, rows ? rows->schema : Schema(), context.planning())
          : definitionLike(statement.like, context);
  warnAbout(table.options, context);
  if (!rows) {
    return catalog.createTable(name.database, name.table, table, /*replacesView=*/false)
               ? Result()
               : nameIsTaken(name, statement.ifNotExists, context);
  }
  const PendingWritePtr write = catalog.beginTable(name.database, name.table, table);
  if (write) {
    feed(*write, rows, context);
  }
  return write && tryCommit({&write, 1}, context)
             ? Result({.rows = write->rows()})
             : nameIsTaken(name, statement.ifNotExists, context);
}

Result run(const ast::CreateView& statement, StatementContext& context) {
  const TableName name = context.tables().qualify(statement.name);
  const InternalCatalog& catalog = catalogFor(name, context);
  if (statement.mustExist) {
    context.tables().table(name);
  }
  const CurrentDatabase& current = context.state().current;
  TablesBelowView below(name, context.planning().tables);
  const PlanningContext planning =
      statement.orReplace ? context.planning().with(below) : context.planning();
  const TableDefinition view = defineView(statement, current.catalog, current.database, planning);
  return catalog.createTable(name.database, name.table, view, statement.orReplace)
             ? Result()
             : nameIsTaken(name, statement.ifNotExists, context);
}

Result run(const ast::DropTable& statement, StatementContext& context) {
  const TableName name = context.tables().qualify(statement.name);
  if (isInWritableSource(name.catalog, context)) {
    return runInSource(statement, context);
  }
  const auto table = std::static_pointer_cast<const InternalTable>(
      catalogToDefine(name.catalog, context)
          .findTable(name.database, name.table, context.settings()));
  if (!table && statement.ifExists) {
    return {};
  }
  if (!table) {
    const Catalog& catalog = context.catalogs().catalogWithDatabase(name.catalog, name.database);
    throwUser(ErrorCode::NoTableToDrop, "Unknown table '{}.{}'{}", name.database, name.table,
              didYouMean(name.table, catalog.tables(name.database)));
  }
  if (table->definition()->options.materialization) {
    throwUser(ErrorCode::WrongObject, "'{}' is a materialized view; use DROP MATERIALIZED VIEW",
              name.table);
  }
  if (table->definition()->options.view.has_value() != statement.view) {
    throwUser(ErrorCode::WrongObject, "'{}' is not a {}; use DROP {}", name.table,
              statement.view ? "view" : "table", statement.view ? "TABLE" : "VIEW");
  }
  table->drop(statement.force);
  return {};
}

}  // namespace tarn
