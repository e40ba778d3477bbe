#include "connector/internal/stored_catalog.h"

#include <map>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "catalog/catalog_set.h"
#include "connector/internal/cluster_watch.h"
#include "connector/internal/definition_records.h"
#include "connector/internal/key_merge_files.h"
#include "connector/internal/maintenance.h"
#include "connector/internal/registered_write.h"
#include "connector/internal/stored_table.h"

namespace tarn {
namespace {

/// Past this many open tables, all are let go; those in use come back at the cost of a few queries.
constexpr size_t kMostOpenTables = 1024;

class StoredCatalog final : public InternalCatalog {
 public:
  StoredCatalog(WarehousePtr warehouse, MetadataStore& metadata)
      : warehouse_(std::move(warehouse)), store_(warehouse_->tables()) {
    if (warehouse_->isShared()) {
      watch_.emplace(warehouse_, metadata);
    } else {
      maintenance_.emplace(warehouse_);
    }
  }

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
    std::optional<TableState> state = store_.find(database, name);
    if (!state) {
      return nullptr;
    }
    const int64_t id = state->current.table;
    std::unique_lock lock(mutex_);
    const auto isDefined = [&] {
      return open_.contains(id) && open_.at(id).state.definitionCount == state->definitionCount;
    };
    if (!isDefined()) {
      // The store may take long to fail, and must not keep other tables waiting.
      lock.unlock();
      const TableRecord record = store_.definition(id);
      const auto definition = std::make_shared<TableDefinition>(definitionOf(record));
      state = record.state;
      lock.lock();
      if (open_.size() > kMostOpenTables) {
        open_.clear();
      }
      if (!isDefined()) {
        open_[id] = {.state = *state, .definition = definition};
      }
    }
    OpenTable& open = open_.at(id);
    if (!open.table || open.state.current.version < state->current.version) {
      const std::string fullName = fmt::format("{}.{}.{}", kInternalCatalog, database, name);
      open.table = openStoredTable(warehouse_, fullName, *state, open.definition);
      open.state = *state;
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
    return RegisteredWrite::begin(warehouse_, {}, definitionOf(store_.definition(*table)),
                                  {.table = *table, .revealsTable = true});
  }

  std::optional<LabelRecord> findLabel(std::string_view database, std::string_view label,
                                       int64_t write) const override {
    return store_.findLabel(database, label, write);
  }

  PendingWritePtr resume(int64_t write) const override {
    std::optional<WriteRecord> record = store_.preparedWrite(write);
    return record ? RegisteredWrite::resume(warehouse_, *std::move(record)) : nullptr;
  }

  KeyMerge beginMerge(std::span<PendingWrite* const> pending) const override {
    return beginKeyMerge(warehouse_, registered(pending));
  }

  bool commit(std::span<PendingWrite* const> pending) const override {
    const std::vector<RegisteredWrite*> writes = registered(pending);
    if (writes.empty()) {
      return true;
    }
    const Publication outcome = RegisteredWrite::publish(writes);
    if (outcome == Publication::Gone) {
      Warehouse::throwGone();
    }
    if (maintenance_) {
      for (const RegisteredWrite* write : writes) {
        runOrLog("Compaction waits for the table's next write",
                 [&] { maintenance_->noteCommit(write->record().table); });
      }
    }
    return outcome == Publication::Done;
  }

 private:
  struct OpenTable {
    TableState state;
    DefinitionPtr definition;
    TablePtr table;
  };

  WarehousePtr warehouse_;
  TableStore& store_;
  mutable std::mutex mutex_;
  /// By id, the version of each that was last asked for.
  mutable std::map<int64_t, OpenTable> open_;
  /// A single node has the first, and a node of a cluster the second.
  mutable std::optional<Maintenance> maintenance_;
  std::optional<ClusterWatch> watch_;
};

}  // namespace

std::shared_ptr<const InternalCatalog> makeInternalCatalog(WarehousePtr warehouse,
                                                           MetadataStore& metadata) {
  return std::make_shared<StoredCatalog>(std::move(warehouse), metadata);
}

}  // namespace tarn
