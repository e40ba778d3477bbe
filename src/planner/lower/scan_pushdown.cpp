#include "planner/lower/scan_pushdown.h"

#include <algorithm>

#include "catalog/listed_table.h"
#include "expr/traversal.h"
#include "planner/predicates.h"
#include "planner/properties.h"

namespace tarn::planner {

Pushdown offerTo(const Table& table, const ExprPtr& predicate, const Settings& settings) {
  const bool offers =
      settings.enablePredicatePushdown && isMovable(predicate) && !columnsOf(*predicate).empty();
  return offers ? table.offer(*predicate) : Pushdown::Unacceptable;
}

physical::Scan lowerScan(const logical::Scan& scan, std::span<const ExprPtr> conjuncts,
                         EnoughRows enough, const std::vector<ColumnId>& output,
                         const Workspace& workspace) {
  const Table& table = workspace.table(scan.table);
  physical::Scan result;
  const auto inSchema = [&](ColumnId column) { return sourceOf(scan.columns, column); };
  // Has the source produce a column, and gives its position among those.
  const auto produce = [&](ColumnId column) -> ColumnId {
    std::vector<ColumnId>& columns = result.handle.columns;
    const size_t position = std::ranges::find(columns, inSchema(column)) - columns.begin();
    if (position == columns.size()) {
      columns.push_back(inSchema(column));
    }
    return position;
  };

  for (const ColumnId column : output) {
    result.output.push_back(produce(column));
  }
  std::vector<ExprPtr> residual;
  for (const ExprPtr& conjunct : conjuncts) {
    const ExprPtr predicate = renumberColumns(conjunct, inSchema);
    const Pushdown answer = offerTo(table, predicate, workspace.settings());
    if (answer != Pushdown::Unacceptable) {
      result.handle.predicates.push_back(predicate);
    }
    if (answer != Pushdown::Acceptable) {
      residual.push_back(renumberColumns(conjunct, produce));
    }
  }
  result.handle.table =
      table.referenceFor(workspace.settings().enableStatisticsPruning ? result.handle.predicates
                                                                      : std::span<const ExprPtr>());
  for (const auto& [filter, column] : scan.runtimeFilters) {
    result.runtimeFilters.emplace_back(filter, result.handle.columns[produce(column)]);
  }
  for (SortKey& key : enough.order) {
    key.column = inSchema(key.column);
  }
  if (!residual.empty()) {
    result.residual = makeAnd(std::move(residual));
  } else if (enough.limit && (enough.order.empty() || table.sortsBy(enough.order))) {
    result.handle.limit = enough.limit;
    result.handle.order = std::move(enough.order);
  }
  if (const auto* listed = dynamic_cast<const ListedTable*>(&table)) {
    result.handle.table = listed->listFor(result.handle);
  }
  result.handle.request = table.describeScan(result.handle);
  return result;
}

}  // namespace tarn::planner
