#include "session/system/table_facts.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/redaction.h"

namespace tarn {

std::string_view keyRoleOf(const std::string& column, const TableDefinition& table) {
  constexpr auto kRoles =
      std::to_array<std::pair<KeyKind, std::string_view>>({{KeyKind::Primary, "PRI"},
                                                           {KeyKind::Unique, "UNI"},
                                                           {KeyKind::Aggregate, "AGG"},
                                                           {KeyKind::Duplicate, "DUP"}});
  for (const auto& [kind, role] : kRoles) {
    const TableKey* key = table.findKey(kind);
    if (key != nullptr && std::ranges::contains(key->columns, column)) {
      return role;
    }
  }
  return "";
}

std::optional<std::string> shownDefault(const ColumnDefinition& column) {
  if (column.defaultSql.empty()) {
    return std::nullopt;
  }
  const ast::ExprPtr value = parseExpression(column.defaultSql);
  const auto* literal = std::get_if<ast::Literal>(&value->node);
  return literal != nullptr ? literal->text : column.defaultSql;
}

std::string querySql(const ViewSource& source) {
  return withoutSecrets(source.sqlMode.empty()
                            ? source.sql
                            : toSql(*parseQuery(source.sql, SqlMode::of(source.sqlMode))));
}

std::vector<ShownIndex> indexesOf(const TableDefinition& table) {
  std::vector<ShownIndex> indexes;
  for (const TableKey* key : {table.findKey(KeyKind::Primary), table.mergeKey()}) {
    if (key != nullptr) {
      indexes.push_back({indexes.empty() ? "PRIMARY" : "MERGE KEY", true, *key});
    }
  }
  for (const TableKey& key : table.options.keys) {
    if (key.kind == KeyKind::UniqueIndex || key.kind == KeyKind::Index) {
      // As in MySQL, one without a name takes its first column's.
      indexes.push_back({key.name.empty() ? key.columns.front() : key.name,
                         key.kind == KeyKind::UniqueIndex, key});
    }
  }
  return indexes;
}

}  // namespace tarn
