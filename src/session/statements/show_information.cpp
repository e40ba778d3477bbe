// The SHOW statements that list a table of information_schema under other labels. Each is a query.
#include <utility>

#include "access/authorizer.h"
#include "session/statements/listing.h"
#include "session/statements/statements.h"
#include "session/system/information_schema.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn {
namespace {

using Subject = ast::ShowInformation::Subject;

struct Form {
  std::string_view table;
  /// A select list.
  std::string_view items;
  /// The column that LIKE is for, and whether it minds case.
  std::string_view matched;
  bool mindsCase = false;
  /// The column with the database's name, if the statement lists one database.
  std::string_view database;
};

/// SHOW PROCESSLIST without FULL cuts statements as MySQL does.
Form formOf(Subject subject, bool full) {
  switch (subject) {
    case Subject::CharacterSets:
      return {.table = "character_sets",
              .items =
                  "CHARACTER_SET_NAME `Charset`, DESCRIPTION `Description`, "
                  "DEFAULT_COLLATE_NAME `Default collation`, MAXLEN `Maxlen`",
              .matched = "CHARACTER_SET_NAME"};
    case Subject::Collations:
      return {.table = "collations",
              .items =
                  "COLLATION_NAME `Collation`, CHARACTER_SET_NAME `Charset`, ID `Id`, "
                  "IS_DEFAULT `Default`, IS_COMPILED `Compiled`, SORTLEN `Sortlen`",
              .matched = "COLLATION_NAME"};
    case Subject::Engines:
      return {.table = "engines",
              .items =
                  "ENGINE `Engine`, SUPPORT `Support`, COMMENT `Comment`, "
                  "TRANSACTIONS `Transactions`, XA `XA`, SAVEPOINTS `Savepoints`",
              .matched = "ENGINE"};
    case Subject::Events:
      return {.table = "events",
              .items =
                  "EVENT_SCHEMA `Db`, EVENT_NAME `Name`, DEFINER `Definer`, TIME_ZONE `Time zone`, "
                  "EVENT_TYPE `Type`, EXECUTE_AT `Execute at`, INTERVAL_VALUE `Interval value`, "
                  "INTERVAL_FIELD `Interval field`, STARTS `Starts`, ENDS `Ends`, STATUS `Status`",
              .matched = "EVENT_NAME",
              .database = "EVENT_SCHEMA"};
    case Subject::Indexes:
      return {
          .table = "statistics",
          .items =
              "TABLE_NAME `Table`, NON_UNIQUE `Non_unique`, INDEX_NAME `Key_name`, "
              "SEQ_IN_INDEX `Seq_in_index`, COLUMN_NAME `Column_name`, `COLLATION` `Collation`, "
              "CARDINALITY `Cardinality`, SUB_PART `Sub_part`, PACKED `Packed`, NULLABLE `Null`, "
              "INDEX_TYPE `Index_type`, COMMENT `Comment`, INDEX_COMMENT `Index_comment`",
          .matched = "INDEX_NAME",
          .database = "TABLE_SCHEMA"};
    case Subject::Plugins:
      return {.table = "plugins",
              .items =
                  "PLUGIN_NAME `Name`, PLUGIN_STATUS `Status`, PLUGIN_TYPE `Type`, "
                  "PLUGIN_LIBRARY `Library`, PLUGIN_LICENSE `License`",
              .matched = "PLUGIN_NAME"};
    case Subject::Processes:
      return {
          .table = "processlist",
          .items =
              full ? "ID `Id`, USER `User`, HOST `Host`, DB `db`, COMMAND `Command`, TIME `Time`, "
                     "STATE `State`, INFO `Info`, CATALOG `Catalog`"
                   : "ID `Id`, USER `User`, HOST `Host`, DB `db`, COMMAND `Command`, TIME `Time`, "
                     "STATE `State`, left(INFO, 100) `Info`, CATALOG `Catalog`",
          .matched = "USER",
          .mindsCase = true};
    case Subject::Routines:
      return {
          .table = "routines",
          .items =
              "ROUTINE_SCHEMA `Db`, ROUTINE_NAME `Name`, ROUTINE_TYPE `Type`, DEFINER `Definer`, "
              "LAST_ALTERED `Modified`, CREATED `Created`, SECURITY_TYPE `Security_type`, "
              "ROUTINE_COMMENT `Comment`",
          .matched = "ROUTINE_NAME"};
    case Subject::Status:
      return {.table = "global_status",
              .items = "VARIABLE_NAME `Variable_name`, VARIABLE_VALUE `Value`",
              .matched = "VARIABLE_NAME"};
    case Subject::TableStatus:
      return {
          .table = "tables",
          .items =
              "TABLE_NAME `Name`, ENGINE `Engine`, VERSION `Version`, ROW_FORMAT `Row_format`, "
              "TABLE_ROWS `Rows`, AVG_ROW_LENGTH `Avg_row_length`, DATA_LENGTH `Data_length`, "
              "MAX_DATA_LENGTH `Max_data_length`, INDEX_LENGTH `Index_length`, "
              "DATA_FREE `Data_free`, `AUTO_INCREMENT` `Auto_increment`, "
              "CREATE_TIME `Create_time`, UPDATE_TIME `Update_time`, CHECK_TIME `Check_time`, "
              "TABLE_COLLATION `Collation`, CHECKSUM `Checksum`, CREATE_OPTIONS `Create_options`, "
              "if(TABLE_TYPE = 'VIEW', 'VIEW', TABLE_COMMENT) `Comment`",
          .matched = "TABLE_NAME",
          .mindsCase = true,
          .database = "TABLE_SCHEMA"};
    case Subject::Triggers:
      return {.table = "triggers",
              .items =
                  "TRIGGER_NAME `Trigger`, EVENT_MANIPULATION `Event`, EVENT_OBJECT_TABLE `Table`, "
                  "ACTION_STATEMENT `Statement`, ACTION_TIMING `Timing`, CREATED `Created`, "
                  "SQL_MODE `sql_mode`, DEFINER `Definer`",
              .matched = "EVENT_OBJECT_TABLE",
              .mindsCase = true,
              .database = "TRIGGER_SCHEMA"};
  }
  std::unreachable();
}

/// A query of one table of information_schema, with users' text as its parameters.
class InformationQuery {
 public:
  void keep(std::string_view condition, const std::string& text) {
    conditions_ += fmt::format(" AND {}", condition);
    parameters_.push_back(std::make_shared<const ast::Expr>(
        ast::Literal{ast::LiteralKind::String, text}, SourcePosition()));
  }

