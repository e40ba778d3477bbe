#include "connector/iceberg/listings.h"

#include "connector/iceberg/manifests.h"
#include "vector/calendar.h"

namespace tarn::iceberg {
namespace {

Value textOf(const auto& node) {
  return node ? Value::string(std::string(node.text())) : Value::null(TypeKind::String);
}

Value idValue(const Json& id) {
  return id ? Value::bigInt(id.idOr(0)) : Value::null(TypeKind::BigInt);
}

}  // namespace

LakeListing listSnapshots(const Metadata& table) {
  const Type time = Type::dateTime(Type::kMaxDateTimeScale);
  const Type summary = Type::map(TypeKind::String, TypeKind::String);
  LakeListing listing{.schema = {{"committed_at", time},
                                 {"snapshot_id", TypeKind::BigInt},
                                 {"parent_id", TypeKind::BigInt},
                                 {"operation", TypeKind::String},
                                 {"manifest_list", TypeKind::String},
                                 {"summary", summary}}};
  LocalClock clock(table.storage().settings().timeZone);
  for (const Json& snapshot : table.snapshots()) {
    std::vector<Value> entries;
    for (const auto& [key, value] : snapshot["summary"].entries()) {
      if (key != "operation") {
        entries.push_back(Value::string(std::string(key)));
        entries.push_back(Value::string(value.spelling()));
      }
    }
    const int64_t millis = std::clamp<int64_t>(snapshot["timestamp-ms"].integer(), 0,
                                               (kMaxDateTime - kMicrosPerDay) / kMicrosPerMilli);
    listing.rows.push_back(
        {Value::integer(time, clock.toLocal(millis * kMicrosPerMilli)),
         idValue(snapshot["snapshot-id"]), idValue(snapshot["parent-snapshot-id"]),
         textOf(snapshot["summary"]["operation"]), textOf(snapshot["manifest-list"]),
         Value::nested(summary, std::move(entries))});
  }
  return listing;
}

LakeListing listFiles(const Metadata& table) {
  LakeListing listing{.schema = {{"content", TypeKind::Int},
                                 {"file_path", TypeKind::String},
                                 {"file_format", TypeKind::String},
                                 {"spec_id", TypeKind::Int},
                                 {"record_count", TypeKind::BigInt},
                                 {"file_size_in_bytes", TypeKind::BigInt}}};
  const ManifestList list = ManifestList::of(table, table.currentSnapshot());
  forEachEntry(table, list.manifests, [&](const Entry& entry) {
    listing.rows.push_back({Value::integer(TypeKind::Int, std::to_underlying(entry.content)),
                            textOf(entry.file["file_path"]), textOf(entry.file["file_format"]),
                            Value::integer(TypeKind::Int, entry.specId),
                            Value::bigInt(entry.file["record_count"].integer()),
                            Value::bigInt(entry.file["file_size_in_bytes"].integer())});
  });
  return listing;
}

}  // namespace tarn::iceberg
