// The queries are written as SQL, so they are optimized, filtered at run time and spilled like any.
#include "planner/write/key_merge.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "access/authorizer.h"
#include "catalog/forwarding_resolver.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn {
namespace {

class MergeTables final : public ForwardingResolver {
 public:
  MergeTables(const KeyMerge& merge, TableResolver& next)
      : ForwardingResolver(next), merge_(merge) {}

  TableName qualify(std::span<const std::string> parts) const override {
    return {.table = parts.back()};
  }

  TablePtr table(const TableName& name) override {
    return name.table == "incoming" ? merge_.incoming : merge_.everything;
  }

 private:
  const KeyMerge& merge_;
};

PhysicalPlan plan(const std::string& sql, const KeyMerge& merge, const PlanningContext& context) {
  MergeTables tables(merge, context.tables);
  // A key is unique among all the rows, whichever of them the writer may read.
  const Authorizer access = context.access.unchecked();
  return planQuery(*parseQuery(sql), context.with(tables).with(access));
}

std::string nameSql(const std::string& column) {
  return toSql(ast::Name{column});
}

std::string keyList(const TableDefinition& table) {
  return fmt::to_string(
      fmt::join(table.mergeKey()->columns | std::views::transform(nameSql), ", "));
}

/// The rows whose key is among the incoming ones.
std::string touchedRows(const KeyMerge& merge) {
  if (merge.everything == merge.incoming) {
    return "incoming";
  }
  const auto isEqual = [&](const std::string& column) {
    // Only a plain equality lets a runtime filter prune the table's files.
    const ColumnId position = merge.definition.positionOf(column);
    const bool hasNulls = merge.incoming->statistics(position).bounds.mayHaveNulls;
    return fmt::format("everything.{0} {1} incoming.{0}", nameSql(column), hasNulls ? "<=>" : "=");
  };
  return fmt::format(
      "everything LEFT SEMI JOIN incoming ON {}",
      fmt::join(merge.definition.mergeKey()->columns | std::views::transform(isEqual), " AND "));
}

std::string combinedValue(const ColumnDefinition& column) {
  const std::string name = nameSql(column.name);
  if (column.aggregate == "REPLACE") {
    return fmt::format("max_by({}, {})", name, kRowIdColumn);
  }
  if (column.aggregate == "REPLACE_IF_NOT_NULL") {
    return fmt::format("max_by({0}, if({0} IS NULL, NULL, {1}))", name, kRowIdColumn);
  }
  return column.aggregate.empty() ? name : fmt::format("{}({})", column.aggregate, name);
}

/// Above 1 for the rows that others supersede.
std::string rankOf(const TableDefinition& table) {
  const TableKey* sequence = table.findKey(KeyKind::Sequence);
  return table.mergeKey()->kind == KeyKind::Aggregate
             ? fmt::format("count(*) OVER (PARTITION BY {})", keyList(table))
             : fmt::format(
                   "row_number() OVER (PARTITION BY {} ORDER BY {}{} DESC)", keyList(table),
                   sequence != nullptr ? nameSql(sequence->columns.front()) + " DESC, " : "",
                   kRowIdColumn);
}

}  // namespace

PhysicalPlan planSupersededRows(const KeyMerge& merge, const PlanningContext& context) {
  return plan(
      fmt::format("SELECT {} FROM {} QUALIFY {} > 1{}", kRowIdColumn, touchedRows(merge),
                  rankOf(merge.definition),
                  merge.hasDeleteSigns ? fmt::format(" OR {} <> 0", kDeleteSignColumn) : ""),
      merge, context);
}

PhysicalPlan planAddedRows(const KeyMerge& merge, const PlanningContext& context) {
  const TableDefinition& table = merge.definition;
  const std::string choice =
      merge.hasDeleteSigns
          ? fmt::format("QUALIFY {} = 1 AND {} <> 0", rankOf(table), kDeleteSignColumn)
          : fmt::format("GROUP BY {} HAVING count(*) > 1", keyList(table));
  return plan(fmt::format("SELECT {} FROM {} {}",
                          fmt::join(table.columns | std::views::transform(combinedValue), ", "),
                          touchedRows(merge), choice),
              merge, context);
}

}  // namespace tarn
