// The database information_schema, which every catalog has. It lists that catalog as the
// statement's user sees it, and hides any database of that name that the source has.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/table_resolver.h"

namespace tarn {

class StatementContext;

/// `name.table` may be in any case. Throws a user error if there is no such table. `context` must
/// outlive the result, which only that statement's planning may use.
TablePtr informationSchemaTable(const TableName& name, StatementContext& context);

enum class TableKind : uint8_t { Base, View, System };

/// As in "BASE TABLE".
std::string_view nameOf(TableKind kind);

struct SeenTable {
  std::string name;
  TableKind kind = TableKind::Base;
};

/// These two know information_schema, open no table, and give sorted lists. The database exists.
std::vector<std::string> seenDatabases(const std::string& catalog, StatementContext& context);
std::vector<SeenTable> seenTables(const std::string& catalog, const std::string& database,
                                  StatementContext& context);

/// Throws a user error if there is no such database. Gives its name as listings spell it.
std::string requireDatabase(const std::string& catalog, const std::string& database,
                            StatementContext& context);

}  // namespace tarn
