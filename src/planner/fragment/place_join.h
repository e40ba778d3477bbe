// Brings the rows of a join's inputs together, in the cheapest way that its kind allows.
#pragma once

#include "planner/fragment/fragment_builder.h"

namespace tarn::planner {

/// An aggregation of a join's rows. It is spared a phase if they lie by its keys.
struct GroupingAbove {
  /// Those of its keys that are columns of the join.
  std::vector<ColumnId> keys;
  const PhysicalNode* aggregate = nullptr;
};

/// A hint that cannot be followed is ignored.
Placed placeJoin(const PhysicalNode& join, Placed left, Placed right, const GroupingAbove& grouping,
                 FragmentBuilder& builder);

}  // namespace tarn::planner
