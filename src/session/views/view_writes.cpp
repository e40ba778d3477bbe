#include "session/views/view_writes.h"

#include <utility>

#include "planner/views/view_refresh.h"
#include "session/local_time.h"
#include "session/statements/committing.h"
#include "session/views/view_directory.h"

namespace tarn {
namespace {

/// Runs a view's query as the view says, and not as the session does, on the newest tables.
class ViewWork {
 public:
  ViewWork(const PinnedView& view, StatementContext& context)
      : view_(view),
        context_(context),
        settings_(settingsFor(view, context)),
        tables_(context.catalogs(), context.state().current, context.engine().extensions(),
                settings_) {}

  PlanningContext planning() {
    const PlanningContext session = context_.planning();
    return {session.access, settings_, session.session, tables_, session.cancellation};
  }

  /// They conflict with any other change to the view's rows, and to those of `required`.
  std::vector<PendingWritePtr> write(ViewUpdate update, std::map<int64_t, int64_t> required = {}) {
    const InternalTable& table = *view_.rows;
    std::vector<PendingWritePtr> writes;
    if (update.removed) {
      writes.push_back(beginWrite(table, {.kind = WriteKind::Delete}));
      feed(*writes.back(), update.removed, settings_, context_);
    }
    writes.push_back(
        beginWrite(table, {.kind = update.removesAll ? WriteKind::Overwrite : WriteKind::Append}));
    feed(*writes.back(), update.added, settings_, context_);
    if (!update.removesAll) {
      // It had a provenance, or nothing of it would be kept.
      required.emplace(table.id(), table.lastChange().value());
    }
    writes.back()->derive(std::move(update.provenance), std::move(required));
    return writes;
  }

 private:
  static Settings settingsFor(const PinnedView& view, StatementContext& context) {
    Settings settings = context.settings();
    settings.timeZone = view.rows->definition()->options.materialization->timeZone;
    return settings;
  }

  const PinnedView& view_;
  StatementContext& context_;
  const Settings settings_;
  StatementTables tables_;
};

std::shared_ptr<const InternalTable> newestTable(const ViewEntry& view, const std::string& name,
                                                 int64_t id, StatementContext& context) {
  auto table = std::static_pointer_cast<const InternalTable>(
      context.engine().extensions().internalCatalog->findTable(view.database, name,
                                                               context.settings()));
  return table && table->id() == id ? table : nullptr;
}

PinnedView requireNewest(const ViewEntry& entry, StatementContext& context) {
  std::optional<PinnedView> view = pinNewest(entry, context);
  if (!view) {
    throwUser(ErrorCode::UnknownTable, "Materialized view '{}' has been dropped or renamed",
              nameOf(entry).table);
  }
  return *std::move(view);
}

const std::vector<std::string>& sourcesOf(const PinnedView& view) {
  return view.rows->definition()->options.materialization->sources;
}

/// Fills in the extent, unless there was nothing to do.
uint64_t refreshInTurn(const ViewEntry& entry, RefreshMethod method, std::string& extent,
                       StatementContext& context) {
  const PinnedView first = requireNewest(entry, context);
  const std::unique_lock baseTurn =
      first.base ? awaitTurn(dynamic_cast<const InternalTable&>(*first.base).turn(), context)
                 : std::unique_lock<TableTurn>();
  const std::unique_lock turn = awaitTurn(first.rows->turn(), context);
  uint64_t rows = 0;
  retry([&] {
    const PinnedView view = requireNewest(entry, context);
    ViewWork work(view, context);
    const bool isComplete = method == RefreshMethod::Complete ||
                            (method == RefreshMethod::IfStale && entry.refresh.isComplete &&
                             !whyStale(view, work.planning()).empty());
    std::optional<ViewUpdate> update = planRefresh(view, isComplete, work.planning());
    if (!update) {
      return true;
    }
    if (entry.base == 0 && update->sources != sourcesOf(view)) {
      // A plain view below it now reads other tables.
      TableDefinition table = *view.rows->definition();
      table.options.materialization->sources = update->sources;
      view.rows->redefine(table);
      return false;
    }
    extent = update->extent;
    const std::vector<PendingWritePtr> writes = work.write(*std::move(update));
    rows = writes.back()->rows();
    return tryCommit(writes, context);
  });
  return rows;
}

}  // namespace

std::optional<PinnedView> pinNewest(const ViewEntry& view, StatementContext& context) {
  PinnedView pinned{.name = nameOf(view), .rows = newestTable(view, view.table, view.id, context)};
  if (view.base != 0) {
    pinned.base = newestTable(view, view.baseTable, view.base, context);
  }
  return pinned.rows && (view.base == 0 || pinned.base) ? std::optional(pinned) : std::nullopt;
}

std::string whyStale(const PinnedView& view, StatementContext& context) {
  return whyStale(view, ViewWork(view, context).planning());
}

uint64_t refreshView(const ViewEntry& view, RefreshMethod method, StatementContext& context) {
  ViewRefresh refresh{.startedAt = presentInstant()};
  const auto note = [&] {
    refresh.endedAt = presentInstant();
    context.engine().views().noteRefresh(view.id, refresh);
  };
  uint64_t rows = 0;
  try {
    rows = refreshInTurn(view, method, refresh.extent, context);
  } catch (const Error& error) {
    refresh.error = error.what();
    note();
    throw;
  }
  if (!refresh.extent.empty() || method != RefreshMethod::IfStale ||
      !view.lastRefresh.error.empty()) {
    refresh.extent = refresh.extent.empty() ? "NOT_REFRESH" : refresh.extent;
    note();
  }
  return rows;
}

bool followWrites(std::span<PendingWrite* const> writes, std::vector<PendingWritePtr>& added,
                  std::vector<std::unique_lock<TableTurn>>& turns, StatementContext& context) {
  const ViewList all = context.engine().views().newest();
  std::optional<TableChange> change;
  std::optional<int64_t> before;
  TablePtr base;
  for (const ViewEntry& entry : *all) {
    if (entry.base != writes.front()->turn().table()) {
      continue;
    }
    std::optional<PinnedView> view = pinNewest(entry, context);
    if (view) {
      turns.push_back(awaitTurn(view->rows->turn(), context));
      // A compaction may have moved its rows meanwhile.
      view = pinNewest(entry, context);
    }
    if (view && !base) {
      base = view->base;
      before = dynamic_cast<const InternalTable&>(*base).lastChange();
      change = dynamic_cast<const InternalTable&>(*base).changeBy(writes);
    }
    if (!view || !before || !change) {
      return false;
    }
    view->base = base;
    try {
      ViewWork work(*view, context);
      std::vector<PendingWritePtr> own =
          work.write(planUpkeep(*view, *change, work.planning()), {{entry.base, *before}});
      addKeyMerge(own, context);
      added.append_range(own | std::views::as_rvalue);
    } catch (const Error& error) {
      throw error.within(fmt::format("Materialized view '{}'", view->name.table));
    }
  }
  return true;
}

}  // namespace tarn
