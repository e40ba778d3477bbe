// From CREATE MATERIALIZED VIEW to the definition of the table that holds its rows.
#pragma once

#include <string>
#include <vector>

#include "catalog/statement_tables.h"
#include "catalog/table_definition.h"
#include "planner/planner.h"
#include "sql/view_statements.h"

namespace tarn {

struct DeclaredView {
  /// Its Materialization lacks the refresh policy.
  TableDefinition table;
  /// Of a synchronous view.
  TableName base;
  /// As whyUnknowable() gives it.
  std::string unknowable;
};

/// Short names in its query are looked up in `current`, as `context` does. Faults are user errors.
DeclaredView defineMaterializedView(const ast::CreateMaterializedView& statement,
                                    const TableName& name, const CurrentDatabase& current,
                                    const PlanningContext& context);

/// Why Tarn can never tell that it is fresh; empty if it can.
std::string whyUnknowable(const TableName& name, const TableDefinition& view,
                          const PlanningContext& context);

/// Throws a user error unless a synchronous view would keep its meaning over a table of `columns`.
void requireViewFits(const TableName& name, const TableDefinition& view, const Schema& columns,
                     const PlanningContext& context);

}  // namespace tarn
