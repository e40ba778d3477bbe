#pragma once

#include <memory>

#include "meta/sqlite_file.h"
#include "meta/table_store.h"

namespace tarn {

/// `file` must outlive it.
std::unique_ptr<TableStore> makeSqliteTableStore(SqliteFile& file);

}  // namespace tarn
