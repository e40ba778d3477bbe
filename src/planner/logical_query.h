#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/file_sink.h"
#include "plan/logical_plan.h"

namespace tarn::planner {

/// A query between two stages of planning. Its Workspace has the subplans that it shares.
struct LogicalQuery {
  LogicalPlan root;
  /// The result's columns in order, which may repeat, and their labels.
  std::vector<ColumnId> columns;
  std::vector<std::string> labels;
  /// For INTO OUTFILE.
  std::optional<ExportTarget> outfile;
};

}  // namespace tarn::planner
