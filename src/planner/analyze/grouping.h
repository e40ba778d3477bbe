// The plan of a GROUP BY: its grouping sets, and the aggregates that want their rows in order.
#pragma once

#include <span>
#include <vector>

#include "plan/logical_plan.h"
#include "planner/workspace.h"
#include "sql/ast.h"

namespace tarn::planner {

inline constexpr size_t kMaxGroupingSets = 4096;

/// Positions in the list of all the keys of a GROUP BY, as they are written.
using KeyPositions = std::vector<size_t>;

/// The sets that the items stand for together. Plain keys make a single one.
std::vector<KeyPositions> groupingSetsOf(std::span<const ast::Grouping> items);

struct OrderKey {
  ExprPtr expr;
  bool descending = false;
  bool nullsFirst = true;
};

struct OrderedCall {
  logical::AggregateCall call;
  std::vector<OrderKey> order;
};

/// grouping() or grouping_id(): a bit for each key, which is set where the row's set lacks it.
struct GroupingCall {
  ColumnId column = 0;
  std::vector<ExprPtr> keys;
};

struct Grouping {
  /// At least one.
  std::vector<ColumnSet> sets;
  std::vector<logical::AggregateCall> calls;
  std::vector<OrderedCall> orderedCalls;
  /// Their keys are columns.
  std::vector<GroupingCall> groupingCalls;
};

/// Gives the columns of the calls, and the keys, which keep their ids.
LogicalPlan makeGrouping(LogicalPlan input, Grouping grouping, Workspace& workspace);

}  // namespace tarn::planner
