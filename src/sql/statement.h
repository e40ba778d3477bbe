// The syntax tree of a statement. Like a query's, it is plain and immutable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/properties.h"
#include "sql/access_statements.h"
#include "sql/ast.h"
#include "sql/cluster_statements.h"
#include "sql/job_statements.h"
#include "sql/load_statements.h"
#include "sql/statistics_statements.h"
#include "sql/table_statements.h"
#include "sql/view_statements.h"

namespace tarn::ast {

struct QueryStatement {
  QueryPtr query;
};

enum class ExplainMode : uint8_t { Analyzed, Rewritten, Optimized, Physical, Analyze };

struct Explain {
  ExplainMode mode = ExplainMode::Physical;
  QueryPtr query;
};

struct CreateCatalog {
  std::string name;
  bool ifNotExists = false;
  std::string comment;
  Properties properties;
};

/// It sets one of the three.
struct AlterCatalog {
  std::string name;
  std::optional<std::string> newName;
  std::optional<std::string> comment;
  Properties properties;
};

struct ShowCreateCatalog {
  std::string name;
};

struct Refresh {
  enum class Object : uint8_t { Catalog, Database, Table };

  Object object = Object::Catalog;
  Name name;
};

struct DropCatalog {
  std::string name;
  bool ifExists = false;
};

struct Switch {
  std::string catalog;
};

struct Use {
  /// `database` or `catalog.database`.
  Name name;
};

/// The pattern after LIKE in a SHOW statement.
using ShowPattern = std::optional<std::string>;

struct ShowCatalogs {
  ShowPattern like;
  ListingClauses clauses;
};

struct ShowDatabases {
  std::optional<std::string> catalog;
  ShowPattern like;
  ListingClauses clauses;
};

struct ShowCreateDatabase {
  Name name;
};

/// Also SHOW VIEWS.
struct ShowTables {
  bool full = false;
  bool viewsOnly = false;
  /// Empty, `database` or `catalog.database`.
  Name database;
  ShowPattern like;
  ListingClauses clauses;
};

/// Also DESC, which alone can name a path or a table function.
struct ShowColumns {
  bool full = false;
  std::variant<NamedTable, PathTable, FunctionTable> table;
  ShowPattern like;
  ListingClauses clauses;
};

struct ShowVariables {
  bool global = false;
  ShowPattern like;
  ListingClauses clauses;
};

/// Also SHOW ERRORS.
struct ShowWarnings {
  bool errorsOnly = false;
  ListingClauses clauses;
};

/// A SHOW statement that lists a table of information_schema under other labels.
struct ShowInformation {
  enum class Subject : uint8_t {
    CharacterSets,
    Collations,
    Engines,
    Events,
    Indexes,
    Plugins,
    Processes,
    Routines,
    Status,
    TableStatus,
    Triggers,
  };

  Subject subject = Subject::Status;
  bool full = false;
  /// For Indexes, the table. For Events, TableStatus and Triggers, the database if one is named.
  Name name;
  ShowPattern like;
  ListingClauses clauses;
};

struct ShowFunctions {
  bool full = false;
  ShowPattern like;
};

/// SET NAMES and SET TRANSACTION arrive as assignments to the variables that they stand for.
struct Assignment {
  /// In lower case.
  std::string variable;
  /// Null for DEFAULT. A bare word, such as ON or utf8mb4, arrives as a string.
  ExprPtr value;
  /// It is @variable, whose value is any expression.
  bool isUsers = false;
};

struct Set {
  std::vector<Assignment> assignments;
};

enum class TransactionStep : uint8_t { Begin, Commit, Rollback };

struct Transaction {
  TransactionStep step = TransactionStep::Begin;
  bool readOnly = false;
};

struct Kill {
  uint64_t connection = 0;
  /// KILL QUERY, which leaves the connection open.
  bool queryOnly = false;
};

struct ExportTable {
  Name table;
  /// If there are any, only these.
  std::vector<std::string> partitions;
  /// May be null.
  ExprPtr where;
  std::string path;
  /// Those of PROPERTIES, and those of WITH S3.
  Properties properties;
};

/// Picks background jobs.
struct JobSelection {
  /// Empty, `database` or `catalog.database`.
  Name database;
  /// May be null.
  ExprPtr where;
};

struct ShowExport {
  JobSelection jobs;
  std::vector<OrderItem> orderBy;
  std::optional<uint64_t> limit;
};

struct CancelExport {
  JobSelection jobs;
};

using Statement = std::variant<
    QueryStatement, Explain, CreateCatalog, DropCatalog, Switch, Use, ShowCatalogs, ShowDatabases,
    ShowTables, ShowColumns, ShowVariables, ShowWarnings, Set, Transaction, Kill, ShowFunctions,
    ShowCreateTable, CreateDatabase, DropDatabase, CreateTable, CreateView, DropTable, AlterTable,
    RenameTable, ReplaceTable, Insert, ChangeRows, Truncate, ExportTable, ShowExport, CancelExport,
    ShowPartitions, ShowVersions, CompactTable, LoadLabel, LoadData, ShowLoad, ShowLoadWarnings,
    CancelLoad, AlterCatalog, ShowCreateCatalog, Refresh, ShowBackends, ShowFrontends, AlterSystem,
    CreateJob, ControlJob, CreateMaterializedView, DropMaterializedView, ShowCreateMaterializedView,
    RefreshMaterializedView, AlterMaterializedView, Analyze, ShowStatistics, DropStatistics,
    ShowAnalyze, KillAnalyze, ShowInformation, ShowCreateDatabase, AccessStatement>;

}  // namespace tarn::ast
