// From a syntax tree to a logical plan: names are resolved, types are checked, and what SQL forbids
// is a user error. The plan follows the query's text; the rewrites make it fast.
#pragma once

#include <span>

#include "planner/analyze/scope.h"
#include "planner/logical_query.h"
#include "planner/planner.h"
#include "planner/workspace.h"
#include "sql/ast.h"

namespace tarn::planner {

/// Rows, and the names by which their columns are known.
struct NamedRows {
  LogicalPlan plan;
  std::vector<NamedColumn> columns;
};

/// One table of a WITH clause. Each use takes a copy of `rows`.
struct CommonTable {
  std::string name;
  NamedRows rows;
  /// The one defined before it, here or in an enclosing query; may be null.
  const CommonTable* previous = nullptr;
};

/// Where a part of a query stands. Cheap to copy; it owns nothing.
struct Environment {
  const PlanningContext& context;
  Workspace& workspace;
  /// The columns of the enclosing queries; may be null.
  const Scope* outer = nullptr;
  /// The last that was defined; may be null.
  const CommonTable* commonTables = nullptr;
};

LogicalQuery analyzeStatement(const ast::Query& query, const Environment& environment);

// The parts of the analysis, which call each other. A query's columns are the labelled
// columns of its result, and its plan always gives them.

NamedRows analyzeQuery(const ast::Query& query, const Environment& environment);
NamedRows analyzeFrom(const ast::TableRef& table, const Environment& environment);
/// `source` stands for the FROM clause.
NamedRows analyzeSelect(const ast::Select& select, std::span<const ast::OrderItem> orderBy,
                        NamedRows source, const Environment& environment);
NamedRows analyzeSetOperation(const ast::SetOperation& operation, const Environment& environment);
NamedRows analyzeValues(const ast::Values& values, const Environment& environment);

/// Applies the list in `table (a, b)`, which may be empty.
void applyColumnAliases(std::span<const std::string> aliases, std::string_view table,
                        std::vector<NamedColumn>& columns);

/// Throws unless values of the column can be compared, as `clause` needs.
void requireComparable(const Field& column, std::string_view clause);

}  // namespace tarn::planner
