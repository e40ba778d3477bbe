// The catalog `internal`, over a warehouse. docs/tables.md describes what it stores.
#pragma once

#include <memory>

#include "catalog/internal_catalog.h"
#include "connector/internal/warehouse.h"

namespace tarn {

std::shared_ptr<const InternalCatalog> makeInternalCatalog(WarehousePtr warehouse);

}  // namespace tarn
