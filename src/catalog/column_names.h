#pragma once

#include <ranges>
#include <string>
#include <vector>

#include "catalog/table.h"

namespace tarn {

inline std::vector<std::string> columnNamesOf(const Table& table) {
  return {std::from_range, table.reference().schema | std::views::transform(&Field::name)};
}

}  // namespace tarn
