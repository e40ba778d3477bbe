// What ALTER TABLE makes of a definition. No change here needs a file to be rewritten.
#pragma once

#include "catalog/table_definition.h"
#include "planner/planner.h"
#include "sql/table_statements.h"

namespace tarn {

/// Applies the changes in order. Faults are user errors.
TableDefinition alterDefinition(TableDefinition table, std::span<const ast::Alteration> changes,
                                const PlanningContext& context);

}  // namespace tarn
