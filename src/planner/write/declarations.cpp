#include "planner/write/declarations.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"
#include "catalog/internal_catalog.h"
#include "planner/analyze/types.h"
#include "planner/write/write_plan.h"
#include "sql/printer.h"

namespace tarn {
namespace {

constexpr size_t kMostColumns = 4096;
/// Well within what Parquet readers, Tarn's own among them, can follow.
constexpr size_t kDeepestType = 32;
/// Doris's limits.
constexpr uint32_t kLongestChar = 255;
constexpr uint32_t kLongestVarchar = 65'533;

constexpr auto kDefaultFunctions = std::to_array<std::string_view>(
    {"current_timestamp", "now", "current_date", "pi", "e", "bitmap_empty"});

/// The starts of Doris's properties that decide which rows a table holds.
constexpr auto kMeaningfulProperties = std::to_array<std::string_view>(
    {"dynamic_partition.", "function_column.", "partition.", "sequence_"});

/// The starts of those that only tune how it is stored.
constexpr auto kStorageProperties =
    std::to_array<std::string_view>({"replication_",
                                     "min_load_replica_num",
                                     "storage_",
                                     "colocate_with",
                                     "bloom_filter_",
                                     "compression",
                                     "light_schema_change",
                                     "disable_auto_compaction",
                                     "enable_",
                                     "compaction_policy",
                                     "time_series_compaction_",
                                     "group_commit_",
                                     "skip_write_index_on_load",
                                     "store_row_column",
                                     "row_store_",
                                     "inverted_index_storage_format",
                                     "is_being_synced",
                                     "in_memory",
                                     "binlog.",
                                     "file_cache_ttl_seconds",
                                     "estimate_partition_size"});

bool startsWithAny(std::string_view name, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return name.starts_with(start); });
}

/// The type itself, unless it has parts that no table holds: a bare NULL, or a TIME.
Type storable(const Type& type, size_t depth = 0) {
  if (depth > kDeepestType) {
    throwUser(ErrorCode::NotSupported, "A column's type may nest at most {} deep", kDeepestType);
  }
  Schema children;
  for (const Field& child : type.children()) {
    children.push_back({child.name, storable(child.type, depth + 1)});
  }
  switch (type.kind()) {
    case TypeKind::Null:
      return TypeKind::TinyInt;
    case TypeKind::Time:
      return TypeKind::String;
    case TypeKind::Array:
      return Type::array(children[0].type);
    case TypeKind::Map:
      return Type::map(children[0].type, children[1].type);
    case TypeKind::Struct:
      return Type::structOf(std::move(children));
    default:
      return type;
  }
}

void setType(ColumnDefinition& column, const ast::TypeName& name) {
  column.type = planner::resolveType(name);
  if (column.type != storable(column.type)) {
    throwUser(ErrorCode::NotSupported, "As in Doris, a table cannot hold a TIME, as '{}' would",
              column.name);
  }
  column.isChar = name.name == "char" || name.name == "character";
  if (!column.isChar && name.name != "varchar") {
    return;
  }
  const uint32_t longest = column.isChar ? kLongestChar : kLongestVarchar;
  column.mostBytes = !name.parameters.empty() ? name.parameters[0] : column.isChar ? 1 : longest;
  if (column.mostBytes < 1 || column.mostBytes > longest) {
    throwUser(ErrorCode::OutOfRange,
              "Column '{}' can be a {} of 1 to {} bytes. For longer text, use STRING", column.name,
              toUpperAscii(name.name), longest);
  }
}

void setDefault(ColumnDefinition& column, const ast::Expr& value, const PlanningContext& context) {
  const auto isLiteral = [](const ast::Expr& expr) {
    return std::holds_alternative<ast::Literal>(expr.node);
  };
  const auto* call = std::get_if<ast::Call>(&value.node);
  try {
    if (!isLiteral(value) &&
        (call == nullptr || !std::ranges::contains(kDefaultFunctions, call->name) ||
         !std::ranges::all_of(call->arguments, [&](const auto& it) { return isLiteral(*it); }))) {
      throwUser(ErrorCode::InvalidDefault, "it must be a literal or one of {}",
                toUpperAscii(fmt::to_string(fmt::join(kDefaultFunctions, ", "))));
    }
    column.defaultSql = toSql(value);
    if (defaultOf(column, context).isNull()) {
      column.defaultSql.clear();
    }
  } catch (const Error& error) {
    throwUser(ErrorCode::InvalidDefault, "Invalid default value for '{}': {}", column.name,
              error.what());
  }
}

