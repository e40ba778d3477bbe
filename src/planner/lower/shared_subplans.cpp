#include "planner/lower/shared_subplans.h"

#include <algorithm>

namespace tarn::planner {

SharedSubplans::SharedSubplans(const LogicalPlan& root, const Workspace& workspace)
    : workspace_(workspace) {
  for (const uint32_t sharedId : workspace.sharedBelow(root)) {
    roundsRead_.emplace(sharedId, survey(workspace.shared(sharedId)));
  }
  survey(root);
}

std::set<uint32_t> SharedSubplans::survey(const LogicalPlan& plan) {
  if (const auto* round = plan->as<logical::PreviousRound>()) {
    return {round->sharedId};
  }
  if (const auto* scan = plan->as<logical::SharedScan>()) {
    for (const logical::ColumnSource& column : scan->columns) {
      columns_[scan->sharedId].insert(column.source);
    }
    return roundsRead_.at(scan->sharedId);
  }
  std::set<uint32_t> rounds;
  for (const LogicalPlan& input : plan->inputs) {
    rounds.merge(survey(input));
  }
  if (const auto* recursion = plan->as<logical::Recursion>()) {
    rounds.erase(recursion->definition.sharedId);
  }
  return rounds;
}

std::vector<uint32_t> SharedSubplans::open(const LogicalPlan& plan) {
  std::vector<uint32_t> opened;
  for (const uint32_t sharedId : workspace_.sharedBelow(plan)) {
    if (std::ranges::includes(open_, roundsRead_.at(sharedId)) && open_.insert(sharedId).second) {
      opened.push_back(sharedId);
    }
  }
  return opened;
}

void SharedSubplans::close(const std::vector<uint32_t>& sharedIds) {
  for (const uint32_t sharedId : sharedIds) {
    open_.erase(sharedId);
  }
}

}  // namespace tarn::planner
