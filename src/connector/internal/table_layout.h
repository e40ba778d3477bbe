// A table's definition, and the ids by which its files know its fields.
#pragma once

#include <cstdint>
#include <vector>

#include "catalog/table_definition.h"
#include "meta/table_records.h"

namespace tarn {

/// A plain, serializable value.
struct TableLayout {
  TableDefinition definition;
  /// Of all fields, depth first, and of the columns alone.
  std::vector<int32_t> fieldIds;
  std::vector<int32_t> columnIds;
};

/// Numbers the fields of a new table.
TableRecord recordOf(const TableDefinition& definition);

TableLayout layoutOf(const TableRecord& record);

}  // namespace tarn