/// The declared columns, with the names and types that they leave out taken from a query's.
std::vector<ColumnDefinition> defineColumns(std::span<const ast::ColumnDeclaration> declared,
                                            const Schema& queried, const PlanningContext& context) {
  if (!declared.empty() && !queried.empty() && declared.size() != queried.size()) {
    throwUser(ErrorCode::ValueCountMismatch, "{} columns are named, but the query gives {}",
              declared.size(), queried.size());
  }
  if (std::max(declared.size(), queried.size()) > kMostColumns) {
    throwUser(ErrorCode::NotSupported, "A table may have at most {} columns", kMostColumns);
  }
  std::vector<ColumnDefinition> columns;
  for (const auto& [name, type] : queried) {
    columns.push_back({.name = name, .type = type});
  }
  columns.resize(std::max(declared.size(), queried.size()));
  for (const auto& [column, written] : std::views::zip(columns, declared)) {
    column.name = written.name;
    column.nullable = written.nullable;
    column.comment = written.comment;
    if (written.type) {
      setType(column, *written.type);
    } else if (queried.empty()) {
      throwUser(ErrorCode::Syntax, "Column '{}' needs a type", column.name);
    }
    if (written.defaultValue) {
      setDefault(column, *written.defaultValue, context);
    }
  }
  for (std::set<std::string> names; const ColumnDefinition& column : columns) {
    if (column.name.empty() || equalsIgnoreCase(column.name, kRowIdColumn)) {
      throwUser(ErrorCode::WrongArguments, "A column cannot be named '{}'", column.name);
    }
    if (!names.insert(toLowerAscii(column.name)).second) {
      throwUser(ErrorCode::DuplicateColumn, "Duplicate column name '{}'", column.name);
    }
  }
  return columns;
}

void addKey(TableKey key, TableDefinition& table) {
  for (const TableKey& other : table.options.keys) {
    if (key.kind == KeyKind::Primary && other.kind == KeyKind::Primary) {
      throwUser(ErrorCode::DuplicateIndex, "A table can have only one PRIMARY KEY");
    }
    if (!key.name.empty() && equalsIgnoreCase(key.name, other.name)) {
      throwUser(ErrorCode::DuplicateIndex, "Duplicate index name '{}'", key.name);
    }
  }
  table.options.keys.push_back(std::move(key));
}

}  // namespace

TableKey defineKey(const ast::KeyDeclaration& key, const TableDefinition& table) {
  // In the order of ast::KeyClause.
  constexpr std::array kKinds = {KeyKind::Duplicate, KeyKind::Distribution, KeyKind::Primary,
                                 KeyKind::UniqueIndex, KeyKind::Index};
  TableKey defined{.kind = kKinds.at(std::to_underlying(key.clause)),
                   .name = key.name,
                   .method = key.method,
                   .comment = key.comment};
  for (const std::string& name : key.columns) {
    try {
      defined.columns.push_back(table.columns[table.positionOf(name)].name);
    } catch (const Error& error) {
      throwUser(ErrorCode::UnknownKeyColumn, "In a key or an index: {}", error.what());
    }
    if (std::ranges::count(defined.columns, defined.columns.back()) > 1) {
      throwUser(ErrorCode::DuplicateColumn, "A key or an index has the column '{}' twice", name);
    }
  }
  return defined;
}

TableDefinition defineTable(const ast::CreateTable& statement, const Schema& queried,
                            const PlanningContext& context) {
  TableDefinition table{.columns = defineColumns(statement.columns, queried, context),
                        .options = {.comment = statement.comment}};
  for (ColumnDefinition& column : table.columns) {
    column.type = storable(column.type);
  }
  for (const ast::KeyDeclaration& key : statement.keys) {
    addKey(defineKey(key, table), table);
  }
  for (const auto& [written, value] : statement.properties) {
    const std::string name = toLowerAscii(written);
    if (startsWithAny(name, kMeaningfulProperties)) {
      throwUser(ErrorCode::NotSupported, "Tarn does not support the table property '{}'", written);
    }
    table.options.properties[name] = value;
  }
  return table;
}

TableDefinition defineView(const ast::CreateView& statement, const std::string& catalog,
                           const std::string& database, const PlanningContext& context) {
  const Schema queried = planQuery(*statement.query, context)->schema;
  return {.columns = defineColumns(statement.columns, queried, context),
          .options = {.comment = statement.comment,
                      .view = ViewSource{.sql = statement.text,
                                         .sqlMode = statement.mode.toString(),
                                         .catalog = catalog,
                                         .database = database,
                                         .renamesColumns = !statement.columns.empty()}}};
}

std::vector<std::string> warningsAbout(const TableOptions& options) {
  std::vector<std::string> warnings;
  for (const TableKey& key : options.keys) {
    const auto columns = fmt::join(key.columns, ", ");
    if (key.kind == KeyKind::Primary || key.kind == KeyKind::UniqueIndex) {
      warnings.push_back(fmt::format("{} ({}) is only a hint: Tarn does not keep it unique",
                                     key.kind == KeyKind::Primary ? "PRIMARY KEY" : "UNIQUE",
                                     columns));
    } else if (key.kind == KeyKind::Index) {
      warnings.push_back(
          fmt::format("The index on ({}) is only a hint: Tarn builds none", columns));
    }
  }
  for (const std::string& name : std::views::keys(options.properties)) {
    if (!startsWithAny(name, kStorageProperties)) {
      warnings.push_back(
          fmt::format("The table property '{}' is unknown, and has no effect", name));
    }
  }
  return warnings;
}

}  // namespace tarn
