// Creating and dropping catalogs, and choosing the current catalog and database.
#include <utility>

#include "session/statements/own_tables.h"
#include "session/statements/statements.h"

namespace tarn {

Result run(const ast::CreateCatalog& statement, StatementContext& context) {
  requireWritable(context);
  const bool created =
      context.engine().catalogs().create(statement.name, statement.comment, statement.properties);
  if (!created && !statement.ifNotExists) {
    throwUser(ErrorCode::DatabaseExists, "Catalog '{}' already exists", statement.name);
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
  context.catalogs().catalog(statement.catalog);
  if (context.state().current.catalog != statement.catalog) {
    context.state().current = {.catalog = statement.catalog};
  }
  return {};
}

Result run(const ast::Use& statement, StatementContext& context) {
  CurrentDatabase chosen = context.tables().qualifyDatabase(statement.name);
  context.catalogs().catalogWithDatabase(chosen.catalog, chosen.database);
  context.state().current = std::move(chosen);
  return {};
}

}  // namespace tarn
