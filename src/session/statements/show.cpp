// SHOW and DESC. Drivers and BI tools parse these results, by the labels and by the values.
#include <utility>

#include "access/authorizer.h"
#include "base/names.h"
#include "base/overloaded.h"
#include "catalog/column_names.h"
#include "function/reference.h"
#include "planner/securable.h"
#include "session/local_time.h"
#include "session/statements/listing.h"
#include "session/statements/patterns.h"
#include "session/statements/statements.h"
#include "session/system/information_schema.h"
#include "session/system/table_facts.h"

namespace tarn {
namespace {

using ShownRows = std::vector<Result::Row>;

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

}  // namespace

Result run(const ast::ShowCatalogs& statement, StatementContext& context) {
  const Value never = Value::null(TypeKind::String);
  ShownRows rows;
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
  return selectFrom(std::move(schema), rows, statement.clauses, context);
}

Result run(const ast::ShowDatabases& statement, StatementContext& context) {
  const std::string catalog = statement.catalog.value_or(context.state().current.catalog);
  ShownRows rows;
  for (const std::string& database : seenDatabases(catalog, context)) {
    if (matches(database, statement.like)) {
      rows.push_back({text(database)});
    }
  }
  return selectFrom(textColumns({"Database"}), rows, statement.clauses, context);
}

Result run(const ast::ShowTables& statement, StatementContext& context) {
  const CurrentDatabase place = context.tables().qualifyDatabase(statement.database);
  const std::string database = requireDatabase(place.catalog, place.database, context);
  ShownRows rows;
  for (const auto& [name, kind] : seenTables(place.catalog, database, context)) {
    if (matches(name, statement.like) && (!statement.viewsOnly || kind == TableKind::View)) {
      rows.push_back({text(name), text(nameOf(kind))});
    }
  }
  Schema schema = textColumns({"Tables_in_" + database, "Table_type"});
  schema.resize(statement.full ? 2 : 1);
  return selectFrom(std::move(schema), rows, statement.clauses, context);
}

TableDefinition shownColumns(const ast::ShowColumns& statement, StatementContext& context) {
  TableDefinition table =
      TableDefinition::of(*describedTable(statement, context.planning().tables));
  if (const auto* named = std::get_if<ast::NamedTable>(&statement.table)) {
    const std::vector<size_t> seen = context.access().seenColumns(
        securable(context.tables().qualify(named->name)), columnNamesOf(table));
    table.columns = std::ranges::to<std::vector>(
        seen | std::views::transform([&](size_t column) { return table.columns[column]; }));
  }
  std::erase_if(table.columns, [&](const ColumnDefinition& column) {
    return !matchesIgnoringCase(column.name, statement.like);
  });
  return table;
}

Result run(const ast::ShowColumns& statement, StatementContext& context) {
  const TableDefinition table = shownColumns(statement, context);
  ShownRows rows;
  for (const ColumnDefinition& column : table.columns) {
    const Value defaultValue =
        shownDefault(column).transform(Value::string).value_or(Value::null(TypeKind::String));
    Result::Row& row = rows.emplace_back(Result::Row{
        text(column.name), text(column.typeText()), text(column.nullable ? "YES" : "NO"),
        text(keyRoleOf(column.name, table)), defaultValue, text(column.aggregate)});
    if (statement.full) {
      const bool collates = column.type.is(TypeKind::String);
      row.insert(row.begin() + 2, collates ? text(kCollation) : Value::null(TypeKind::String));
      row.insert(row.end(), {text("select"), text(column.comment)});
    }
  }
  return selectFrom(statement.full
                        ? textColumns({"Field", "Type", "Collation", "Null", "Key", "Default",
                                       "Extra", "Privileges", "Comment"})
                        : textColumns({"Field", "Type", "Null", "Key", "Default", "Extra"}),
                    rows, statement.clauses, context);
}

Result run(const ast::ShowFunctions& statement, StatementContext& /*context*/) {
  const auto isShown = [&](std::string_view name) {
    return matchesIgnoringCase(name, statement.like);
  };
  ShownRows rows;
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

Result run(const ast::ShowWarnings& statement, StatementContext& context) {
  ShownRows rows;
  for (const auto& [level, code, message] : context.state().diagnostics) {
    if (const bool isError = level == Diagnostic::Level::Error; isError || !statement.errorsOnly) {
      rows.push_back({text(isError ? "Error" : "Warning"), Value::bigInt(std::to_underlying(code)),
                      text(message)});
    }
  }
  return selectFrom(
      {{"Level", TypeKind::String}, {"Code", TypeKind::BigInt}, {"Message", TypeKind::String}},
      rows, statement.clauses, context);
}

}  // namespace tarn
