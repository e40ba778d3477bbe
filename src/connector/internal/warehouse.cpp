#include "connector/internal/warehouse.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/random_name.h"
#include "connector/internal/queued_turn.h"
#include "connector/internal/warehouse_folders.h"
#include "io/warehouse.h"

namespace tarn {
namespace {

using std::chrono::microseconds;

/// Nothing for a name that Tarn did not give. A file that is being written has a dot before it.
std::optional<int64_t> writeOf(std::string_view name) {
  name.remove_prefix(name.starts_with('.') ? 1 : 0);
  int64_t write = 0;
  const char* end = std::from_chars(name.begin(), name.end(), write).ptr;
  return write > 0 && end != name.end() && *end == '-' ? std::optional(write) : std::nullopt;
}

}  // namespace

int64_t Warehouse::now() {
  return std::chrono::system_clock::now().time_since_epoch() / microseconds(1);
}

std::string Warehouse::newPath(int64_t table, int64_t write, std::string_view extension) {
  return fmt::format("{}/{}-{}.{}", table, write, randomName(), extension);
}

PinnedFiles Warehouse::pin(const TableDefinition& definition,
                           std::span<const FileRecord> files) const {
  PinnedFiles pinned{.format = std::string(files_->defaultFormat().name()),
                     .declared = DeclaredLayout{.schema = definition.schema()}};
  for (const ColumnDefinition& column : definition.columns) {
    pinned.declared->fieldIds.push_back(column.id);
    pinned.declared->initialValues.push_back(column.initialValue);
  }
  for (const FileRecord& file : files) {
    if (file.deletes.rows > 0) {
      pinned.declared->deletes.emplace(pinned.files.size(), versionOf(file.deletes));
    }
    pinned.files.push_back(scannedVersionOf(file.data));
  }
  return pinned;
}

FileVersion Warehouse::scannedVersionOf(const WarehouseFile& file) const {
  const std::string location = files_->fileSystem().absolute(file.path);
  return isRemotePath(location) ? unchangingObject(location, file.bytes) : versionOf(file);
}

void Warehouse::uncache(const WarehouseFile& file) const {
  files_->forgetDeletedRows(versionOf(file));
  files_->forgetFooter(scannedVersionOf(file));
  files_->pageCache().forget(files_->fileSystem().absolute(file.path));
}

void Warehouse::throwGone() {
  throwUser(ErrorCode::UnknownTable,
            "Nothing was written: a table was dropped meanwhile, or one of its partitions was, or "
            "the write was aborted or took over a day");
}

struct Warehouse::Shared final : QueuedTurn {
  Shared(const Warehouse& owner, int64_t id) : QueuedTurn(id, owner.cluster_), warehouse(owner) {}

  ~Shared() override {
    const std::scoped_lock lock(warehouse.mutex_);
    // Another may have taken its place already.
    if (const auto found = warehouse.shared_.find(table());
        found != warehouse.shared_.end() && found->second.expired()) {
      warehouse.shared_.erase(found);
    }
  }

  const Warehouse& warehouse;
  const std::shared_ptr<const void> lease = std::make_shared<char>();
};

std::shared_ptr<Warehouse::Shared> Warehouse::sharedBy(int64_t table) const {
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<Shared>& known = shared_[table];
  std::shared_ptr<Shared> shared = known.lock();
  if (!shared) {
    shared = std::make_shared<Shared>(*this, table);
    known = shared;
  }
  return shared;
}

std::shared_ptr<TableTurn> Warehouse::turn(int64_t table) const {
  return sharedBy(table);
}

std::shared_ptr<const void> Warehouse::leaseRowIds(int64_t table) const {
  const std::shared_ptr<Shared> shared = sharedBy(table);
  using Lease = std::pair<std::shared_ptr<Shared>, std::shared_ptr<const void>>;
  return std::make_shared<Lease>(shared, shared->lease);
}

bool Warehouse::areRowIdsLeased(int64_t table) const {
  return isShared() ? cluster_->rowIdUse(table) != RowIdUse::None
                    : sharedBy(table)->lease.use_count() > 1;
}

bool Warehouse::isInTransaction(int64_t table) const {
  if (isShared()) {
    return cluster_->rowIdUse(table) == RowIdUse::Transaction;
  }
  const std::shared_ptr<Shared> shared = sharedBy(table);
  const std::unique_lock turn = shared->tryHere();
  return turn && areRowIdsLeased(table);
}

void Warehouse::cleanUp(int64_t table) const {
  const FileSystem& fileSystem = files_->fileSystem();
  const int64_t cutoff = this->cutoff();
  const std::string folder = fmt::to_string(table);
  // The listing comes first: a file that is in it belongs to a write that the store knows of.
  const std::vector<FolderEntry> entries = entriesOf(fileSystem, folder);
  const std::optional<FilesInUse> inUse = tables_.filesInUse(table, cutoff);
  FilesInUse needed = inUse.value_or(FilesInUse());
  std::ranges::sort(needed.paths);
  size_t removed = 0;
  for (const FolderEntry& entry : entries) {
    const std::string path = joinPath(folder, entry.name);
    const std::optional<int64_t> write = writeOf(entry.name);
    if (write && !std::ranges::contains(needed.writes, *write) &&
        !std::ranges::binary_search(needed.paths, path)) {
      fileSystem.remove(path);
      uncache({.path = path});
      ++removed;
    }
  }
  if (!inUse && removed == entries.size()) {
    fileSystem.remove(folder);
  }
  tables_.forget(table, cutoff);
  derived_.cleanUp(table, cutoff);
}

void Warehouse::cleanUpAll() const {
  for (const int64_t table : tables_.expire(cutoff(), now())) {
    cleanUp(table);
  }
  // A write may have added files after its table was forgotten, and then crashed.
  for (const int64_t table : tablesIn(files_->fileSystem(), "")) {
    if (tables_.hasForgotten(table)) {
      cleanUp(table);
    }
  }
  derived_.cleanUpAll(cutoff());
}

}  // namespace tarn
