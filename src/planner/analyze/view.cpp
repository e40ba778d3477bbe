// A view: its stored query is analyzed in its place, with the names of the database where it was
// made, and the privileges of the user who made it.
#include <algorithm>

#include "access/authorizer.h"
#include "base/error.h"
#include "base/names.h"
#include "catalog/table_definition.h"
#include "planner/analyze/analyzer.h"
#include "planner/analyze/home_resolver.h"
#include "sql/parser.h"

namespace tarn::planner {
namespace {

constexpr size_t kDeepestViews = 64;
/// Views that each use the one before twice would otherwise take exponential time.
constexpr size_t kMostViewsWithinOne = 10'000;

class ViewTables final : public HomeResolver {
 public:
  ViewTables(const TableName& name, const ViewSource& view, TableResolver& next)
      : HomeResolver(view.catalog, view.database, next),
        name_(name),
        enclosing_(dynamic_cast<ViewTables*>(&next)) {
    size_t depth = 1;
    for (ViewTables* outer = enclosing_; outer != nullptr; outer = outer->enclosing_) {
      if (outer->name_ == name) {
        throwUser(ErrorCode::InvalidView, "View '{}' is defined in terms of itself", name.table);
      }
      if (++depth > kDeepestViews || ++outer->viewsWithin_ > kMostViewsWithinOne) {
        throwUser(ErrorCode::InvalidView,
                  "Views may nest {} deep, and one may use {} others in all", kDeepestViews,
                  kMostViewsWithinOne);
      }
    }
  }

 private:
  const TableName& name_;
  ViewTables* enclosing_;
  size_t viewsWithin_ = 0;
};

/// The tables below may have been replaced since the view was made, and a star may mean more now.
std::vector<NamedColumn> declaredColumns(const TableDefinition& view,
                                         const std::vector<NamedColumn>& given) {
  const bool byPosition = view.options.view->renamesColumns;
  if (byPosition && given.size() != view.columns.size()) {
    throwUser(ErrorCode::ColumnCountMismatch, "it names {} columns, and its query now gives {}",
              view.columns.size(), given.size());
  }
  std::vector<NamedColumn> columns;
  for (const ColumnDefinition& column : view.columns) {
    const auto isNamesake = [&](const NamedColumn& it) {
      return equalsIgnoreCase(it.name, column.name);
    };
    if (!byPosition && std::ranges::count_if(given, isNamesake) != 1) {
      throwUser(ErrorCode::UnknownColumn, "its query no longer gives one column '{}'", column.name);
    }
    const NamedColumn& source =
        byPosition ? given[columns.size()] : *std::ranges::find_if(given, isNamesake);
    columns.push_back({.name = column.name, .id = source.id});
  }
  return columns;
}

}  // namespace

NamedRows analyzeView(const TableName& name, const TableDefinition& view,
                      const Environment& environment) {
  const ViewSource& source = *view.options.view;
  ViewTables tables(name, source, environment.context.tables);
  try {
    const Authorizer access = environment.context.access.withinViewOf(source.definer);
    const PlanningContext context = environment.context.with(tables).with(access);
    const ast::QueryPtr query = parseQuery(source.sql, SqlMode::of(source.sqlMode));
    const NamedRows rows =
        analyzeQuery(*query, {.context = context, .workspace = environment.workspace});
    return {.plan = rows.plan, .columns = declaredColumns(view, rows.columns)};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User || error.code() == ErrorCode::InvalidView) {
      throw;
    }
    throwUser(error.isDenial() ? error.code() : ErrorCode::InvalidView,
              "View '{}.{}' cannot be read: {}", name.database, name.table, error.what());
  }
}

}  // namespace tarn::planner
