// A table's definition as rows of the metadata store. Each of these runs within a transaction.
#pragma once

#include <span>

#include "meta/secret_box.h"
#include "meta/sql_connection.h"
#include "meta/table_records.h"

namespace tarn {

bool isNameTaken(SqlConnection& database, int64_t databaseId, std::string_view name);

/// In place of any that the table had. It has its own row already.
void storeDefinition(SqlConnection& database, const SecretBox& secrets, int64_t table,
                     const TableRecord& record);
TableRecord selectDefinition(SqlConnection& database, const SecretBox& secrets, int64_t table);

/// storeDefinition() leaves the partitions to these two.
void insertPartition(SqlConnection& database, int64_t table, const PartitionRecord& partition);
/// `version` is the one that the change makes.
void changePartitions(SqlConnection& database, TableVersion version,
                      std::span<const PartitionRecord> partitions, int64_t now);

}  // namespace tarn
