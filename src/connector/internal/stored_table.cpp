#include "connector/internal/stored_table.h"

#include <mutex>
#include <utility>

#include "connector/filescan/file_table.h"
#include "connector/internal/registered_write.h"

namespace tarn {
namespace {

class StoredTable final : public InternalTable {
 public:
  StoredTable(WarehousePtr warehouse, std::string name, TableVersion version)
      : warehouse_(std::move(warehouse)),
        name_(std::move(name)),
        version_(version),
        layout_(layoutOf(warehouse_->tables().definition(version.table))) {}

  const TableDefinition* definition() const override { return &layout_.definition; }

  const TableReference& reference() const override { return rows().reference(); }
  Pushdown offer(const Expr& predicate) const override { return rows().offer(predicate); }
  double estimatedRows() const override { return rows().estimatedRows(); }
  ColumnStatistics statistics(ColumnId column) const override { return rows().statistics(column); }
  ColumnPtr sample(ColumnId column) const override { return rows().sample(column); }

  TablePtr withRowIds() const override {
    PinnedFiles pinned = warehouse_->pin(layout_, files());
    pinned.declared->schema.push_back({std::string(kRowIdColumn), TypeKind::BigInt});
    pinned.declared->fieldIds.push_back(DeclaredLayout::kRowIdField);
    return openFileTable(warehouse_->files(), name_, std::move(pinned), {});
  }

  PendingWritePtr beginWrite(WriteKind kind) const override {
    using enum WriteKind;
    const WriteRecord record{
        .table = version_.table,
        .requiredVersion = kind == Rewrite ? std::optional(version_.version) : std::nullopt,
        .removesAll = kind == Overwrite || kind == Rewrite};
    return std::make_unique<RegisteredWrite>(
        warehouse_, kind, layout_, record,
        kind == Update || kind == Delete ? files() : std::vector<FileRecord>());
  }

  std::recursive_timed_mutex& turn() const override { return warehouse_->turn(version_.table); }

  bool addIndex(const TableKey& index) const override {
    return warehouse_->tables().addIndex(version_.table, index);
  }

  bool dropIndex(std::string_view name) const override {
    return warehouse_->tables().removeIndex(version_.table, name);
  }

  void drop(bool force) const override {
    warehouse_->tables().hideTable(version_.table, force ? kLongAgo : Warehouse::now());
    if (force) {
      warehouse_->cleanUp(version_.table);
    }
  }

 private:
  /// Always the same list, in the same order.
  std::vector<FileRecord> files() const { return warehouse_->tables().files(version_); }

  /// A table holds no instants, so it is the same under any session's settings.
  const Table& rows() const {
    const std::scoped_lock lock(mutex_);
    if (!rows_) {
      rows_ = openFileTable(warehouse_->files(), name_, warehouse_->pin(layout_, files()), {});
    }
    return *rows_;
  }

  WarehousePtr warehouse_;
  std::string name_;
  TableVersion version_;
  TableLayout layout_;
  mutable std::mutex mutex_;
  mutable TablePtr rows_;
};

}  // namespace

std::shared_ptr<const InternalTable> openStoredTable(WarehousePtr warehouse, std::string name,
                                                     TableVersion version) {
  return std::make_shared<StoredTable>(std::move(warehouse), std::move(name), version);
}

}  // namespace tarn
