#include "catalog/statement_tables.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "base/error.h"
#include "base/names.h"

namespace tarn {
namespace {

/// Without quotes, sales.csv is the table `csv` of a database `sales`.
bool isFileExtension(std::string_view name) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {"avro", "csv", "json", "jsonl", "ndjson", "orc", "parquet", "tsv"});
  return std::ranges::contains(kExtensions, toLowerAscii(name));
}

}  // namespace

TableName StatementTables::qualify(std::span<const std::string> parts) const {
  check(!parts.empty(), "a table has a name");
  if (parts.size() == 1 && current_.database.empty()) {
    throwUser(ErrorCode::NoDatabaseSelected,
              "No database selected for the table '{}'. Run USE catalog.database, or put a file's "
              "path in quotes",
              parts.front());
  }
  auto [catalog, database] = qualifyDatabase(parts.first(parts.size() - 1));
  return {std::move(catalog), std::move(database), parts.back()};
}

CurrentDatabase StatementTables::qualifyDatabase(std::span<const std::string> parts) const {
  check(parts.size() <= 2, "a database's name has at most two parts");
  if (!parts.empty()) {
    return {parts.size() == 2 ? parts.front() : current_.catalog, parts.back()};
  }
  if (current_.database.empty()) {
    throwUser(ErrorCode::NoDatabaseSelected, "No database selected. Run USE catalog.database");
  }
  return current_;
}

TablePtr StatementTables::find(const TableName& name) {
  if (!catalogs_.entries.contains(name.catalog)) {
    return nullptr;
  }
  TablePtr& pinned = tables_[name];
  if (!pinned) {
    pinned = catalogs_.catalog(name.catalog).findTable(name.database, name.table, settings_);
  }
  if (const size_t dollar = name.table.rfind('$'); !pinned && dollar != std::string::npos) {
    const TablePtr subject = catalogs_.catalog(name.catalog)
                                 .findTable(name.database, name.table.substr(0, dollar), settings_);
    pinned = subject ? subject->listing(name.table.substr(dollar + 1)) : nullptr;
  }
  return pinned;
}

TablePtr StatementTables::table(const TableName& name) {
  TablePtr pinned = find(name);
  if (!pinned) {
    if (isFileExtension(name.table) &&
        !std::ranges::contains(catalogs_.catalog(name.catalog).databases(), name.database)) {
      throwUser(ErrorCode::UnknownDatabase,
                "Unknown database '{}' in catalog '{}'. To read a file, put its path in quotes: "
                "'{}.{}'",
                name.database, name.catalog, name.database, name.table);
    }
    const Catalog& catalog = catalogs_.catalogWithDatabase(name.catalog, name.database);
    // BI tools match these words, which are Doris's.
    throwUser(ErrorCode::UnknownTable, "Table [{}] does not exist in database [{}]{}", name.table,
              name.database, didYouMean(name.table, catalog.tables(name.database)));
  }
  return pinned;
}

TablePtr StatementTables::path(std::string_view path) {
  check(extensions_.pathTables != nullptr, "the engine can read paths");
  TablePtr& pinned = paths_[std::string(path)];
  if (!pinned) {
    pinned = extensions_.pathTables->open(path, settings_);
  }
  return pinned;
}

void StatementTables::checkFunction(std::string_view name) const {
  if (const auto& known = extensions_.tableFunctions; !known.contains(toLowerAscii(name))) {
    throwUser(ErrorCode::UnknownFunction, "Unknown table function '{}'{}", name,
              didYouMean(name, std::ranges::to<std::vector>(std::views::keys(known))));
  }
}

TablePtr StatementTables::function(std::string_view name, const Properties& arguments) {
  checkFunction(name);
  const auto found = extensions_.tableFunctions.find(toLowerAscii(name));
  TablePtr& pinned = functions_[{found->first, arguments}];
  if (!pinned) {
    pinned = found->second->open(arguments, settings_);
  }
  return pinned;
}

}  // namespace tarn