  void keepLike(const Form& form, const ast::ShowPattern& pattern) {
    if (pattern) {
      keep(form.mindsCase ? fmt::format("{} LIKE ?", form.matched)
                          : fmt::format("lower({}) LIKE lower(?)", form.matched),
           *pattern);
    }
  }

  Result run(const Form& form, std::string_view catalog, const ast::ListingClauses& clauses,
             StatementContext& context) const {
    const ast::Name table{std::string(catalog), std::string(kInformationSchema),
                          std::string(form.table)};
    const ParsedStatement parsed = parseWithParameters(
        fmt::format("SELECT {} FROM {} WHERE TRUE{}", form.items, toSql(table), conditions_), {},
        parameters_);
    return selectFrom(std::get<ast::QueryStatement>(parsed.statement).query, clauses, context);
  }

 private:
  std::string conditions_;
  std::vector<ast::ExprPtr> parameters_;
};

}  // namespace

Result run(const ast::ShowInformation& statement, StatementContext& context) {
  const Form form = formOf(statement.subject, statement.full);
  InformationQuery listing;
  listing.keepLike(form, statement.like);
  if (form.database.empty()) {
    return listing.run(form, kInternalCatalog, statement.clauses, context);
  }
  CurrentDatabase place;
  if (statement.subject == Subject::Indexes) {
    const TableName table = context.tables().qualify(statement.name);
    context.planning().tables.table(table);
    listing.keep("TABLE_NAME = ?", table.table);
    place = {table.catalog, table.database};
  } else {
    place = context.tables().qualifyDatabase(statement.name);
  }
  listing.keep(fmt::format("{} = ?", form.database),
               requireDatabase(place.catalog, place.database, context));
  return listing.run(form, place.catalog, statement.clauses, context);
}

Result run(const ast::ShowVariables& statement, StatementContext& context) {
  const Form form{.table = statement.global ? "global_variables" : "session_variables",
                  .items = "VARIABLE_NAME `Variable_name`, VARIABLE_VALUE `Value`",
                  .matched = "VARIABLE_NAME"};
  InformationQuery listing;
  listing.keepLike(form, statement.like);
  return listing.run(form, kInternalCatalog, statement.clauses, context);
}

}  // namespace tarn
