// The cost of one way to join the relations of a graph.
//
// Runtime filters make the cost of a subtree depend on the joins above it: each build side keeps
// only a share of the values of its key classes, and every scan on the probe side that has such a
// column sheds the other rows. So a tree is costed from the top, carrying those shares down.
#pragma once

#include <memory>
#include <vector>

#include "planner/optimize/join_graph.h"

namespace tarn::planner {

struct JoinTree;
using JoinTreePtr = std::shared_ptr<const JoinTree>;

/// One relation, or a join of two trees.
struct JoinTree {
  RelationSet relations = 0;
  JoinTreePtr probe;
  JoinTreePtr build;
  /// Without runtime filters from above.
  double rows = 1;
  double cost = 0;
  /// The columns that the relations give.
  double width = 0;
  bool hasKey = false;
  /// The probe rows that match nothing are dropped, so runtime filters may drop them sooner.
  bool filtersProbe = false;
};

class JoinCost {
 public:
  /// `graph` must outlive it.
  JoinCost(const JoinGraph& graph, bool withRuntimeFilters)
      : graph_(graph),
        withRuntimeFilters_(withRuntimeFilters),
        keptShares_(graph.classes().size(), 1.0) {}

  /// Does not read `tree.cost`.
  double of(const JoinTree& tree);

 private:
  /// The share of these relations' rows that the filters from above keep.
  double keptShare(RelationSet relations) const;
  double shareKeptByBuild(size_t keyClass, const JoinTree& join, double buildRows) const;

  const JoinGraph& graph_;
  bool withRuntimeFilters_;
  /// By key class.
  std::vector<double> keptShares_;
  /// The shares to restore on the way back up.
  std::vector<std::pair<size_t, double>> undo_;
};

}  // namespace tarn::planner
