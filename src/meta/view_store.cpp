#include "meta/view_store.h"

#include <ranges>
#include <utility>

#include "meta/sql_database.h"

namespace tarn {
namespace {

/// Of the columns refreshes_on to is_paused, which come first.
RefreshPolicy policyIn(const SqlRow& row) {
  return {.trigger = static_cast<RefreshTrigger>(row.integer(0)),
          .isComplete = row.integer(1) != 0,
          .startsAt = row.integer(2),
          .interval = row.integer(3),
          .isPaused = row.integer(4) != 0};
}

}  // namespace

std::vector<ViewEntry> ViewStore::list() {
  std::vector<ViewEntry> views;
  for (const SqlRow& row : database_.query(
           "SELECT refreshes_on, is_complete, starts_at, repeats_after, is_paused, t.id, d.name, "
           "t.name, base_id, coalesce(b.name, ''), coalesce(started_at, 0), coalesce(ended_at, 0), "
           "coalesce(extent, ''), coalesce(error, ''), coalesce(s.name, '') "
           "FROM materialized_views v JOIN tables t ON t.id = v.table_id "
           "JOIN databases d ON d.id = t.database_id LEFT JOIN tables b ON b.id = base_id "
           "LEFT JOIN view_refreshes r ON r.table_id = t.id "
           "LEFT JOIN view_sources s ON s.table_id = t.id "
           "WHERE t.hidden_since = 0 ORDER BY t.id, s.position")) {
    if (views.empty() || views.back().id != row.integer(5)) {
      views.push_back(
          {.id = row.integer(5),
           .database = row.text(6),
           .table = row.text(7),
           .base = row.integer(8),
           .refresh = policyIn(row),
           .baseTable = row.text(9),
           .lastRefresh = {row.integer(10), row.integer(11), row.text(12), row.text(13)}});
    }
    if (!row.text(14).empty()) {
      views.back().sources.push_back(row.text(14));
    }
  }
  return views;
}

void ViewStore::noteRefresh(int64_t view, const ViewRefresh& refresh) {
  database_.changeUnsynced([&](SqlConnection& database) {
    if (database.run("SELECT 1 FROM tables WHERE id = ?", {view}).empty()) {
      return false;
    }
    database.run("DELETE FROM view_refreshes WHERE table_id = ?", {view});
    database.run(
        "INSERT INTO view_refreshes (table_id, started_at, ended_at, extent, error) "
        "VALUES (?, ?, ?, ?, ?)",
        {view, refresh.startedAt, refresh.endedAt, refresh.extent, refresh.error});
    return true;
  });
}

void insertMaterialization(SqlConnection& database, const SecretBox& secrets, int64_t table,
                           const Materialization& view) {
  const RefreshPolicy& refresh = view.refresh;
  database.run(
      "INSERT INTO materialized_views (table_id, query, sql_mode, catalog_name, database_name, "
      "time_zone, base_id, partition_column, refreshes_on, is_complete, starts_at, repeats_after, "
      "is_paused, definer_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {table, secrets.sealIfSecret(database, view.query.sql), view.query.sqlMode,
       view.query.catalog, view.query.database, view.timeZone, view.base, view.partitionColumn,
       std::to_underlying(refresh.trigger), refresh.isComplete ? 1 : 0, refresh.startsAt,
       refresh.interval, refresh.isPaused ? 1 : 0, view.query.definer});
  for (const auto& [position, name] : std::views::enumerate(view.sources)) {
    database.run("INSERT INTO view_sources (table_id, position, name) VALUES (?, ?, ?)",
                 {table, position, name});
  }
}

std::optional<Materialization> selectMaterialization(SqlConnection& database,
                                                     const SecretBox& secrets, int64_t table) {
  const SqlRows found = database.run(
      "SELECT refreshes_on, is_complete, starts_at, repeats_after, is_paused, query, sql_mode, "
      "catalog_name, database_name, time_zone, base_id, partition_column, definer_id "
      "FROM materialized_views WHERE table_id = ?",
      {table});
  if (found.empty()) {
    return std::nullopt;
  }
  const SqlRow& row = found.front();
  Materialization view{.query = {.sql = secrets.open(database, row.text(5)),
                                 .sqlMode = row.text(6),
                                 .catalog = row.text(7),
                                 .database = row.text(8),
                                 .renamesColumns = true,
                                 .definer = row.integer(12)},
                       .timeZone = row.text(9),
                       .base = row.integer(10),
                       .partitionColumn = row.text(11),
                       .refresh = policyIn(row)};
  for (const SqlRow& source : database.run(
           "SELECT name FROM view_sources WHERE table_id = ? ORDER BY position", {table})) {
    view.sources.push_back(source.text(0));
  }
  return view;
}

}  // namespace tarn
