#include "connector/internal/stored_table.h"

#include <mutex>
#include <utility>

#include "connector/internal/definition_records.h"
#include "connector/internal/registered_write.h"

namespace tarn {
namespace {

class StoredTable final : public InternalTable {
 public:
  StoredTable(WarehousePtr warehouse, std::string name, int64_t id, const TableRecord& record)
      : warehouse_(std::move(warehouse)),
        name_(std::move(name)),
        version_{id, record.version},
        definition_(definitionOf(record)) {}

  const TableDefinition* definition() const override { return &definition_; }

  const TableReference& reference() const override { return rows().reference(); }
  Pushdown offer(const Expr& predicate) const override { return rows().offer(predicate); }
  double estimatedRows() const override { return rows().estimatedRows(); }
  std::optional<uint64_t> exactRows() const override { return rows().exactRows(); }
  ColumnStatistics statistics(ColumnId column) const override { return rows().statistics(column); }
  ColumnPtr sample(ColumnId column) const override { return rows().sample(column); }

  TablePtr withRowIds() const override {
    return warehouse_->open(name_, definition_, files(), /*withRowIds=*/true);
  }

  PendingWritePtr beginWrite(WriteKind kind) const override {
    using enum WriteKind;
    const WriteRecord record{
        .table = version_.table,
        .requiredVersion = kind == Rewrite ? std::optional(version_.version) : std::nullopt,
        .removesAll = kind == Overwrite || kind == Rewrite};
    return std::make_unique<RegisteredWrite>(
        warehouse_, kind, definition_, record,
        kind == Update || kind == Delete ? files() : std::vector<FileRecord>());
  }

  TableTurn& turn() const override { return warehouse_->turn(version_.table); }

  bool redefine(const TableDefinition& definition) const override {
    return warehouse_->tables().redefine(version_, recordOf(definition));
  }

  bool rename(std::string_view name) const override {
    return warehouse_->tables().rename(version_.table, name);
  }

  void replaceWith(const InternalTable& other, bool swap) const override {
    warehouse_->tables().replace(version_.table,
                                 dynamic_cast<const StoredTable&>(other).version_.table,
                                 swap ? 0 : Warehouse::now());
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

  const Table& rows() const {
    const std::scoped_lock lock(mutex_);
    if (!rows_) {
      rows_ = warehouse_->open(name_, definition_, files(), /*withRowIds=*/false);
    }
    return *rows_;
  }

  WarehousePtr warehouse_;
  std::string name_;
  TableVersion version_;
  TableDefinition definition_;
  mutable std::mutex mutex_;
  mutable TablePtr rows_;
};

}  // namespace

std::shared_ptr<const InternalTable> openStoredTable(WarehousePtr warehouse, std::string name,
                                                     int64_t id, const TableRecord& record) {
  return std::make_shared<StoredTable>(std::move(warehouse), std::move(name), id, record);
}

}  // namespace tarn
