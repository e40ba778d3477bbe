#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/logical_plan.h"
#include "planner/workspace.h"

namespace tarn::planner {

/// The scan that gives `output` for the rows that pass `conjuncts`, each of which is offered to the
/// table. `limit` says how many of those rows are enough.
physical::Scan lowerScan(const logical::Scan& scan, std::span<const ExprPtr> conjuncts,
                         std::optional<uint64_t> limit, const std::vector<ColumnId>& output,
                         const Workspace& workspace);

}  // namespace tarn::planner
