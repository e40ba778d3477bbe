#include "session/browsing.h"

#include <ranges>

#include "session/session.h"
#include "sql/printer.h"

namespace tarn {

std::vector<ShownRow> shownRows(Session& session, std::string_view statement) {
  Result result = session.browse(statement);
  std::vector<ShownRow> rows;
  while (const std::optional<Batch> batch = result.next()) {
    for (size_t row = 0; row < batch->rows; ++row) {
      ShownRow& shown = rows.emplace_back();
      for (const auto& [field, column] : std::views::zip(result.schema(), batch->columns)) {
        if (!column->isNull(row)) {
          shown.emplace(field.name, column->valueAt(row).toString());
        }
      }
    }
  }
  return rows;
}

std::vector<NameEntry> namesWithin(Session& session, std::span<const std::string> path) {
  const std::string within = toSql(ast::Name(std::from_range, path));
  std::vector<NameEntry> names;
  if (path.empty()) {
    for (ShownRow& row : shownRows(session, "SHOW CATALOGS")) {
      names.push_back({row["CatalogName"], row["Type"]});
    }
  } else if (path.size() == 1) {
    for (ShownRow& row : shownRows(session, "SHOW DATABASES FROM " + within)) {
      names.push_back({.name = row["Database"]});
    }
  } else if (path.size() == 2) {
    for (ShownRow& row : shownRows(session, "SHOW FULL TABLES FROM " + within)) {
      const bool isView = row["Table_type"].ends_with("VIEW");
      row.erase("Table_type");
      names.push_back({row.begin()->second, isView ? "view" : "table"});
    }
  } else {
    for (ShownRow& row : shownRows(session, "SHOW COLUMNS FROM " + within)) {
      names.push_back({row["Field"], row["Type"]});
    }
  }
  return names;
}

}  // namespace tarn
