// The tables of information_schema that are the same in every catalog: those about the server, and
// those of what Tarn has none of, which tools read all the same.
#include <ranges>

#include "session/activity.h"
#include "session/local_time.h"
#include "session/result.h"
#include "session/statement_context.h"
#include "session/system/system_table.h"
#include "vector/calendar.h"

namespace tarn::information {
namespace {

/// `names` has spaces between them. A name that ends in # is a number's, and in @ a time's.
Schema columnsNamed(std::string_view names) {
  Schema schema;
  for (const auto part : std::views::split(names, ' ')) {
    const std::string_view name(part);
    const TypeKind type = name.ends_with('#')   ? TypeKind::BigInt
                          : name.ends_with('@') ? TypeKind::DateTime
                                                : TypeKind::String;
    schema.push_back({std::string(name.substr(0, name.find_first_of("#@"))), type});
  }
  return schema;
}

/// For those whose rows cost nothing.
SystemTable listed(std::string_view name, std::string_view columns,
                   std::function<RowList(StatementContext&)> rows) {
  return {name, columnsNamed(columns),
          [rows = std::move(rows)](const Selection& selection, std::span<const ColumnId> /*used*/) {
            return rows(selection.context());
          }};
}

SystemTable fixed(std::string_view name, std::string_view columns, RowList rows = {}) {
  return listed(name, columns,
                [rows = std::move(rows)](StatementContext& /*context*/) { return rows; });
}

Value text(std::string_view value) {
  return Value::string(std::string(value));
}

Value textOrNull(std::string_view value) {
  return value.empty() ? Value::null(TypeKind::String) : text(value);
}

RowList processes(StatementContext& context) {
  const int64_t now = presentInstant();
  RowList rows;
  for (const ConnectionActivity& connection : connectionsSeenBy(context)) {
    const bool isBusy = connection.statement.has_value();
    rows.push_back(
        {Value::bigInt(connection.id),
         text(connection.account != 0 ? connection.user : "unauthenticated user"),
         text(connection.host), textOrNull(connection.database), text(isBusy ? "Query" : "Sleep"),
         Value::bigInt((now - connection.since) / kMicrosPerSecond),
         text(isBusy ? "executing" : ""), textOrNull(asText(connection.statement.value_or(""))),
         text(connection.catalog)});
  }
  return rows;
}

RowList rowsOf(const Variables& variables) {
  RowList rows;
  for (const auto& [name, variable] : allVariables()) {
    const Value value = variable.get(variables);
    const bool isTruth = value.type().is(TypeKind::Boolean);
    rows.push_back(
        {text(name), text(isTruth ? fmt::to_string(value.asInteger() != 0) : value.toString())});
  }
  return rows;
}

RowList sessionVariables(StatementContext& context) {
  return rowsOf(context.state().variables);
}

RowList globalVariables(StatementContext& context) {
  return rowsOf(context.engine().defaults());
}

RowList status(StatementContext& context) {
  Engine& engine = context.engine();
  return {{text("Memory_used"), text(std::to_string(engine.memory().reserved()))},
          {text("Threads_connected"), text(std::to_string(engine.sessions().size()))},
          {text("Uptime"), text(std::to_string(engine.uptime().count()))}};
}

std::vector<SystemTable> ofTheServer() {
  constexpr std::string_view kPairs = "VARIABLE_NAME VARIABLE_VALUE";
  /// MySQL's number for kCollation.
  constexpr int64_t kCollationId = 309;
  constexpr int64_t kLongestCharacter = 4;
  const Value characterSet = text("utf8mb4");
  return {
      listed("processlist", "ID# USER HOST DB COMMAND TIME# STATE INFO CATALOG", processes),
      listed("session_variables", kPairs, sessionVariables),
      listed("global_variables", kPairs, globalVariables),
      listed("session_status", kPairs, status),
      listed("global_status", kPairs, status),
      fixed("engines", "ENGINE SUPPORT COMMENT TRANSACTIONS XA SAVEPOINTS",
            {{text("OLAP"), text("DEFAULT"), text("Tarn's own tables, in Parquet files"),
              text("YES"), text("NO"), text("NO")}}),
      fixed("character_sets", "CHARACTER_SET_NAME DEFAULT_COLLATE_NAME DESCRIPTION MAXLEN#",
            {{characterSet, text(kCollation), text("UTF-8 Unicode"),
              Value::bigInt(kLongestCharacter)}}),
      fixed("collations",
            "COLLATION_NAME CHARACTER_SET_NAME ID# IS_DEFAULT IS_COMPILED SORTLEN# PAD_ATTRIBUTE",
            {{text(kCollation), characterSet, Value::bigInt(kCollationId), text("Yes"), text("Yes"),
              Value::bigInt(1), text("NO PAD")}}),
      fixed("collation_character_set_applicability", "COLLATION_NAME CHARACTER_SET_NAME",
            {{text(kCollation), characterSet}}),
  };
}

std::vector<SystemTable> ofWhatTarnLacks() {
  return {
      fixed("check_constraints",
            "CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME CHECK_CLAUSE"),
      fixed("referential_constraints",
            "CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME UNIQUE_CONSTRAINT_CATALOG "
            "UNIQUE_CONSTRAINT_SCHEMA UNIQUE_CONSTRAINT_NAME MATCH_OPTION UPDATE_RULE DELETE_RULE "
            "TABLE_NAME REFERENCED_TABLE_NAME"),
      fixed("routines",
            "SPECIFIC_NAME ROUTINE_CATALOG ROUTINE_SCHEMA ROUTINE_NAME ROUTINE_TYPE DATA_TYPE "
            "CHARACTER_MAXIMUM_LENGTH# CHARACTER_OCTET_LENGTH# NUMERIC_PRECISION# NUMERIC_SCALE# "
            "DATETIME_PRECISION# CHARACTER_SET_NAME COLLATION_NAME DTD_IDENTIFIER ROUTINE_BODY "
            "ROUTINE_DEFINITION EXTERNAL_NAME EXTERNAL_LANGUAGE PARAMETER_STYLE IS_DETERMINISTIC "
            "SQL_DATA_ACCESS SQL_PATH SECURITY_TYPE CREATED@ LAST_ALTERED@ SQL_MODE "
            "ROUTINE_COMMENT DEFINER CHARACTER_SET_CLIENT COLLATION_CONNECTION DATABASE_COLLATION"),
      fixed("parameters",
            "SPECIFIC_CATALOG SPECIFIC_SCHEMA SPECIFIC_NAME ORDINAL_POSITION# PARAMETER_MODE "
            "PARAMETER_NAME DATA_TYPE CHARACTER_MAXIMUM_LENGTH# CHARACTER_OCTET_LENGTH# "
            "NUMERIC_PRECISION# NUMERIC_SCALE# DATETIME_PRECISION# CHARACTER_SET_NAME "
            "COLLATION_NAME DTD_IDENTIFIER ROUTINE_TYPE"),
      fixed("triggers",
            "TRIGGER_CATALOG TRIGGER_SCHEMA TRIGGER_NAME EVENT_MANIPULATION EVENT_OBJECT_CATALOG "
            "EVENT_OBJECT_SCHEMA EVENT_OBJECT_TABLE ACTION_ORDER# ACTION_CONDITION "
            "ACTION_STATEMENT ACTION_ORIENTATION ACTION_TIMING ACTION_REFERENCE_OLD_TABLE "
            "ACTION_REFERENCE_NEW_TABLE ACTION_REFERENCE_OLD_ROW ACTION_REFERENCE_NEW_ROW CREATED@ "
            "SQL_MODE DEFINER CHARACTER_SET_CLIENT COLLATION_CONNECTION DATABASE_COLLATION"),
      fixed("events",
            "EVENT_CATALOG EVENT_SCHEMA EVENT_NAME DEFINER TIME_ZONE EVENT_BODY EVENT_DEFINITION "
            "EVENT_TYPE EXECUTE_AT@ INTERVAL_VALUE INTERVAL_FIELD SQL_MODE STARTS@ ENDS@ STATUS "
            "ON_COMPLETION CREATED@ LAST_ALTERED@ LAST_EXECUTED@ EVENT_COMMENT ORIGINATOR# "
            "CHARACTER_SET_CLIENT COLLATION_CONNECTION DATABASE_COLLATION"),
      fixed("plugins",
            "PLUGIN_NAME PLUGIN_VERSION PLUGIN_STATUS PLUGIN_TYPE PLUGIN_TYPE_VERSION "
            "PLUGIN_LIBRARY PLUGIN_LIBRARY_VERSION PLUGIN_AUTHOR PLUGIN_DESCRIPTION PLUGIN_LICENSE "
            "LOAD_OPTION"),
  };
}

}  // namespace

std::vector<SystemTable> serverTables() {
  std::vector<SystemTable> tables = ofTheServer();
  tables.append_range(ofWhatTarnLacks());
  return tables;
}

}  // namespace tarn::information
