// What Flight SQL's metadata calls list: only what SHOW would show the user, and in order.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/table_definition.h"
#include "catalog/table_resolver.h"
#include "session/result.h"

namespace tarn {
class StatementContext;
}  // namespace tarn

namespace tarn::flight_sql {

/// JDBC's name for each TableKind.
inline constexpr auto kTableTypes =
    std::to_array<std::string_view>({"TABLE", "VIEW", "SYSTEM TABLE"});

/// What is absent matches all. The last two are patterns, as after LIKE.
struct NameFilter {
  std::optional<std::string> catalog;
  std::optional<std::string> database;
  std::optional<std::string> table;
};

struct ListedTable {
  TableName name;
  std::string_view type;
};

std::vector<std::string> listCatalogs(const NameFilter& filter, StatementContext& context);
/// Their `table` is empty.
std::vector<TableName> listDatabases(const NameFilter& filter, StatementContext& context);
std::vector<ListedTable> listTables(const NameFilter& filter, StatementContext& context);

/// Throws unless the user sees the table. As in information_schema, one that is damaged or of a
/// kind that Tarn cannot read has none.
std::vector<ColumnDefinition> listColumns(const TableName& table, StatementContext& context);
/// The columns that tell its rows apart. None unless it exists, and the user sees them all.
std::vector<std::string> listKey(const TableName& table, StatementContext& context);

/// The rows of CommandGetXdbcTypeInfo, for one of JDBC's type codes or for all.
Result listTypes(std::optional<int> code);

}  // namespace tarn::flight_sql
