// Walks down with the columns that are needed, and has each operator define only those. A shared
// subplan is pruned after all its readers, to what any of them needs.
#include <map>
#include <ranges>

#include "base/overloaded.h"
#include "planner/building.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

/// Drops the unneeded `columns`, and the same positions of every row.
template <typename Item>
void prunePositions(std::vector<ColumnId>& columns, std::vector<std::vector<Item>>& rows,
                    const ColumnSet& needed) {
  const auto keepNeeded = [&](auto& items) {
    size_t kept = 0;
    for (size_t i = 0; i < items.size(); ++i) {
      if (needed.contains(columns[i])) {
        std::swap(items[kept++], items[i]);
      }
    }
    items.resize(kept);
  };
  for (std::vector<Item>& row : rows) {
    keepNeeded(row);
  }
  keepNeeded(columns);
}

void pruneCalls(logical::Window& window, const ColumnSet& needed) {
  std::vector<std::vector<physical::WindowCall>> rows = {std::move(window.definition.calls)};
  prunePositions(window.columns, rows, needed);
  window.definition.calls = std::move(rows.front());
}

logical::Operator pruneOperator(logical::Operator operation, const ColumnSet& needed) {
  const auto unneeded = [&](const auto& item) { return !needed.contains(item.column); };
  std::visit(
      Overloaded{
          [&](logical::Scan& scan) { std::erase_if(scan.columns, unneeded); },
          [&](logical::SharedScan& scan) { std::erase_if(scan.columns, unneeded); },
          [&](logical::Project& project) { std::erase_if(project.assignments, unneeded); },
          [&](logical::Aggregate& aggregate) { std::erase_if(aggregate.calls, unneeded); },
          [&](logical::Values& values) { prunePositions(values.columns, values.rows, needed); },
          [&](logical::Expand& expand) {
            prunePositions(expand.columns, expand.projections, needed);
          },
          [&](logical::UnionAll& all) { prunePositions(all.columns, all.sources, needed); },
          [&](logical::Window& window) { pruneCalls(window, needed); },
          [](auto&) {},
      },
      operation);
  return operation;
}

/// Whether the node gives just the rows of its first input, as far as `needed` can tell.
bool addsNothing(const LogicalNode& node, const ColumnSet& needed) {
  const auto* join = node.as<logical::Join>();
  const bool onlyAddsColumns = node.as<logical::Project>() != nullptr ||
                               node.as<logical::Window>() != nullptr ||
                               (join != nullptr && join->kind == JoinKind::Mark);
  return onlyAddsColumns && node.input()->output.containsAll(needed);
}

class Pruner {
 public:
  LogicalPlan prune(const LogicalPlan& plan, const ColumnSet& needed) {
    if (addsNothing(*plan, needed)) {
      return prune(plan->input(), needed);
    }
    const LogicalPlan narrowed =
        plan->output == needed ? plan
                               : makeNode(pruneOperator(plan->operation, needed), plan->inputs);
    if (const auto* scan = narrowed->as<logical::SharedScan>()) {
      for (const logical::ColumnSource& column : scan->columns) {
        neededOfShared_[scan->sharedId].insert(column.source);
      }
    }
    if (narrowed->as<logical::Aggregate>() != nullptr && narrowed->output.empty()) {
      return makeSingleRow();
    }
    // From the right, because what a pruned subquery still reads is needed of the left input.
    std::vector<LogicalPlan> inputs = narrowed->inputs;
    ColumnSet wanted = needed | narrowed->reads;
    for (LogicalPlan& input : std::views::reverse(inputs)) {
      input = prune(input, within(*input, wanted));
      if (!input->free.empty()) {
        wanted |= input->free;
      }
    }
    return withInputs(narrowed, std::move(inputs));
  }

  ColumnSet neededOfShared(uint32_t sharedId) { return neededOfShared_[sharedId]; }

 private:
  /// Costs the size of the output, not of `wanted`, which spans all the arms of a union.
  static ColumnSet within(const LogicalNode& node, const ColumnSet& wanted) {
    std::vector<ColumnId> columns = node.output.list();
    std::erase_if(columns, [&](ColumnId column) { return !wanted.contains(column); });
    return ColumnSet(std::move(columns));
  }

  std::map<uint32_t, ColumnSet> neededOfShared_;
};

}  // namespace

LogicalPlan pruneColumns(const LogicalPlan& root, const ColumnSet& result, Workspace& workspace) {
  Pruner pruner;
  const LogicalPlan pruned = pruner.prune(root, result);
  const std::vector<uint32_t> sharedIds = workspace.sharedBelow(pruned);
  for (const uint32_t sharedId : std::views::reverse(sharedIds)) {
    workspace.replaceShared(
        sharedId, pruner.prune(workspace.shared(sharedId), pruner.neededOfShared(sharedId)));
  }
  return pruned;
}

}  // namespace tarn::planner
