// SHOW PARTITIONS and SHOW VERSIONS, and ADMIN COMPACT TABLE.
#include <fmt/ranges.h>

#include "catalog/bucketing.h"
#include "catalog/partitioning.h"
#include "function/time_zone.h"
#include "session/statements/listing.h"
#include "session/statements/own_tables.h"
#include "session/statements/statements.h"

namespace tarn {
namespace {

std::shared_ptr<const InternalTable> ownTable(const TableName& name, StatementContext& context) {
  auto table = std::dynamic_pointer_cast<const InternalTable>(context.tables().table(name));
  if (!table || table->definition()->options.view) {
    throwUser(ErrorCode::WrongObject, "'{}' is not one of Tarn's own tables", name.table);
  }
  return table;
}

Value timeOf(const VersionRecord& version, StatementContext& context) {
  return Value::integer(Type::dateTime(Type::kMaxDateTimeScale),
                        LocalClock(context.settings().timeZone).toLocal(version.committedAt));
}

Value keyColumns(const TableKey* key) {
  return Value::string(key == nullptr ? "" : fmt::to_string(fmt::join(key->columns, ", ")));
}

Value number(uint64_t value) {
  return Value::bigInt(static_cast<int64_t>(value));
}

}  // namespace

/// As in Doris, a table that is not partitioned shows one partition with its own name.
Result run(const ast::ShowPartitions& statement, StatementContext& context) {
  const TableName name = context.tables().qualify(statement.table);
  const auto table = ownTable(name, context);
  const TableDefinition& definition = *table->definition();
  const TableKey* key = definition.partitionKey();
  const TableKey* distribution = definition.findKey(KeyKind::Distribution);
  const uint32_t buckets = Bucketing::of(definition).transform(&Bucketing::count).value_or(1);
  const std::vector<VersionRecord> versions = table->versions();
  const VersionRecord newest = versions.empty() ? VersionRecord() : versions.back();
  std::map<int64_t, PartitionUsage> usage = table->usage();
  std::vector<Result::Row> rows;
  for (const Partition& partition :
       key != nullptr ? definition.partitions : std::vector<Partition>{{.name = name.table}}) {
    const PartitionUsage& used = usage[partition.id];
    rows.push_back({number(partition.id), Value::string(partition.name), number(newest.version),
                    timeOf(newest, context), Value::string("NORMAL"), keyColumns(key),
                    Value::string(key != nullptr ? valuesText(partition, *key) : ""),
                    keyColumns(distribution), number(buckets), number(1),
                    Value::string(formatBytes(used.bytes)), number(used.rows), number(used.files)});
  }
  using enum TypeKind;
  return selectFrom({{"PartitionId", BigInt},
                     {"PartitionName", String},
                     {"VisibleVersion", BigInt},
                     {"VisibleVersionTime", Type::dateTime(Type::kMaxDateTimeScale)},
                     {"State", String},
                     {"PartitionKey", String},
                     {"Range", String},
                     {"DistributionKey", String},
                     {"Buckets", BigInt},
                     {"ReplicationNum", BigInt},
                     {"DataSize", String},
                     {"RowCount", BigInt},
                     {"FileCount", BigInt}},
                    rows, statement.clauses, context);
}

Result run(const ast::ShowVersions& statement, StatementContext& context) {
  std::vector<Result::Row> rows;
  for (const VersionRecord& version :
       ownTable(context.tables().qualify(statement.table), context)->versions()) {
    rows.push_back(
        {number(version.version), timeOf(version, context), Value::string(version.operation)});
  }
  return selectFrom({{"Version", TypeKind::BigInt},
                     {"CommitTime", Type::dateTime(Type::kMaxDateTimeScale)},
                     {"Operation", TypeKind::String}},
                    rows, statement.clauses, context);
}

Result run(const ast::CompactTable& statement, StatementContext& context) {
  requireNoTransaction("ADMIN COMPACT", context);
  const TableName name = context.tables().qualify(statement.table);
  catalogToChange(name.catalog, context);
  ownTable(name, context)->compact(statement.partitions, *context.cancellation());
  return {};
}

}  // namespace tarn
