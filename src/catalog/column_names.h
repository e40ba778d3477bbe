#pragma once

#include <ranges>
#include <string>
#include <vector>

#include "catalog/table.h"
#include "catalog/table_definition.h"
#include "catalog/table_resolver.h"

namespace tarn {

inline std::vector<std::string> columnNamesOf(const Table& table) {
  return {std::from_range, table.reference().schema | std::views::transform(&Field::name)};
}

inline std::vector<std::string> columnNamesOf(const TableDefinition& table) {
  return {std::from_range, table.columns | std::views::transform(&ColumnDefinition::name)};
}

/// None if there is no such table.
inline std::vector<std::string> columnNamesIfAny(const TableName& name, TableResolver& tables) {
  const TablePtr table = tables.find(name);
  return table ? columnNamesOf(*table) : std::vector<std::string>();
}

}  // namespace tarn
