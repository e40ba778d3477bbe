// The tables whose rows show through another that is no plain view, and so takes no policy along.
#include "access/authorizer.h"
#include "base/error.h"
#include "catalog/column_names.h"
#include "catalog/table_definition.h"
#include "planner/access_checks.h"
#include "planner/analyze/analyzer.h"
#include "planner/securable.h"

namespace tarn {
namespace {

void checkSubjectOfListing(const TableName& name, const PlanningContext& context) {
  if (const size_t dollar = name.table.rfind('$'); dollar != std::string::npos) {
    const TableName subject{name.catalog, name.database, name.table.substr(0, dollar)};
    context.access.requireAllRows(securable(subject), columnNamesIfAny(subject, context.tables));
  }
}

/// `source` is "catalog.database.table", of which only the first has no dot.
void checkRecordedSource(const std::string& source, const PlanningContext& context) {
  const size_t first = source.find('.');
  for (size_t dot = source.find('.', first + 1); dot != std::string::npos;
       dot = source.find('.', dot + 1)) {
    const TableName name{source.substr(0, first), source.substr(first + 1, dot - first - 1),
                         source.substr(dot + 1)};
    context.access.requireNoPolicy(securable(name), columnNamesIfAny(name, context.tables));
  }
}

/// Only its query tells of the plain views between it and its tables.
void checkQuery(const TableName& name, const TableDefinition& view,
                const PlanningContext& context) {
  ViewSource query = view.options.materialization->query;
  query.definer = kRootAccount;
  const Authorizer access = context.access.refusingLimits();
  planner::Workspace scratch(context.settings, context.cancellation);
  try {
    planner::analyzeView(name, {.columns = view.columns, .options = {.view = query}},
                         {.context = context.with(access), .workspace = scratch});
  } catch (const Error& error) {
    // A query that has lost its meaning leaves the rows as readable as they were.
    if (error.code() != ErrorCode::InvalidView) {
      throw;
    }
  }
}

}  // namespace

void requireNoPolicyBehind(const TableName& name, const Table& table,
                           const PlanningContext& context) {
  if (!context.access.mayBeLimited()) {
    return;
  }
  checkSubjectOfListing(name, context);
  const TableDefinition* view = table.definition();
  if (view == nullptr || !view->options.materialization) {
    return;
  }
  // A synchronous view's own table is for queries to find, and its base may have a new name.
  if (view->options.materialization->base != 0) {
    context.access.require(Privilege::Admin);
  }
  for (const std::string& source : view->options.materialization->sources) {
    checkRecordedSource(source, context);
  }
  checkQuery(name, *view, context);
}

}  // namespace tarn
