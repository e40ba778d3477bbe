// A shared subplan need not give a row that all its readers drop. So if each of them filters by
// some column, the OR of those filters goes into the subplan. The readers keep their own.
#include <map>
#include <ranges>

#include "planner/building.h"
#include "planner/rewrite/disjunctions.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

/// For each reader of a subplan, its filter over the subplan's own columns.
using ReaderFilters = std::vector<ExprPtr>;

void collectReaders(const LogicalPlan& plan, std::map<uint32_t, ReaderFilters>& readers) {
  const auto* filter = plan->as<logical::Filter>();
  if (const auto* scan = (filter == nullptr ? plan : plan->input())->as<logical::SharedScan>()) {
    Renaming sources;
    for (const auto& [column, source] : scan->columns) {
      sources.emplace(column, source);
    }
    readers[scan->sharedId].push_back(
        renamed(makeAnd(filter == nullptr ? std::vector<ExprPtr>() : filter->conjuncts), sources));
    return;
  }
  for (const LogicalPlan& input : plan->inputs) {
    collectReaders(input, readers);
  }
}

}  // namespace

void filterShared(const LogicalPlan& root, Workspace& workspace) {
  std::map<uint32_t, ReaderFilters> readers;
  collectReaders(root, readers);
  for (const uint32_t sharedId : std::views::reverse(workspace.sharedBelow(root))) {
    // Column by column, since each may sink to a depth of its own.
    const ExprPtr wanted = makeOr(readers[sharedId]);
    std::vector<ExprPtr> predicates;
    for (const ColumnId column : ColumnSet::of(wanted)) {
      if (ExprPtr implied = impliedOn(wanted, {column})) {
        predicates.push_back(std::move(implied));
      }
    }
    if (!predicates.empty()) {
      workspace.replaceShared(
          sharedId, pushPredicates(makeFilter(workspace.shared(sharedId), predicates), workspace));
    }
    collectReaders(workspace.shared(sharedId), readers);
  }
}

}  // namespace tarn::planner
