// SHOW and DESC. Drivers and BI tools parse these results, by the labels and by the values.
#include <utility>

#include "base/names.h"
#include "base/overloaded.h"
#include "expr/constant_folding.h"
#include "session/local_time.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

using Listing = std::vector<Result::Row>;

Value text(std::string_view value) {
  return Value::string(std::string(value));
}

Schema textColumns(const std::vector<std::string>& labels) {
  Schema schema;
  for (const std::string& label : labels) {
    schema.push_back({label, TypeKind::String});
  }
  return schema;
}

bool matches(std::string_view name, const ast::ShowPattern& pattern) {
  return !pattern || evaluateConstant(makeCall(op::kLike, {makeLiteral(text(name)),
                                                           makeLiteral(text(*pattern))}))
                             .asInteger() != 0;
}

bool matchesIgnoringCase(std::string_view name, const ast::ShowPattern& pattern) {
  return matches(toLowerAscii(name), pattern.transform(toLowerAscii));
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
  Listing rows;
  for (const auto& [name, entry] : context.catalogs().entries) {
    if (!matches(name, statement.like)) {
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
    if (matches(database, statement.like)) {
      rows.push_back({text(database)});
    }
  }
  return Result::ofRows(textColumns({"Database"}), rows);
}

Result run(const ast::ShowTables& statement, StatementContext& context) {
  const auto [catalog, database] = context.tables().qualifyDatabase(statement.database);
  Listing rows;
  for (const std::string& table :
       context.catalogs().catalogWithDatabase(catalog, database).tables(database)) {
    if (matches(table, statement.like)) {
      rows.push_back({text(table), text("BASE TABLE")});
    }
  }
  Schema schema = textColumns({"Tables_in_" + database, "Table_type"});
  schema.resize(statement.full ? 2 : 1);
  return Result::ofRows(std::move(schema), rows);
}

Schema shownColumns(const ast::ShowColumns& statement, StatementContext& context) {
  Schema schema = describedTable(statement, context.tables())->reference().schema;
  std::erase_if(
      schema, [&](const Field& field) { return !matchesIgnoringCase(field.name, statement.like); });
  return schema;
}

Result run(const ast::ShowColumns& statement, StatementContext& context) {
  const Value null = Value::null(TypeKind::String);
  const Value empty = text("");
  Listing rows;
  for (const auto& [name, type] : shownColumns(statement, context)) {
    if (statement.full) {
      const Value collation = type.is(TypeKind::String) ? text(kCollation) : null;
      rows.push_back({text(name), text(type.toString()), collation, text("YES"), empty, null, empty,
                      text("select"), empty});
    } else {
      rows.push_back({text(name), text(type.toString()), text("YES"), empty, null, empty});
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
