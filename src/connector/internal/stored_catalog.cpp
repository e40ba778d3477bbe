#include "connector/internal/stored_catalog.h"

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "catalog/catalog_set.h"
#include "connector/internal/compaction.h"
#include "connector/internal/definition_records.h"
#include "connector/internal/registered_write.h"
#include "connector/internal/stored_table.h"

namespace tarn {
namespace {

/// Past this many open tables, all are let go; those in use come back at the cost of a few queries.
constexpr size_t kMostOpenTables = 1024;

std::vector<RegisteredWrite*> registered(std::span<PendingWrite* const> pending) {
  std::vector<RegisteredWrite*> writes;
  for (PendingWrite* write : pending) {
    writes.push_back(&dynamic_cast<RegisteredWrite&>(*write));
  }
  return writes;
}

class StoredCatalog final : public InternalCatalog {
 public:
  explicit StoredCatalog(WarehousePtr warehouse)
      : warehouse_(std::move(warehouse)), store_(warehouse_->tables()) {}

  std::vector<std::string> databases() const override { return store_.databases(); }

  std::vector<std::string> tables(std::string_view database) const override {
    return std::ranges::to<std::vector>(store_.tables(database) |
                                        std::views::transform(&TableEntry::name));
  }

  std::vector<std::string> views(std::string_view database) const override {
    return std::ranges::to<std::vector>(store_.tables(database) |
                                        std::views::filter(&TableEntry::isView) |
                                        std::views::transform(&TableEntry::name));
  }

  TablePtr findTable(std::string_view database, std::string_view name,
                     const Settings& /*settings*/) const override {
    const std::optional<TableVersion> current = store_.find(database, name);
    if (!current) {
      return nullptr;
    }
    const std::scoped_lock lock(mutex_);
    if (open_.size() > kMostOpenTables) {
      open_.clear();
    }
    OpenTable& open = open_[current->table];
    if (!open.table || open.version != current->version) {
      const TableRecord record = store_.definition(current->table);
      const std::string fullName = fmt::format("{}.{}.{}", kInternalCatalog, database, name);
      open = {record.version, openStoredTable(warehouse_, fullName, current->table, record)};
    }
    return open.table;
  }

  bool createDatabase(std::string_view name) const override {
    return store_.addDatabase(name, Warehouse::now());
  }

  bool dropDatabase(std::string_view name, bool force) const override {
    const bool dropped = store_.removeDatabase(name, force ? kLongAgo : Warehouse::now());
    if (force) {
      warehouse_->cleanUpAll();
    }
    return dropped;
  }

  bool createTable(std::string_view database, std::string_view name,
                   const TableDefinition& definition, bool replacesView) const override {
    const NameClaim claim = replacesView ? NameClaim::ReplacingView : NameClaim::Now;
    return store_.addTable(database, name, recordOf(definition), claim, Warehouse::now())
        .has_value();
  }

  PendingWritePtr beginTable(std::string_view database, std::string_view name,
                             const TableDefinition& definition) const override {
    const TableRecord record = recordOf(definition);
    const std::optional<int64_t> table =
        store_.addTable(database, name, record, NameClaim::Later, Warehouse::now());
    if (!table) {
      return nullptr;
    }
    return std::make_unique<RegisteredWrite>(warehouse_, WriteKind::Append, definitionOf(record),
                                             WriteRecord{.table = *table, .revealsTable = true});
  }

  KeyMerge beginMerge(std::span<PendingWrite* const> pending) const override {
    const std::vector<RegisteredWrite*> writes = registered(pending);
    const WriteRecord& first = writes.front()->record();
    const TableRecord record = store_.definition(first.table);
    const bool keepsRows = !first.removesAll && !first.revealsTable;
    std::vector<FileRecord> files =
        keepsRows ? store_.files({first.table, record.version}) : std::vector<FileRecord>();
    const size_t kept = files.size();
    for (const RegisteredWrite* write : writes) {
      files.append_range(write->record().added);
    }

    KeyMerge merge{.definition = definitionOf(record)};
    const auto open = [&](std::string name, std::span<const FileRecord> part) {
      return warehouse_->open(std::move(name), merge.definition, part, /*withRowIds=*/true);
    };
    merge.incoming = open("the new rows", std::span(files).subspan(kept));
    merge.everything = kept == 0 ? merge.incoming : open("the table", files);
    const WriteRecord conditions{
        .table = first.table,
        .requiredVersion = keepsRows ? std::optional(record.version) : std::nullopt};
    merge.removal = std::make_unique<RegisteredWrite>(
        warehouse_, WriteKind::Delete, merge.definition, conditions, std::move(files));
    if (merge.definition.findKey(KeyKind::Aggregate) != nullptr) {
      merge.addition = std::make_unique<RegisteredWrite>(warehouse_, WriteKind::Append,
                                                         merge.definition, conditions);
    }
    return merge;
  }

  bool commit(std::span<PendingWrite* const> pending) const override {
    const std::vector<RegisteredWrite*> writes = registered(pending);
    if (writes.empty()) {
      return true;
    }
    const Publication outcome = RegisteredWrite::publish(writes);
    if (outcome == Publication::Gone) {
      throwUser(ErrorCode::UnknownTable,
                "Nothing was written: a table was dropped meanwhile, or the write took over a day");
    }
    if (outcome == Publication::Done) {
      maintain(writes);
    }
    return outcome == Publication::Done;
  }

 private:
  struct OpenTable {
    int64_t version = 0;
    TablePtr table;
  };

  /// The commit has happened, so no failure here may look like its own.
  void maintain(std::span<RegisteredWrite* const> committed) const {
    try {
      for (std::set<int64_t> tables; const RegisteredWrite* write : committed) {
        if (tables.insert(write->record().table).second) {
          mergeNewestFiles(warehouse_, write->record().table);
        }
      }
      warehouse_->cleanUpIfDue();
    } catch (...) {
      logError(fmt::format("Cannot tidy the warehouse: {}", Error::current().what()));
    }
  }

  WarehousePtr warehouse_;
  TableStore& store_;
  mutable std::mutex mutex_;
  /// By id, the version of each that was last asked for.
  mutable std::map<int64_t, OpenTable> open_;
};

}  // namespace

std::shared_ptr<const InternalCatalog> makeInternalCatalog(WarehousePtr warehouse) {
  return std::make_shared<StoredCatalog>(std::move(warehouse));
}

}  // namespace tarn
