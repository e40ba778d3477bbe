// One version of an internal table or view.
#pragma once

#include <memory>
#include <string>

#include "catalog/internal_catalog.h"
#include "connector/internal/warehouse.h"

namespace tarn {

/// `name` is for EXPLAIN and errors.
std::shared_ptr<const InternalTable> openStoredTable(WarehousePtr warehouse, std::string name,
                                                     int64_t id, const TableRecord& record);

}  // namespace tarn
