#include "connector/internal/stored_table.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "connector/internal/compaction.h"
#include "connector/internal/definition_records.h"
#include "connector/internal/registered_write.h"
#include "connector/internal/stamped_versions.h"

namespace tarn {
namespace {

class StoredTable final : public InternalTable {
 public:
  /// Without `files`, it has those of the version.
  StoredTable(WarehousePtr warehouse, std::string name, TableState state, DefinitionPtr definition,
              std::optional<std::vector<FileRecord>> files = std::nullopt)
      : warehouse_(std::move(warehouse)),
        store_(warehouse_->tables()),
        name_(std::move(name)),
        state_(state),
        definition_(std::move(definition)),
        files_(std::move(files)) {}

  const TableDefinition* definition() const override { return definition_.get(); }

  const TableReference& reference() const override { return rows().reference(); }
  Pushdown offer(const Expr& predicate) const override { return rows().offer(predicate); }
  double estimatedRows() const override { return rows().estimatedRows(); }
  std::optional<uint64_t> exactRows() const override { return rows().exactRows(); }
  ColumnStatistics statistics(ColumnId column) const override { return rows().statistics(column); }
  ColumnPtr sample(ColumnId column) const override { return rows().sample(column); }
  TableReference referenceFor(std::span<const ExprPtr> predicates) const override {
    return rows().referenceFor(predicates);
  }

  int64_t id() const override { return state_.current.table; }
  std::optional<int64_t> lastChange() const override { return stamped().lastChange(); }
  std::string provenance() const override { return stamped().provenance(); }

  std::string rowsVersion() const override {
    return files_ ? reference().version : stamped().ofTable();
  }

  std::shared_ptr<const TablePartitions> partitions() const override {
    if (files_ || definition_->partitionKey() == nullptr) {
      return nullptr;
    }
    return partitionsOf(warehouse_, name_, definition_, rowFiles(), stamped());
  }

  TablePtr asOf(const TimeTravel& when) const override {
    const std::vector<VersionRecord> kept = versions();
    const auto after = std::ranges::find_if(kept, [&](const VersionRecord& record) {
      return when.version ? record.version > *when.version : record.committedAt > when.instant;
    });
    if (when.reference || after == kept.begin() ||
        (when.version && std::prev(after)->version != *when.version)) {
      throwUser(ErrorCode::WrongArguments,
                "Table '{}' has no {} within --retention. SHOW VERSIONS FROM lists those it has",
                name_, when.describe());
    }
    TableState past = state_;
    past.current.version = std::prev(after)->version;
    return std::make_shared<StoredTable>(warehouse_, name_, past, definition_);
  }

  TablePtr inPartitions(std::span<const std::string> names) const override {
    const std::set<int64_t> ids = idsOf(names);
    std::vector<FileRecord> files = allFiles();
    std::erase_if(files,
                  [&](const FileRecord& file) { return !ids.contains(file.place.partition); });
    return std::make_shared<StoredTable>(warehouse_, name_, state_, definition_, std::move(files));
  }

  TablePtr withRowIds() const override {
    return openTableRows(warehouse_, name_,
                         std::make_shared<TableDefinition>(withRowIdColumn(*definition_)),
                         rowFiles());
  }

  std::shared_ptr<const InternalTable> after(std::span<PendingWrite* const> writes) const override {
    return storedAfter(writes);
  }

  std::optional<TableChange> changeBy(std::span<PendingWrite* const> writes) const override {
    const std::shared_ptr<const StoredTable> changed = storedAfter(writes);
    if (!changed) {
      return std::nullopt;
    }
    const std::vector<FileRecord> before = rowFiles();
    std::vector<FileRecord> added = changed->rowFiles();
    std::vector<FileRecord> touched = before;
    eraseFiles(touched, added);
    eraseFiles(added, before);
    const bool onlyAdds = touched.empty();
    touched.append_range(added);
    return TableChange{.after = changed,
                       .rowsVersion = stamped().after(writes.back()->id()),
                       .touched = openTableRows(warehouse_, name_, definition_, std::move(touched)),
                       .onlyAdds = onlyAdds};
  }

