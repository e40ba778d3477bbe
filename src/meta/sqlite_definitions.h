// A table's definition as rows of the metadata store. Each of these runs within a transaction.
#pragma once

#include "meta/sqlite.h"
#include "meta/table_records.h"

namespace tarn {

/// The table has its own row already, which holds its comment.
void insertDefinition(Sqlite& database, int64_t table, const TableRecord& record);
/// After the keys that the table has. Its columns exist.
void insertKey(Sqlite& database, int64_t table, const TableKey& key);

TableRecord selectDefinition(Sqlite& database, int64_t table);

}  // namespace tarn
