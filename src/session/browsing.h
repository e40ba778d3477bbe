// What completion and the console ask about catalogs and functions. They ask by SHOW statements, so
// each user sees what those would list.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tarn {

class Session;

/// Text by label. A NULL is left out.
using ShownRow = std::map<std::string, std::string, std::less<>>;

std::vector<ShownRow> shownRows(Session& session, std::string_view statement);

struct NameEntry {
  std::string name;
  /// Of a catalog or a column, its type. Of a table, "table" or "view".
  std::string type;
};

/// What lies within the name that `path` has the first parts of: catalogs if it is empty, and then
/// databases, tables and columns.
std::vector<NameEntry> namesWithin(Session& session, std::span<const std::string> path);

}  // namespace tarn
