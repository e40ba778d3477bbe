#include "session/system/information_schema.h"

#include <algorithm>
#include <ranges>

#include "access/authorizer.h"
#include "base/names.h"
#include "catalog/listed_table.h"
#include "catalog/rows_table.h"
#include "expr/evaluator.h"
#include "expr/traversal.h"
#include "session/statement_context.h"
#include "session/system/system_table.h"

namespace tarn {
namespace information {
namespace {

const std::vector<SystemTable>& allTables() {
  static const std::vector<SystemTable> tables = [] {
    std::vector<SystemTable> all = catalogTables();
    all.append_range(serverTables());
    std::ranges::sort(all, {}, &SystemTable::name);
    return all;
  }();
  return tables;
}

bool namesDatabase(const Field& column) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"SCHEMA_NAME", "TABLE_SCHEMA", "CONSTRAINT_SCHEMA", "INDEX_SCHEMA"});
  return std::ranges::contains(kNames, column.name);
}

bool namesEither(const Field& column) {
  return namesDatabase(column) || column.name == "TABLE_NAME";
}

using ColumnTest = bool (*)(const Field&);

bool readsOnly(const Expr& predicate, const Schema& schema, ColumnTest isKnown) {
  return std::ranges::all_of(columnsOf(predicate),
                             [&](ColumnId column) { return isKnown(schema[column]); });
}

/// Tries names against those of the predicates that read only known columns.
class NameTest {
 public:
  NameTest(const Schema& schema, std::span<const ExprPtr> predicates, ColumnTest isKnown)
      : schema_(schema),
        condition_(makeAnd(std::ranges::to<std::vector>(
            predicates | std::views::filter([&](const ExprPtr& predicate) {
              return readsOnly(*predicate, schema, isKnown);
            })))) {}

  bool passes(const std::string& database, const std::string& table) {
    Batch row{.columns = std::vector<ColumnPtr>(schema_.size()), .rows = 1};
    for (const ColumnId column : columns_) {
      row.columns[column] =
          Column::constant(Value::string(namesDatabase(schema_[column]) ? database : table), 1);
    }
    return evaluator_.evaluate(row).columns.front()->valueAt(0) == Value::boolean(true);
  }

 private:
  const Schema& schema_;
  ExprPtr condition_;
  std::vector<ColumnId> columns_ = columnsOf(*condition_);
  Evaluator evaluator_{std::span(&condition_, 1)};
};

class InformationTable final : public ListedTable {
 public:
  InformationTable(const SystemTable& table, std::string catalog, StatementContext& context)
      : table_(table),
        catalog_(std::move(catalog)),
        reference_{.name = fmt::format("{}.{}.{}", catalog_, kInformationSchema, table.name),
                   .schema = table.schema},
        context_(context) {}

  const TableReference& reference() const override { return reference_; }
  double estimatedRows() const override { return kUsualRows; }

  Pushdown offer(const Expr& predicate) const override {
    return Selection::takes(predicate, table_.schema) ? Pushdown::Partial : Pushdown::Unacceptable;
  }

  TableReference listFor(const TableHandle& handle) const override {
    const Selection selection(catalog_, table_.schema, handle.predicates, context_);
    return makeRowsTable(reference_.name, table_.schema, table_.list(selection, handle.columns))
        ->reference();
  }

 private:
  static constexpr double kUsualRows = 100;

  const SystemTable& table_;
  std::string catalog_;
  TableReference reference_;
  StatementContext& context_;
};

}  // namespace

bool Selection::takes(const Expr& predicate, const Schema& schema) {
  return readsOnly(predicate, schema, namesEither);
}

std::vector<std::string> Selection::databases() const {
  std::vector<std::string> databases = seenDatabases(catalog_, context_);
  NameTest test(schema_, predicates_, namesDatabase);
  std::erase_if(databases, [&](const std::string& name) { return !test.passes(name, ""); });
  return databases;
}

std::vector<SeenTable> Selection::tablesIn(const std::string& database) const {
  std::vector<SeenTable> tables = seenTables(catalog_, database, context_);
  NameTest test(schema_, predicates_, namesEither);
  std::erase_if(tables, [&](const SeenTable& table) { return !test.passes(database, table.name); });
  return tables;
}

}  // namespace information

TablePtr informationSchemaTable(const TableName& name, StatementContext& context) {
  context.catalogs().entry(name.catalog);
  const std::vector<information::SystemTable>& tables = information::allTables();
  const auto found =
      std::ranges::find(tables, toLowerAscii(name.table), &information::SystemTable::name);
  if (found == tables.end()) {
    const auto names = std::ranges::to<std::vector<std::string>>(
        tables | std::views::transform(&information::SystemTable::name));
    throwUser(ErrorCode::UnknownTable, "Table [{}] does not exist in database [{}]{}", name.table,
              kInformationSchema, didYouMean(name.table, names));
  }
  return std::make_shared<information::InformationTable>(*found, name.catalog, context);
}

std::string_view nameOf(TableKind kind) {
  constexpr auto kNames = std::to_array<std::string_view>({"BASE TABLE", "VIEW", "SYSTEM VIEW"});
  return kNames[std::to_underlying(kind)];
}

std::vector<std::string> seenDatabases(const std::string& catalog, StatementContext& context) {
  std::vector<std::string> databases = context.catalogs().catalog(catalog).databases();
  std::erase_if(databases, [&](const std::string& database) {
    return isInformationSchema(database) ||
           !context.access().sees({.catalog = catalog, .database = database});
  });
  databases.emplace(std::ranges::lower_bound(databases, kInformationSchema), kInformationSchema);
  return databases;
}

std::vector<SeenTable> seenTables(const std::string& catalog, const std::string& database,
                                  StatementContext& context) {
  std::vector<SeenTable> seen;
  if (isInformationSchema(database)) {
    for (const information::SystemTable& table : information::allTables()) {
      seen.push_back({std::string(table.name), TableKind::System});
    }
    return seen;
  }
  const Catalog& source = context.catalogs().catalog(catalog);
  const std::vector<std::string> views = source.views(database);
  for (const std::string& table : source.tables(database)) {
    if (context.access().sees({catalog, database, table})) {
      seen.push_back(
          {table, std::ranges::binary_search(views, table) ? TableKind::View : TableKind::Base});
    }
  }
  return seen;
}

std::string requireDatabase(const std::string& catalog, const std::string& database,
                            StatementContext& context) {
  if (isInformationSchema(database)) {
    context.catalogs().entry(catalog);
    return std::string(kInformationSchema);
  }
  context.catalogs().catalogWithDatabase(catalog, database);
  return database;
}

}  // namespace tarn
