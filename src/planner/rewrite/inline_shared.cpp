// Every common table starts out shared. A copy in place of each reader lets predicates and runtime
// filters in, so only subplans that are read twice stay shared: those that are costly, and those
// that might give different rows the second time. Once there are estimates,
// optimize/copy_bulky_subplans.cpp thinks again about the costly ones.
#include <algorithm>
#include <map>

#include "planner/building.h"
#include "planner/properties.h"
#include "planner/rewrite/rules.h"

namespace tarn::planner {
namespace {

/// Tables that each read the one before twice would double the plan at every step.
constexpr size_t kMaxCopiedNodes = 50;
/// A reader that a recursion repeats counts as this many.
constexpr size_t kAssumedRounds = 100;

void countReaders(const LogicalPlan& plan, std::map<uint32_t, size_t>& readers,
                  bool repeats = false) {
  if (const auto* scan = plan->as<logical::SharedScan>()) {
    readers[scan->sharedId] += repeats ? kAssumedRounds : 1;
  }
  for (const LogicalPlan& input : plan->inputs) {
    countReaders(input, readers,
                 repeats || (plan->as<logical::Recursion>() != nullptr && input == plan->right()));
  }
}

bool isCostly(const LogicalPlan& plan) {
  return plan->as<logical::Join>() != nullptr || plan->as<logical::Aggregate>() != nullptr ||
         std::ranges::any_of(plan->inputs, isCostly);
}

}  // namespace

LogicalPlan inlineShared(const LogicalPlan& root, Workspace& workspace) {
  return inlineSharedIf(root, workspace, [&](const LogicalPlan& plan, size_t /*readers*/) {
    return !(workspace.settings().enableSharedSubplans && isCostly(plan));
  });
}

LogicalPlan inlineSharedIf(const LogicalPlan& root, Workspace& workspace,
                           const std::function<bool(const LogicalPlan&, size_t)>& copiesPay) {
  const std::vector<uint32_t> sharedIds = workspace.sharedBelow(root);
  std::map<uint32_t, size_t> readers;
  countReaders(root, readers);
  for (const uint32_t sharedId : sharedIds) {
    countReaders(workspace.shared(sharedId), readers);
  }

  std::vector<uint32_t> inlined;
  const auto replaceReader = [&](const LogicalPlan& plan) {
    const auto* scan = plan->as<logical::SharedScan>();
    if (scan == nullptr || !std::ranges::contains(inlined, scan->sharedId)) {
      return plan;
    }
    Renaming renaming;
    for (const auto& [column, source] : scan->columns) {
      renaming.emplace(source, column);
    }
    const LogicalPlan& shared = workspace.shared(scan->sharedId);
    return readers[scan->sharedId] == 1 ? renamed(shared, renaming)
                                        : copyPlan(shared, renaming, workspace);
  };
  for (const uint32_t sharedId : sharedIds) {
    const LogicalPlan plan = rewriteBottomUp(workspace.shared(sharedId), replaceReader);
    workspace.replaceShared(sharedId, plan);
    if (readers[sharedId] == 1 || (isRepeatable(plan) && countNodes(plan) <= kMaxCopiedNodes &&
                                   copiesPay(plan, readers[sharedId]))) {
      inlined.push_back(sharedId);
    }
  }
  return rewriteBottomUp(root, replaceReader);
}

}  // namespace tarn::planner
