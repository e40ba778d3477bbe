#include "server/flight/listings.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/names.h"
#include "session/access/access_control.h"
#include "session/access/statement_privileges.h"
#include "session/statements/patterns.h"
#include "session/statements/statements.h"
#include "session/system/information_schema.h"

namespace tarn::flight_sql {
namespace {

TableDefinition seenDefinition(const TableName& table, StatementContext& context) {
  const ast::ShowColumns statement{
      .table = ast::NamedTable{.name = {table.catalog, table.database, table.table}}};
  authorize(statement, context);
  return shownColumns(statement, context);
}

/// As java.sql.Types numbers them, with ODBC's codes for the dates and times.
struct TypeFacts {
  std::string_view name;
  int code = 0;
  /// In digits or bytes. Here and below, zero or nothing stands for NULL.
  int size = 0;
  int radix = 0;
  std::string_view quote;
  /// With commas between.
  std::string_view parameters;
  int mostScale = 0;
  int dateTimeSubcode = 0;
  bool isText = false;
};

constexpr int kLongestText = INT32_MAX;

/// In the order that the protocol demands: by code, and then by name.
constexpr auto kTypes = std::to_array<TypeFacts>({
    {.name = "BOOLEAN", .code = -7, .size = 1},
    {.name = "TINYINT", .code = -6, .size = 3, .radix = 10},
    {.name = "BIGINT", .code = -5, .size = 19, .radix = 10},
    {.name = "VARBINARY", .code = -3, .size = kLongestText, .quote = "'"},
    {.name = "STRING", .code = -1, .size = kLongestText, .quote = "'", .isText = true},
    {.name = "CHAR", .code = 1, .size = 255, .quote = "'", .parameters = "length", .isText = true},
    {.name = "LARGEINT", .code = 2, .size = 39, .radix = 10},
    {.name = "DECIMAL",
     .code = 3,
     .size = Type::kMaxPrecision,
     .radix = 10,
     .parameters = "precision,scale",
     .mostScale = Type::kMaxPrecision},
    {.name = "INT", .code = 4, .size = 10, .radix = 10},
    {.name = "SMALLINT", .code = 5, .size = 5, .radix = 10},
    {.name = "FLOAT", .code = 7, .size = 24, .radix = 2},
    {.name = "DOUBLE", .code = 8, .size = 53, .radix = 2},
    {.name = "VARCHAR",
     .code = 12,
     .size = 65533,
     .quote = "'",
     .parameters = "length",
     .isText = true},
    {.name = "DATE", .code = 91, .size = 10, .quote = "'", .dateTimeSubcode = 1},
    {.name = "DATETIME",
     .code = 93,
     .size = 26,
     .quote = "'",
     .parameters = "scale",
     .mostScale = Type::kMaxDateTimeScale,
     .dateTimeSubcode = 3},
});

Value number(int value) {
  return Value::integer(TypeKind::Int, value);
}

Value numberOrNull(int value) {
  return value == 0 ? Value::null(TypeKind::Int) : number(value);
}

Value textOrNull(std::string_view text) {
  return text.empty() ? Value::null(TypeKind::String) : Value::string(std::string(text));
}

Result::Row rowOf(const TypeFacts& type) {
  constexpr int kNullable = 1;
  constexpr int kSearchable = 3;
  constexpr int kAnyDateTime = 9;
  const Type texts = Type::array(TypeKind::String);
  const auto parameters =
      std::ranges::to<std::vector>(splitList(type.parameters) | std::views::transform(textOrNull));
  return {textOrNull(type.name),
          number(type.code),
          number(type.size),
          textOrNull(type.name == "VARBINARY" ? "X'" : type.quote),
          textOrNull(type.quote),
          parameters.empty() ? Value::null(texts) : Value::nested(texts, parameters),
          number(kNullable),
          /*case_sensitive=*/Value::boolean(type.isText),
          number(kSearchable),
          /*unsigned_attribute=*/type.radix == 0 ? Value::null(TypeKind::Boolean)
                                                 : Value::boolean(false),
          /*fixed_prec_scale=*/Value::boolean(false),
          /*auto_increment=*/Value::boolean(false),
          /*local_type_name=*/textOrNull(""),
          /*minimum_scale=*/number(0),
          number(type.mostScale),
          /*sql_data_type=*/number(type.dateTimeSubcode == 0 ? type.code : kAnyDateTime),
          numberOrNull(type.dateTimeSubcode),
          numberOrNull(type.radix),
          /*interval_precision=*/numberOrNull(0)};
}

}  // namespace

std::vector<std::string> listCatalogs(const NameFilter& filter, StatementContext& context) {
  std::vector<std::string> names;
  for (const std::string& name : std::views::keys(context.catalogs().entries)) {
    if (filter.catalog.value_or(name) == name && context.access().sees({.catalog = name})) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<TableName> listDatabases(const NameFilter& filter, StatementContext& context) {
  std::vector<TableName> names;
  for (const std::string& catalog : listCatalogs(filter, context)) {
    for (const std::string& database : seenDatabases(catalog, context)) {
      if (matches(database, filter.database)) {
        names.push_back({catalog, database, ""});
      }
    }
  }
  return names;
}

std::vector<ListedTable> listTables(const NameFilter& filter, StatementContext& context) {
  std::vector<ListedTable> tables;
  for (TableName name : listDatabases(filter, context)) {
    context.cancellation()->throwIfCancelled();
    for (const auto& [table, kind] : seenTables(name.catalog, name.database, context)) {
      name.table = table;
      if (matches(table, filter.table)) {
        tables.push_back({name, kTableTypes.at(std::to_underlying(kind))});
      }
    }
  }
  return tables;
}

std::vector<ColumnDefinition> listColumns(const TableName& table, StatementContext& context) {
  context.cancellation()->throwIfCancelled();
  try {
    return seenDefinition(table, context).columns;
  } catch (const Error& error) {
    if (!error.isUnreadable()) {
      throw;
    }
    return {};
  }
}

std::vector<std::string> listKey(const TableName& table, StatementContext& context) {
  if (!context.access().sees(securable(table)) || !context.tables().find(table)) {
    return {};
  }
  const TableDefinition definition = seenDefinition(table, context);
  const auto isSeen = [&](const std::string& column) {
    return std::ranges::contains(definition.columns, column, &ColumnDefinition::name);
  };
  const TableKey* primary = definition.findKey(KeyKind::Primary);
  const TableKey* key = primary != nullptr ? primary : definition.mergeKey();
  return key != nullptr && std::ranges::all_of(key->columns, isSeen) ? key->columns
                                                                     : std::vector<std::string>();
}

Result listTypes(std::optional<int> code) {
  Schema schema;
  for (const Value& value : rowOf(kTypes.front())) {
    schema.push_back({"", value.type()});
  }
  std::vector<Result::Row> rows;
  for (const TypeFacts& type : kTypes) {
    if (code.value_or(type.code) == type.code) {
      rows.push_back(rowOf(type));
    }
  }
  return Result::ofRows(std::move(schema), rows);
}

}  // namespace tarn::flight_sql
