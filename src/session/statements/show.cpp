// SHOW and DESC. Drivers and BI tools parse these results, by the labels and by the values.
#include <utility>

#include "access/authorizer.h"
#include "base/names.h"
#include "base/overloaded.h"
#include "function/reference.h"
#include "session/access/statement_privileges.h"
#include "session/local_time.h"
#include "session/statements/patterns.h"
#include "session/statements/statements.h"
#include "sql/parser.h"

namespace tarn {
namespace {

using Listing = std::vector<Result::Row>;

Value text(std::string_view value) {
  return Value::string(std::string(value));
}

TablePtr describedTable(const ast::ShowColumns& statement, TableResolver& tables) {
  return std::visit(Overloaded{[&](const ast::NamedTable& table) {
                                 return tables.table(tables.qualify(table.name));
                               },
                               [&](const ast::PathTable& table) { return tables.path(table.path); },
                               [&](const ast::FunctionTable& table) {
                                 return tables.function(table.name, table.arguments);
                               }},
                    statement.table);
}

/// As MySQL and Doris's information_schema name the part that a column plays.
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

/// A literal without its quotes.
Value shownDefault(const ColumnDefinition& column) {
  if (column.defaultSql.empty()) {
    return Value::null(TypeKind::String);
  }
  const ast::ExprPtr value = parseExpression(column.defaultSql);
  const auto* literal = std::get_if<ast::Literal>(&value->node);
  return text(literal != nullptr ? literal->text : column.defaultSql);
}

}  // namespace

Result run(const ast::ShowCatalogs& statement, StatementContext& context) {
  const Value never = Value::null(TypeKind::String);
  Listing rows;
  for (const auto& [name, entry] : context.catalogs().entries) {
    if (!matches(name, statement.like) || !context.access().sees({.catalog = name})) {
      continue;
    }
    const CatalogRecord& record = entry.record;
    const Value created =
        name == kInternalCatalog
            ? never
            : text(localDateTime(record.createdAt, context.settings().timeZone).toString());
    // Superset takes any text at all in IsCurrent for a yes.
    const Value isCurrent = text(name == context.state().current.catalog ? "Yes" : "");
    rows.push_back({Value::bigInt(record.id), text(name), text(entry.type()), isCurrent, created,
                    created, text(record.comment)});
  }
  Schema schema = {{"CatalogId", TypeKind::BigInt}};
  schema.append_range(
      textColumns({"CatalogName", "Type", "IsCurrent", "CreateTime", "LastUpdateTime", "Comment"}));
  return Result::ofRows(std::move(schema), rows);
}

Result run(const ast::ShowDatabases& statement, StatementContext& context) {
  const std::string catalog = statement.catalog.value_or(context.state().current.catalog);
  Listing rows;
  for (const std::string& database : context.catalogs().catalog(catalog).databases()) {
    if (matches(database, statement.like) &&
        context.access().sees({.catalog = catalog, .database = database})) {
      rows.push_back({text(database)});
    }
  }
  return Result::ofRows(textColumns({"Database"}), rows);
}

Result run(const ast::ShowTables& statement, StatementContext& context) {
  const auto [catalog, database] = context.tables().qualifyDatabase(statement.database);
  Listing rows;
  const Catalog& source = context.catalogs().catalogWithDatabase(catalog, database);
  const std::vector<std::string> views = source.views(database);
  for (const std::string& table : source.tables(database)) {
    if (matches(table, statement.like) && context.access().sees({catalog, database, table})) {
      rows.push_back(
          {text(table), text(std::ranges::binary_search(views, table) ? "VIEW" : "BASE TABLE")});
    }
  }
  Schema schema = textColumns({"Tables_in_" + database, "Table_type"});
  schema.resize(statement.full ? 2 : 1);
  return Result::ofRows(std::move(schema), rows);
}

TableDefinition shownColumns(const ast::ShowColumns& statement, StatementContext& context) {
  TableDefinition table =
      TableDefinition::of(*describedTable(statement, context.planning().tables));
  if (const auto* named = std::get_if<ast::NamedTable>(&statement.table)) {
    keepSeenColumns(context.tables().qualify(named->name), table.columns, context);
  }
  std::erase_if(table.columns, [&](const ColumnDefinition& column) {
    return !matchesIgnoringCase(column.name, statement.like);
  });
  return table;
}

Result run(const ast::ShowColumns& statement, StatementContext& context) {
  const TableDefinition table = shownColumns(statement, context);
  Listing rows;
  for (const ColumnDefinition& column : table.columns) {
    Result::Row& row = rows.emplace_back(Result::Row{
        text(column.name), text(column.typeText()), text(column.nullable ? "YES" : "NO"),
        text(keyRoleOf(column.name, table)), shownDefault(column), text(column.aggregate)});
    if (statement.full) {
      const bool collates = column.type.is(TypeKind::String);
      row.insert(row.begin() + 2, collates ? text(kCollation) : Value::null(TypeKind::String));
      row.insert(row.end(), {text("select"), text(column.comment)});
    }
  }
  return Result::ofRows(statement.full
                            ? textColumns({"Field", "Type", "Collation", "Null", "Key", "Default",
                                           "Extra", "Privileges", "Comment"})
                            : textColumns({"Field", "Type", "Null", "Key", "Default", "Extra"}),
                        rows);
}

Result run(const ast::ShowVariables& statement, StatementContext& context) {
  const Variables& variables =
      statement.global ? context.engine().defaults() : context.state().variables;
  Listing rows;
  for (const auto& [name, variable] : allVariables()) {
    if (!matchesIgnoringCase(name, statement.like)) {
      continue;
    }
    const Value value = variable.get(variables);
    rows.push_back({text(name),
                    text(value.type().is(TypeKind::Boolean) ? fmt::to_string(value.asInteger() != 0)
                                                            : value.toString())});
  }
  return Result::ofRows(textColumns({"Variable_name", "Value"}), rows);
}

Result run(const ast::ShowFunctions& statement, StatementContext& /*context*/) {
  const auto isShown = [&](std::string_view name) {
    return matchesIgnoringCase(name, statement.like);
  };
  Listing rows;
  for (const FunctionDescription& function : describeFunctions()) {
    const std::vector<std::string_view> names = function.allNames();
    if (!statement.full) {
      for (const std::string_view name : names | std::views::filter(isShown)) {
        rows.push_back({text(name)});
      }
    } else if (std::ranges::any_of(names, isShown)) {
      rows.push_back({text(function.family), text(function.names), text(function.signature),
                      text(function.summary), text(function.example), text(function.result)});
    }
  }
  if (statement.full) {
    return Result::ofRows(
        textColumns({"Family", "Names", "Signature", "Description", "Example", "Result"}), rows);
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return Result::ofRows(textColumns({"Function Name"}), rows);
}

Result run(const ast::ShowWarnings& /*statement*/, StatementContext& context) {
  Listing rows;
  for (const auto& [level, code, message] : context.state().diagnostics) {
    rows.push_back({text(level == Diagnostic::Level::Error ? "Error" : "Warning"),
                    Value::bigInt(std::to_underlying(code)), text(message)});
  }
  return Result::ofRows(
      {{"Level", TypeKind::String}, {"Code", TypeKind::BigInt}, {"Message", TypeKind::String}},
      rows);
}

}  // namespace tarn
