// What SHOW and information_schema both say of a table, in MySQL's terms.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/table_definition.h"

namespace tarn {

/// The part that a column plays, such as "UNI"; may be empty.
std::string_view keyRoleOf(const std::string& column, const TableDefinition& table);

/// A literal comes without its quotes.
std::optional<std::string> shownDefault(const ColumnDefinition& column);

/// Without its secrets. Text in another sql_mode is rewritten in the default one, which may change
/// its labels.
std::string querySql(const ViewSource& source);

struct ShownIndex {
  std::string name;
  bool isUnique = false;
  TableKey key;

  bool isPrimary() const { return name == "PRIMARY"; }
};

/// The declared ones, and the key on which rows merge, which is PRIMARY unless another is. That
/// comes first.
std::vector<ShownIndex> indexesOf(const TableDefinition& table);

}  // namespace tarn
