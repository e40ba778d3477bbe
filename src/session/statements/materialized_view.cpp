// CREATE, REFRESH, ALTER and DROP MATERIALIZED VIEW.
#include "session/statements/materialized_view.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/names.h"
#include "planner/views/view_declaration.h"
#include "session/access/access_control.h"
#include "session/local_time.h"
#include "session/statements/committing.h"
#include "session/statements/own_tables.h"
#include "session/statements/statements.h"
#include "session/views/view_keeper.h"
#include "session/views/view_writes.h"

namespace tarn {
namespace {

/// Each node reads them all after every change to the metadata store.
constexpr size_t kMostViews = 1000;

RefreshPolicy changedBy(const ast::RefreshClause& clause, RefreshPolicy policy,
                        StatementContext& context) {
  // In the order of ast::RefreshClause::Trigger.
  constexpr std::array kTriggers = {RefreshTrigger::Manual, RefreshTrigger::Schedule,
                                    RefreshTrigger::Commit};
  policy.isComplete = clause.isComplete.value_or(policy.isComplete);
  if (clause.trigger) {
    const int64_t now = presentInstant();
    policy.trigger = kTriggers.at(std::to_underlying(*clause.trigger));
    policy.interval = std::chrono::microseconds(clause.interval).count();
    policy.startsAt = clause.starts && clause.starts->text
                          ? instantOf(*clause.starts->text, context.settings().timeZone)
                          : now + (clause.starts ? 0 : policy.interval);
  }
  return policy;
}

void requireVersions(const RefreshPolicy& policy, const std::string& whyUnknowable) {
  if (policy.trigger == RefreshTrigger::Commit && !whyUnknowable.empty()) {
    throwUser(ErrorCode::NotSupported,
              "The view cannot be refreshed ON COMMIT, as {}. Use ON SCHEDULE", whyUnknowable);
  }
}

std::optional<ViewEntry> findView(const TableName& name, int64_t base, StatementContext& context) {
  const ViewList views = context.engine().views().newest();
  const auto found = std::ranges::find_if(
      *views, [&](const ViewEntry& view) { return view.base == base && nameOf(view) == name; });
  return found == views->end() ? std::nullopt : std::optional(*found);
}

std::optional<ViewEntry> findView(const ast::ViewName& view, StatementContext& context) {
  if (view.table.empty()) {
    return findView(context.tables().qualify(view.name), 0, context);
  }
  TableName name = context.tables().qualify(view.table);
  const auto base = std::dynamic_pointer_cast<const InternalTable>(context.tables().table(name));
  name.table = view.name.back();
  return base ? findView(name, base->id(), context) : std::nullopt;
}

const InternalCatalog& catalogOfViews(std::string_view statement, StatementContext& context) {
  requireNoTransaction(statement, context);
  return catalogToChange(kInternalCatalog, context);
}

/// A view that cannot be built is not kept.
uint64_t build(const ViewEntry& view, StatementContext& context) {
  try {
    return refreshView(view, RefreshMethod::Auto, context);
  } catch (const Error&) {
    if (const std::optional<PinnedView> made = pinNewest(view, context)) {
      made->rows->drop(/*force=*/false);
    }
    throw;
  }
}

}  // namespace

ViewEntry requireView(const ast::ViewName& view, StatementContext& context) {
  if (std::optional<ViewEntry> found = findView(view, context)) {
    return *std::move(found);
  }
  std::vector<std::string> names;
  for (const ViewList views = context.engine().views().newest(); const ViewEntry& other : *views) {
    if (!context.access().sees(securable(nameOf(other)))) {
      continue;
    }
    names.push_back(nameOf(other).table);
    if (view.table.empty() && other.base != 0 && names.back() == view.name.back()) {
      throwUser(ErrorCode::WrongObject,
                "'{0}' is a synchronous view, which is always fresh. To drop or show it, write "
                "{0} ON {1}",
                names.back(), other.baseTable);
    }
  }
  std::erase(names, view.name.back());
  throwUser(ErrorCode::UnknownTable, "Unknown materialized view '{}'{}", view.name.back(),
            didYouMean(view.name.back(), names));
}

void requireViewsFit(const InternalTable& table, const TableDefinition& altered,
                     StatementContext& context) {
  for (const ViewList views = context.engine().views().newest(); const ViewEntry& entry : *views) {
    try {
      if (const auto view = entry.base == table.id() ? pinNewest(entry, context) : std::nullopt) {
        requireViewFits(view->name, *view->rows->definition(), altered.schema(),
                        context.planning());
      }
    } catch (const Error& error) {
      throw error.within(fmt::format("Drop the materialized view '{}' first", nameOf(entry).table));
    }
  }
}

void refreshViewsOf(int64_t table, StatementContext& context) {
  for (const ViewList views = context.engine().views().newest(); const ViewEntry& view : *views) {
    try {
      if (view.base == table) {
        refreshView(view, RefreshMethod::IfStale, context);
      }
    } catch (const Error& error) {
      context.state().diagnostics.push_back(
          {.code = error.code(),
           .message =
               fmt::format("Materialized view '{}' is unused until the next write builds it: {}",
                           nameOf(view).table, error.what())});
    }
  }
}

Result run(const ast::CreateMaterializedView& statement, StatementContext& context) {
  const InternalCatalog& catalog = catalogOfViews("CREATE", context);
  const CurrentDatabase& current = context.state().current;
  const ast::Name& written = statement.view.name;
  requireName(written.back(), "A view");
  if (context.engine().views().newest()->size() >= kMostViews) {
    throwUser(ErrorCode::NotSupported, "There may be {} materialized views", kMostViews);
  }
  // A synchronous view lies in its table's database, and needs no current one.
  TableName name = statement.isSynchronous
                       ? TableName{current.catalog, current.database, written.back()}
                       : context.tables().qualify(written);
  DeclaredView view = defineMaterializedView(statement, name, current, context.planning());
  Materialization& definition = *view.table.options.materialization;
  std::string table = name.table;
  if (statement.isSynchronous) {
    name = {view.base.catalog, view.base.database, name.table};
    table = tableOfSynchronousView(definition.base, name.table);
  }
  catalogToChange(name.catalog, context);
  definition.refresh = changedBy(statement.refresh, {}, context);
  requireVersions(definition.refresh, view.unknowable);
  if (!catalog.createTable(name.database, table, view.table, /*replacesView=*/false)) {
    return nameIsTaken(name, statement.view.ifNotExists, context);
  }
  warnAbout({.properties = view.table.options.properties}, context);
  if (!view.unknowable.empty()) {
    context.state().diagnostics.push_back(
        {.code = ErrorCode::NotSupported,
         .message = "Queries will use the view only by its name, as " + view.unknowable});
  }
  const std::optional<ViewEntry> made = findView(name, definition.base, context);
  const uint64_t rows = made && !statement.isDeferred ? build(*made, context) : 0;
  context.engine().viewKeeper().wake();
  return Result({.rows = rows});
}

Result run(const ast::RefreshMaterializedView& statement, StatementContext& context) {
  catalogOfViews("REFRESH MATERIALIZED VIEW", context);
  const ViewEntry view = requireView({.name = statement.name}, context);
  const bool isComplete = statement.isComplete.value_or(view.refresh.isComplete);
  return Result({.rows = refreshView(
                     view, isComplete ? RefreshMethod::Complete : RefreshMethod::Auto, context)});
}

Result run(const ast::AlterMaterializedView& statement, StatementContext& context) {
  using Alter = ast::AlterMaterializedView;
  catalogOfViews("ALTER", context);
  retry([&] {
    const auto view = pinNewest(requireView({.name = statement.name}, context), context);
    if (!view) {
      return false;
    }
    TableDefinition table = *view->rows->definition();
    RefreshPolicy& policy = table.options.materialization->refresh;
    if (const auto* rename = std::get_if<Alter::Rename>(&statement.change)) {
      requireName(rename->to, "A view");
      if (!view->rows->rename(rename->to)) {
        throwUser(ErrorCode::TableExists, "Table '{}' already exists", rename->to);
      }
      return true;
    }
    if (const auto* clause = std::get_if<ast::RefreshClause>(&statement.change)) {
      policy = changedBy(*clause, policy, context);
      requireVersions(policy, whyUnknowable(view->name, table, context.planning()));
    } else {
      policy.isPaused = std::get<Alter::Pause>(statement.change).isPaused;
    }
    return view->rows->redefine(table);
  });
  context.engine().viewKeeper().wake();
  return {};
}

Result run(const ast::DropMaterializedView& statement, StatementContext& context) {
  catalogOfViews("DROP", context);
  if (statement.ifExists && !findView(statement.view, context)) {
    return {};
  }
  retry([&] {
    const auto view = pinNewest(requireView(statement.view, context), context);
    if (!view) {
      return false;
    }
    // A commit that is writing it would otherwise fail.
    const std::unique_lock turn =
        view->base ? awaitTurn(dynamic_cast<const InternalTable&>(*view->base).turn(), context)
                   : std::unique_lock<TableTurn>();
    view->rows->drop(/*force=*/false);
    return true;
  });
  return {};
}

}  // namespace tarn
