// Creating, changing and dropping catalogs, and choosing the current catalog and database.
#include <utility>

#include "base/names.h"
#include "session/access/access_control.h"
#include "session/statements/own_tables.h"
#include "session/statements/statements.h"
#include "session/system/information_schema.h"

namespace tarn {

Result run(const ast::CreateCatalog& statement, StatementContext& context) {
  requireWritable(context);
  context.engine().access().controllerOf(
      {.name = statement.name, .properties = statement.properties});
  const bool created =
      context.engine().catalogs().create(statement.name, statement.comment, statement.properties);
  if (!created && !statement.ifNotExists) {
    throwUser(ErrorCode::DatabaseExists, "Catalog '{}' already exists", statement.name);
  }
  return {};
}

Result run(const ast::AlterCatalog& statement, StatementContext& context) {
  requireWritable(context);
  context.engine().catalogs().alter(statement.name, [&](CatalogRecord& record) {
    record.name = statement.newName.value_or(record.name);
    record.comment = statement.comment.value_or(record.comment);
    for (const auto& [key, value] : statement.properties) {
      std::erase_if(record.properties,
                    [&](const auto& old) { return equalsIgnoreCase(old.first, key); });
      record.properties[key.starts_with(kControllerPrefix) ? key : toLowerAscii(key)] = value;
    }
    if (!statement.properties.empty()) {
      context.engine().access().controllerOf(record);
    }
  });
  if (statement.newName && context.state().current.catalog == statement.name) {
    context.state().current.catalog = *statement.newName;
  }
  return {};
}

Result run(const ast::Refresh& statement, StatementContext& context) {
  CatalogManager& manager = context.engine().catalogs();
  if (statement.object == ast::Refresh::Object::Table) {
    const TableName name = context.tables().qualify(statement.name);
    manager.refresh(context.catalogs().entry(name.catalog), name.database, name.table);
    context.tables().table(name);
  } else if (statement.object == ast::Refresh::Object::Database) {
    const auto [catalog, database] = context.tables().qualifyDatabase(statement.name);
    context.catalogs().catalogWithDatabase(catalog, database);
    manager.refresh(context.catalogs().entry(catalog), database, "");
  } else {
    manager.refresh(context.catalogs().entry(statement.name.front()), "", "");
  }
  return {};
}

Result run(const ast::DropCatalog& statement, StatementContext& context) {
  requireWritable(context);
  if (!statement.ifExists) {
    context.catalogs().catalog(statement.name);
  }
  if (context.engine().catalogs().drop(statement.name) &&
      context.state().current.catalog == statement.name) {
    context.state().current = {};
  }
  return {};
}

Result run(const ast::Switch& statement, StatementContext& context) {
  const Catalog& catalog = context.catalogs().catalog(statement.catalog);
  if (context.state().current.catalog != statement.catalog) {
    context.state().current = {statement.catalog, catalog.defaultDatabase()};
  }
  return {};
}

Result run(const ast::Use& statement, StatementContext& context) {
  CurrentDatabase chosen = context.tables().qualifyDatabase(statement.name);
  chosen.database = requireDatabase(chosen.catalog, chosen.database, context);
  context.state().current = std::move(chosen);
  return {};
}

}  // namespace tarn