  PendingWritePtr beginWrite(const WriteRequest& request) const override {
    using enum WriteKind;
    const WriteKind kind = request.kind;
    const std::set<int64_t> named = idsOf(request.partitions);
    WriteRecord record{.table = id()};
    if (kind == Rewrite) {
      record.requiredVersion = state_.current.version;
    }
    if (kind == Overwrite || kind == Rewrite) {
      record.removesAll = named.empty() && !request.sparesOtherPartitions;
      record.emptiedPartitions.append_range(named);
    }
    return RegisteredWrite::begin(
        warehouse_, request, *definition_, std::move(record),
        kind == Update || kind == Delete ? rowFiles() : std::vector<FileRecord>());
  }

  TableTurn& turn() const override { return *turn_; }

  std::vector<VersionRecord> versions() const override {
    std::vector<VersionRecord> kept = store_.versions(id(), warehouse_->cutoff());
    std::erase_if(kept,
                  [&](const auto& record) { return record.version > state_.current.version; });
    return kept;
  }

  std::map<int64_t, PartitionUsage> usage() const override {
    std::map<int64_t, PartitionUsage> usage;
    for (const FileRecord& file : rowFiles()) {
      PartitionUsage& used = usage[file.place.partition];
      used = {used.rows + file.liveRows(), used.bytes + file.data.bytes, used.files + 1};
    }
    return usage;
  }

  void compact(std::span<const std::string> partitions,
               const Cancellation& cancellation) const override {
    const CompactionTask task{id(), kFullCompaction, idsOf(partitions), WritePurpose::Plain};
    // The first pass may move rows into buckets, where the second merges them.
    for (int pass = 0; pass < 2; ++pass) {
      if (!tarn::compact(warehouse_, task, cancellation)) {
        throwUser(ErrorCode::WriteConflict,
                  "Table '{}' cannot be compacted while a transaction is changing its rows", name_);
      }
    }
  }

  bool redefine(const TableDefinition& definition) const override {
    return store_.redefine(state_, recordOf(definition), Warehouse::now());
  }

  bool rename(std::string_view name) const override { return store_.rename(id(), name); }

  void replaceWith(const InternalTable& other, bool swap) const override {
    store_.replace(id(), dynamic_cast<const StoredTable&>(other).id(), swap ? 0 : Warehouse::now());
  }

  void drop(bool force) const override {
    store_.hideTable(id(), force ? kLongAgo : Warehouse::now());
    if (force) {
      warehouse_->cleanUp(id());
    }
  }

 private:
  std::shared_ptr<const StoredTable> storedAfter(std::span<PendingWrite* const> writes) const {
    std::vector<FileRecord> files = allFiles();
    for (RegisteredWrite* write : registered(writes)) {
      if (!write->applyTo(files)) {
        return nullptr;
      }
    }
    return std::make_shared<StoredTable>(warehouse_, name_, state_, definition_, std::move(files));
  }

  std::set<int64_t> idsOf(std::span<const std::string> names) const {
    std::set<int64_t> ids;
    for (const std::string& name : names) {
      ids.insert(definition_->partitions[definition_->partitionNamed(name)].id);
    }
    return ids;
  }

  /// These two always give the same list, in the same order.
  std::vector<FileRecord> allFiles() const {
    return files_ ? *files_ : store_.files(state_.current);
  }

  std::vector<FileRecord> rowFiles() const {
    std::vector<FileRecord> files = allFiles();
    std::erase_if(files, [](const FileRecord& file) { return file.place.holdsTombstones; });
    return files;
  }

  const Table& rows() const {
    const std::scoped_lock lock(mutex_);
    if (!rows_) {
      rows_ = openTableRows(warehouse_, name_, definition_, rowFiles());
    }
    return *rows_;
  }

  const StampedVersions& stamped() const {
    const std::scoped_lock lock(mutex_);
    if (!stamped_) {
      stamped_.emplace(state_.current, *definition_, store_.stamps(id()));
    }
    return *stamped_;
  }

  WarehousePtr warehouse_;
  TableStore& store_;
  std::string name_;
  TableState state_;
  std::shared_ptr<TableTurn> turn_ = warehouse_->turn(state_.current.table);
  DefinitionPtr definition_;
  std::optional<std::vector<FileRecord>> files_;
  mutable std::mutex mutex_;
  mutable TablePtr rows_;
  mutable std::optional<StampedVersions> stamped_;
};

}  // namespace

std::shared_ptr<const InternalTable> openStoredTable(WarehousePtr warehouse, std::string name,
                                                     TableState state, DefinitionPtr definition) {
  return std::make_shared<StoredTable>(std::move(warehouse), std::move(name), state,
                                       std::move(definition));
}

}  // namespace tarn
