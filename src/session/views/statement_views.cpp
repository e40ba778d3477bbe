#include "session/views/statement_views.h"

#include <algorithm>

#include "session/access/access_control.h"
#include "session/statement_context.h"
#include "session/views/view_directory.h"

namespace tarn {

std::vector<PinnedView> StatementViews::viewsOver(std::span<const std::string> tables) {
  if (tables.empty()) {
    return {};
  }
  const auto isRead = [&](const std::string& table) {
    return std::ranges::contains(tables, table);
  };
  std::vector<PinnedView> views;
  const ViewList all = context_.engine().views().since(context_.catalogs().changeCount);
  for (const ViewEntry& entry : *all) {
    const TableName name = nameOf(entry);
    const std::vector<std::string> sources =
        entry.base == 0
            ? entry.sources
            : std::vector{fmt::format("{}.{}.{}", name.catalog, name.database, entry.baseTable)};
    if (std::ranges::none_of(sources, isRead)) {
      continue;
    }
    if (const auto other = std::ranges::find_if_not(sources, isRead); other != sources.end()) {
      report(name, fmt::format("not used, as it also reads '{}'", *other));
      continue;
    }
    // Either may have been dropped, or have given its name to another, since the list was made.
    const auto pin = [&](const std::string& table) {
      return std::static_pointer_cast<const InternalTable>(
          context_.tables().find({name.catalog, name.database, table}));
    };
    const PinnedView view{name, pin(entry.table), entry.base == 0 ? nullptr : pin(entry.baseTable)};
    if (view.rows && view.rows->id() == entry.id && (entry.base == 0 || view.base)) {
      views.push_back(view);
    }
  }
  return views;
}

TableResolver& StatementViews::tables() {
  return context_.tables();
}

void StatementViews::report(const TableName& view, std::string verdict) {
  if (context_.access().sees(securable(view))) {
    explanation_.push_back(
        fmt::format("Materialized view {}.{}: {}", view.database, view.table, verdict));
  }
}

}  // namespace tarn
