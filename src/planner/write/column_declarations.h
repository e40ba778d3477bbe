// From what a statement declares about a column to its checked definition. Faults are user errors.
#pragma once

#include "catalog/table_definition.h"
#include "planner/planner.h"
#include "sql/table_statements.h"

namespace tarn {

/// `queried` is the type that a query gives the column, which a declared one overrides.
ColumnDefinition defineColumn(const ast::ColumnDeclaration& column,
                              const std::optional<Type>& queried, const PlanningContext& context);

/// The type itself, unless it has parts that no table holds: a bare NULL, or a TIME.
Type storable(const Type& type);

}  // namespace tarn
