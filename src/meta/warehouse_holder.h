// Telling a SQLite store from its copies, which have its identity and name its warehouse.
//
// The table `warehouse_holder` says which file last used that warehouse. It lies outside the
// numbered schema: a store is whole without it, and a cluster has none.
#pragma once

#include <filesystem>

#include "meta/sql_database.h"

namespace tarn {

/// Throws if `store`, which lies in `file`, is a copy, and the original is still in its place.
/// Otherwise it is the original from now on. A store that names no warehouse is left alone.
void holdNamedWarehouse(SqlDatabase& store, const std::filesystem::path& file);

}  // namespace tarn
