#pragma once

#include "catalog/table_resolver.h"
#include "meta/access_records.h"

namespace tarn {

inline Securable securable(const TableName& name) {
  return {name.catalog, name.database, name.table};
}

}  // namespace tarn
