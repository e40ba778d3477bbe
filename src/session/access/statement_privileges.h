// What each kind of statement needs before it runs. What its queries read is checked as their names
// are resolved.
#pragma once

#include "catalog/table_definition.h"
#include "meta/access_records.h"
#include "session/statement_context.h"
#include "sql/statement.h"

namespace tarn {

/// Throws a denial. It looks at no object before the user is known to have some right to it.
void authorize(const ast::Statement& statement, StatementContext& context);

/// As Authorizer's two, for a table that has not been looked up, and for those behind it.
void requireAllRows(const TableName& table, StatementContext& context);
void requireNoPolicy(const Securable& table, StatementContext& context);
/// For adding rows, by any way.
void requireLoad(const Securable& table, StatementContext& context);

}  // namespace tarn
