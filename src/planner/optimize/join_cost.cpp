#include "planner/optimize/join_cost.h"

#include <algorithm>
#include <bit>

#include "planner/optimize/costs.h"

namespace tarn::planner {

double JoinCost::of(const JoinTree& tree) {
  if (!tree.probe) {
    return graph_.relations()[std::countr_zero(tree.relations)].work * keptShare(tree.relations);
  }
  const JoinTree& build = *tree.build;
  const JoinTree& probe = *tree.probe;
  const double buildRows = std::max(1.0, build.rows * keptShare(build.relations));
  double total = of(build) + (buildRows * (cost::kBuildRow + (build.width * cost::kCopyValue))) +
                 (tree.rows * keptShare(tree.relations) * tree.width * cost::kCopyValue);

  const size_t mark = undo_.size();
  for (size_t i = 0; withRuntimeFilters_ && tree.filtersProbe && i < keptShares_.size(); ++i) {
    const KeyClass& keyClass = graph_.classes()[i];
    if ((keyClass.relations & build.relations) != 0 &&
        (keyClass.filterable & probe.relations) != 0) {
      undo_.emplace_back(i, keptShares_[i]);
      keptShares_[i] *= shareKeptByBuild(i, tree, buildRows);
    }
  }
  const double perProbeRow = tree.hasKey ? cost::lookUp(buildRows) : buildRows * cost::kTestPair;
  total += of(probe) + (probe.rows * keptShare(probe.relations) * perProbeRow);
  for (; undo_.size() > mark; undo_.pop_back()) {
    keptShares_[undo_.back().first] = undo_.back().second;
  }
  return total;
}

double JoinCost::keptShare(RelationSet relations) const {
  double share = 1;
  for (size_t i = 0; i < keptShares_.size(); ++i) {
    share *= (graph_.classes()[i].filterable & relations) != 0 ? keptShares_[i] : 1;
  }
  return share;
}

double JoinCost::shareKeptByBuild(size_t keyClass, const JoinTree& join, double buildRows) const {
  // An attached relation that is already joined says nothing of its class's values.
  const auto deciding = [&](const JoinTree& side) {
    return graph_.isLoose(side.relations) ? side.relations : side.relations & ~graph_.attached();
  };
  // The class's own filters from above are counted already, so they are taken out of the rows.
  const bool buildIsFiltered = (graph_.classes()[keyClass].filterable & join.build->relations) != 0;
  double distinct = buildIsFiltered ? buildRows / keptShares_[keyClass] : buildRows;
  double buildDomain = Estimator::kMaxRows;
  double probeDomain = Estimator::kMaxRows;
  for (const auto& [relation, column, guess, finerClass] : graph_.classes()[keyClass].members) {
    if (isSubset(only(relation), deciding(*join.build))) {
      distinct = std::min(distinct, guess.distinct);
      buildDomain = std::min(buildDomain, guess.domain);
    } else if (isSubset(only(relation), deciding(*join.probe))) {
      probeDomain = std::min(probeDomain, guess.domain);
    }
  }
  return distinct / std::max(buildDomain, probeDomain);
}

}  // namespace tarn::planner
