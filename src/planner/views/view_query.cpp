#include "planner/views/view_query.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "access/authorizer.h"
#include "base/overloaded.h"
#include "catalog/forwarding_resolver.h"
#include "expr/constant_folding.h"
#include "expr/traversal.h"
#include "planner/analyze/analyzer.h"
#include "planner/building.h"
#include "planner/predicates.h"
#include "planner/properties.h"
#include "planner/stages.h"
#include "planner/views/time_floors.h"
#include "planner/write/column_declarations.h"

namespace tarn::planner {
namespace {

/// A view's rows are the same for every session, and any node may refresh them.
class ViewSession final : public SessionValues {
 public:
  ViewSession(const SessionValues& session, const std::string& timeZone)
      : session_(session), timeZone_(timeZone) {}

  Value systemVariable(std::string_view name, bool /*global*/) const override { refuse(name); }
  Value userVariable(std::string_view name) const override { refuse(name); }

  std::optional<Value> function(std::string_view name) const override {
    if (name == "$time_zone") {
      return Value::string(timeZone_);
    }
    std::optional<Value> value = session_.function(name);
    if (value && name != "$instant") {
      refuse(name);
    }
    readsClock_ |= value.has_value();
    return value;
  }

  bool readsClock() const { return readsClock_; }

 private:
  [[noreturn]] static void refuse(std::string_view name) {
    throwUser(ErrorCode::NotSupported, "a materialized view cannot depend on a session's '{}'",
              name);
  }

  const SessionValues& session_;
  const std::string& timeZone_;
  mutable bool readsClock_ = false;
};

class ViewSources final : public ForwardingResolver {
 public:
  ViewSources(const TablePtr& base, TableResolver& next) : ForwardingResolver(next), base_(base) {}

  TablePtr table(const TableName& name) override {
    ++named;
    TablePtr found = base_ ? base_ : ForwardingResolver::table(name);
    if (found->definition() != nullptr && found->definition()->options.view) {
      plainViews.push_back(found);
    }
    return found;
  }

  std::vector<TablePtr> plainViews;
  size_t named = 0;

