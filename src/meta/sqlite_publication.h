// Publishing writes: the one step in which a table's files and version change.
#pragma once

#include <span>

#include "meta/sqlite.h"
#include "meta/table_store.h"

namespace tarn {

/// As TableStore::publish(), within a transaction that must be rolled back unless it gives Done.
Publication publishWrites(Sqlite& database, std::span<const WriteRecord> writes, int64_t now);

}  // namespace tarn
