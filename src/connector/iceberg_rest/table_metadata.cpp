#include "connector/iceberg_rest/table_metadata.h"

#include "connector/iceberg/write/new_metadata.h"
#include "connector/lake/json_tree.h"
#include "vector/calendar.h"

namespace tarn::iceberg_rest {
namespace {

/// A snapshot stands alone, so it replaces whatever a reader has seen before.
JsonTree summaryJson(const FileTotals& data, const FileTotals& deletes) {
  return {{"operation", "overwrite"},
          {"total-data-files", std::to_string(data.files)},
          {"total-records", std::to_string(data.rows)},
          {"total-delete-files", std::to_string(deletes.files)},
          {"total-position-deletes", std::to_string(deletes.rows)},
          {"total-equality-deletes", "0"},
          {"total-files-size", std::to_string(data.bytes + deletes.bytes)}};
}

}  // namespace

std::string schemaJson(const TableDefinition& table, int64_t schemaId) {
  // No field is required, not even a NOT NULL column, since the files declare them all optional.
  std::vector<ColumnDefinition> columns = table.columns;
  for (ColumnDefinition& column : columns) {
    column.nullable = true;
  }
  return iceberg::schemaJson(columns, schemaId);
}

std::string metadataJson(const TableDefinition& table, const Snapshot& snapshot,
                         const TableMetadata& metadata) {
  const int64_t millis = snapshot.committedAt / kMicrosPerMilli;
  const JsonTree current = {{"snapshot-id", snapshot.id},
                            {"sequence-number", snapshot.sequenceNumber},
                            {"timestamp-ms", millis},
                            {"schema-id", snapshot.schemaId},
                            {"manifest-list", metadata.manifestList},
                            {"summary", summaryJson(metadata.data, metadata.deletes)}};
  const JsonTree unpartitioned = {{"spec-id", 0}, {"fields", JsonTree::array()}};
  const JsonTree unsorted = {{"order-id", 0}, {"fields", JsonTree::array()}};
  const JsonTree logEntry = {{"snapshot-id", snapshot.id}, {"timestamp-ms", millis}};
  // This tells the tools that expire snapshots or remove orphans that the files are not theirs.
  JsonTree properties = {{"gc.enabled", "false"}};
  if (!table.options.comment.empty()) {
    properties["comment"] = table.options.comment;
  }
  return jsonText({{"format-version", 2},
                   {"table-uuid", metadata.uuid},
                   {"location", metadata.location},
                   {"last-sequence-number", snapshot.sequenceNumber},
                   {"last-updated-ms", millis},
                   {"last-column-id", table.options.lastFieldId},
                   {"current-schema-id", snapshot.schemaId},
                   {"schemas", JsonTree::array({parseTree(snapshot.schema)})},
                   {"default-spec-id", 0},
                   {"partition-specs", JsonTree::array({unpartitioned})},
                   {"last-partition-id", iceberg::kNoPartitionField},
                   {"default-sort-order-id", 0},
                   {"sort-orders", JsonTree::array({unsorted})},
                   {"properties", properties},
                   {"current-snapshot-id", snapshot.id},
                   {"refs", {{"main", {{"snapshot-id", snapshot.id}, {"type", "branch"}}}}},
                   {"snapshots", JsonTree::array({current})},
                   {"snapshot-log", JsonTree::array({logEntry})},
                   {"metadata-log", JsonTree::array()}});
}

}  // namespace tarn::iceberg_rest