 private:
  const TablePtr& base_;
};

/// Whether dropping some rows of one input, by `column`, drops just the rows that have those
/// values.
bool passesSlices(const LogicalNode& node, const LogicalPlan& input, ColumnId column) {
  return std::visit(Overloaded{
                        [](const logical::Filter&) { return true; },
                        [](const logical::Project&) { return true; },
                        [](const logical::Aggregate&) { return true; },
                        [](const logical::Unnest&) { return true; },
                        [](const logical::Sort& sort) { return !sort.limit; },
                        [&](const logical::Window& window) {
                          return std::ranges::contains(window.definition.partitionBy, column);
                        },
                        [&](const logical::Join& join) {
                          return join.kind == JoinKind::Inner ||
                                 (join.kind != JoinKind::Full && input == node.left());
                        },
                        [](const auto&) { return false; },
                    },
                    node.operation);
}

/// The column that an expression only rounds down, or is.
std::optional<ColumnId> roundedColumn(ExprPtr expr) {
  while (expr && !expr->is(ExprKind::Column)) {
    expr = operandOfRounding(*expr);
  }
  return expr ? std::optional(expr->column) : std::nullopt;
}

/// `value` reads one column of `plan`.
std::optional<Slicing> trace(const LogicalPlan& plan, const ExprPtr& value) {
  const std::optional<ColumnId> column = roundedColumn(value);
  if (!column) {
    return std::nullopt;
  }
  if (const auto* scan = plan->as<logical::Scan>()) {
    return Slicing{.table = scan->table,
                   .position = sourceOf(scan->columns, *column),
                   .function = onColumn(value, 0)};
  }
  if (const LogicalPlan* input = inputWith(*plan, *column)) {
    return passesSlices(*plan, *input, *column) ? trace(*input, value) : std::nullopt;
  }
  const auto* project = plan->as<logical::Project>();
  if (project == nullptr) {
    return std::nullopt;
  }
  const ExprPtr& definition =
      std::ranges::find(project->assignments, *column, &logical::Assignment::column)->expr;
  return trace(plan->input(), substitute(value, [&](const ExprPtr& part) {
                 return part->is(ExprKind::Column) ? definition : nullptr;
               }));
}

}  // namespace

ColumnBounds Slicing::boundsOver(const Table& rows) const {
  ColumnBounds bounds = rows.statistics(position).bounds;
  bounds.extremesOccur = false;
  for (std::optional<Value>* bound : {&bounds.min, &bounds.max}) {
    if (!*bound) {
      bounds.mayHaveNulls |= bounds.mayHaveValues && !function->is(ExprKind::Column);
      continue;
    }
    const ExprPtr image = foldConstants(substitute(function, [&](const ExprPtr& part) {
      return part->is(ExprKind::Column) ? makeLiteral(**bound) : nullptr;
    }));
    // The week of the first days of all has no start.
    if (!image->is(ExprKind::Literal) || image->value.isNull()) {
      return {};
    }
    *bound = image->value;
  }
  return bounds;
}

ViewQuery::ViewQuery(const TableName& name, const TableDefinition& view, const TablePtr& base,
                     const PlanningContext& context, Workspace& workspace)
    : workspace_(workspace) {
  const Materialization& materialization = *view.options.materialization;
  const ViewSession session(context.session, materialization.timeZone);
  ViewSources sources(base, context.tables);
  const Authorizer access = context.access.forSharedRows();
  const PlanningContext own{access, context.settings, session, sources, context.cancellation};
  const NamedRows rows =
      analyzeView(name, {.columns = view.columns, .options = {.view = materialization.query}},
                  {.context = own, .workspace = workspace});
  query_.root = rows.plan;
  for (const auto& [column, stored] : std::views::zip(rows.columns, view.columns)) {
    if (const Type& type = workspace.column(column.id).type; storable(type) != stored.type) {
      throwUser(ErrorCode::InvalidView, "View '{}.{}' holds '{}' as {}, and its query now gives {}",
                name.database, name.table, stored.name, stored.type.toString(), type.toString());
    }
    query_.columns.push_back(column.id);
    query_.labels.push_back(column.name);
  }
  plainViews_ = std::move(sources.plainViews);
  namedTables_ = sources.named;
  isVolatile_ = session.readsClock();
  takeOrder();
  normalize(query_, own, workspace);
  survey(query_.root);
  for (const uint32_t sharedId : workspace.sharedBelow(query_.root)) {
    survey(workspace.shared(sharedId));
  }
}

std::vector<std::string> ViewQuery::versions() const {
  std::vector<std::string> versions;
  for (const uint32_t table : scans_) {
    versions.push_back(workspace_.table(table).rowsVersion());
  }
  versions.append_range(plainViews_ | std::views::transform(&Table::rowsVersion));
  return versions;
}

std::vector<std::string> ViewQuery::sources() const {
  std::vector<std::string> names;
  for (const uint32_t table : scans_) {
    names.push_back(workspace_.table(table).reference().name);
  }
  return names;
}

std::optional<Slicing> ViewQuery::slicingBy(size_t viewColumn) const {
  const ExprPtr value = workspace_.read(query_.columns[viewColumn]);
  const Type& type = value->type;
  if (!type.isInteger() && !type.isTemporal() && !type.is(TypeKind::String) &&
      !type.is(TypeKind::Decimal) && !type.is(TypeKind::Boolean)) {
    return std::nullopt;
  }
  std::optional<Slicing> slicing = trace(query_.root, value);
  if (!slicing || std::ranges::count(scans_, slicing->table) != 1) {
    return std::nullopt;
  }
  slicing->viewColumn = viewColumn;
  return slicing;
}

LogicalPlan ViewQuery::over(uint32_t table, const TablePtr& rows) const {
  return rewriteBottomUp(query_.root, [&](const LogicalPlan& node) {
    const auto* scan = node->as<logical::Scan>();
    return scan != nullptr && scan->table == table
               ? makeNode(
                     logical::Scan{.table = workspace_.addTable(rows), .columns = scan->columns})
               : node;
  });
}

void ViewQuery::takeOrder() {
  const auto* sort = query_.root->as<logical::Sort>();
  if (sort == nullptr) {
    return;
  }
  for (const SortKey& key : sort->keys) {
    const auto found = std::ranges::find(query_.columns, key.column);
    if (found == query_.columns.end()) {
      break;
    }
    order_.push_back(found - query_.columns.begin());
  }
  query_.root = LogicalPlan(query_.root->input());
}

void ViewQuery::survey(const LogicalPlan& plan) {
  isVolatile_ |= !operatorTraits(*plan).deterministic;
  if (const auto* scan = plan->as<logical::Scan>()) {
    scans_.push_back(scan->table);
  }
  for (const LogicalPlan& input : plan->inputs) {
    survey(input);
  }
}

}  // namespace tarn::planner
