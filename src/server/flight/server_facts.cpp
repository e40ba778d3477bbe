#include "server/flight/server_facts.h"

#include <cstdint>
#include <initializer_list>
#include <string>

#include <arrow/util/config.h>

#include "session/variables.h"
#include "session/version.h"

namespace tarn::flight_sql {
namespace {

// The members of FlightSql.proto's sets, which Arrow's headers do not name.
constexpr int kGroupByUnrelated = 0;
constexpr int kGroupByBeyondSelect = 1;
constexpr int kMinimumGrammar = 0;
constexpr int kLimitedOuterJoins = 1;
constexpr int kFullOuterJoins = 2;
constexpr int kInIndexDefinitions = 1;
constexpr int kInPrivilegeDefinitions = 2;
constexpr int kInComparisons = 0;
constexpr int kInExists = 1;
constexpr int kInIn = 2;
constexpr int kInQuantified = 3;
constexpr int kUnion = 0;
constexpr int kUnionAll = 1;

int32_t setOf(std::initializer_list<int> members) {
  int32_t bits = 0;
  for (const int member : members) {
    bits |= 1 << member;
  }
  return bits;
}

}  // namespace

arrow::flight::sql::SqlInfoResultMap serverFacts() {
  using Options = arrow::flight::sql::SqlInfoOptions;
  using enum Options::SqlInfo;
  using namespace std::string_literals;
  arrow::flight::sql::SqlInfoResultMap facts = {
      {FLIGHT_SQL_SERVER_NAME, "Tarn"s},
      {FLIGHT_SQL_SERVER_VERSION, std::string(releaseName())},
      {FLIGHT_SQL_SERVER_ARROW_VERSION, std::string(ARROW_VERSION_STRING)},
      {FLIGHT_SQL_SERVER_READ_ONLY, false},
      {FLIGHT_SQL_SERVER_SQL, true},
      {FLIGHT_SQL_SERVER_SUBSTRAIT, false},
      // This is about Flight's own calls for them. BEGIN and COMMIT are statements.
      {FLIGHT_SQL_SERVER_TRANSACTION, int32_t{Options::SQL_SUPPORTED_TRANSACTION_NONE}},
      {FLIGHT_SQL_SERVER_CANCEL, true},
      {FLIGHT_SQL_SERVER_BULK_INGESTION, false},
      {SQL_DDL_CATALOG, true},
      {SQL_DDL_SCHEMA, true},
      {SQL_DDL_TABLE, true},
      {SQL_IDENTIFIER_QUOTE_CHAR, "`"s},
      {SQL_ALL_TABLES_ARE_SELECTABLE, false},
      {SQL_NULL_ORDERING, int32_t{Options::SQL_NULLS_SORTED_LOW}},
      {SQL_SEARCH_STRING_ESCAPE, "\\"s},
      {SQL_SUPPORTS_COLUMN_ALIASING, true},
      {SQL_NULL_PLUS_NULL_IS_NULL, true},
      {SQL_SUPPORTS_TABLE_CORRELATION_NAMES, true},
      {SQL_SUPPORTS_EXPRESSIONS_IN_ORDER_BY, true},
      {SQL_SUPPORTS_ORDER_BY_UNRELATED, true},
      {SQL_SUPPORTS_NON_NULLABLE_COLUMNS, true},
      {SQL_SUPPORTS_DIFFERENT_TABLE_CORRELATION_NAMES, false},
      {SQL_SUPPORTS_LIKE_ESCAPE_CLAUSE, true},
      {SQL_SUPPORTS_INTEGRITY_ENHANCEMENT_FACILITY, false},
      {SQL_SUPPORTED_GROUP_BY, setOf({kGroupByUnrelated, kGroupByBeyondSelect})},
      {SQL_SUPPORTED_GRAMMAR, setOf({kMinimumGrammar})},
      {SQL_ANSI92_SUPPORTED_LEVEL, setOf({})},
      {SQL_OUTER_JOINS_SUPPORT_LEVEL, setOf({kLimitedOuterJoins, kFullOuterJoins})},
      {SQL_SCHEMAS_SUPPORTED_ACTIONS, setOf({kInIndexDefinitions, kInPrivilegeDefinitions})},
      {SQL_CATALOGS_SUPPORTED_ACTIONS, setOf({kInIndexDefinitions, kInPrivilegeDefinitions})},
      {SQL_SUPPORTED_POSITIONED_COMMANDS, setOf({})},
      {SQL_SUPPORTED_SUBQUERIES, setOf({kInComparisons, kInExists, kInIn, kInQuantified})},
      {SQL_SUPPORTED_UNIONS, setOf({kUnion, kUnionAll})},
      {SQL_SCHEMA_TERM, "database"s},
      {SQL_CATALOG_TERM, "catalog"s},
      {SQL_CATALOG_AT_START, true},
      {SQL_SELECT_FOR_UPDATE_SUPPORTED, false},
      {SQL_STORED_PROCEDURES_SUPPORTED, false},
      {SQL_CORRELATED_SUBQUERIES_SUPPORTED, true},
      {SQL_MAX_STATEMENT_LENGTH, int64_t{kMaxAllowedPacket}},
      {SQL_TRANSACTIONS_SUPPORTED, false},
      {SQL_DEFAULT_TRANSACTION_ISOLATION, int32_t{0}},
      {SQL_SUPPORTED_TRANSACTIONS_ISOLATION_LEVELS, setOf({})},
      {SQL_DATA_DEFINITION_CAUSES_TRANSACTION_COMMIT, false},
      {SQL_DATA_DEFINITIONS_IN_TRANSACTIONS_IGNORED, false},
      {SQL_MAX_ROW_SIZE_INCLUDES_BLOBS, false},
      {SQL_LOCATORS_UPDATE_COPY, false},
      {SQL_STORED_FUNCTIONS_USING_CALL_SYNTAX_SUPPORTED, false},
      {SQL_BATCH_UPDATES_SUPPORTED, true},
      {SQL_SAVEPOINTS_SUPPORTED, false},
      {SQL_NAMED_PARAMETERS_SUPPORTED, false},
  };
  // To JDBC, zero is a limit that is absent or not known.
  for (int32_t limit = SQL_MAX_BINARY_LITERAL_LENGTH; limit <= SQL_MAX_USERNAME_LENGTH; ++limit) {
    facts.try_emplace(limit, int64_t{0});
  }
  return facts;
}

}  // namespace tarn::flight_sql
