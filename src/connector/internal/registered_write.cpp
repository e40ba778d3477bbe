#include "connector/internal/registered_write.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/log.h"
#include "base/serialization.h"
#include "connector/internal/definition_records.h"
#include "connector/internal/partition_creation.h"

namespace tarn {
namespace {

/// In the order of WriteKind.
constexpr auto kOperations = std::to_array<std::string_view>(
    {"insert", "insert", "overwrite", "overwrite", "update", "delete", "delete", "compaction"});

void givePartitions(TableStore& store, int64_t table, std::span<WrittenFile> files) {
  auto homeless =
      files | std::views::filter([](const auto& file) { return file.newPartition.has_value(); });
  const auto wanted = std::ranges::to<std::vector>(
      homeless | std::views::transform([](const auto& file) { return *file.newPartition; }));
  if (wanted.empty()) {
    return;
  }
  for (const auto& [file, id] : std::views::zip(homeless, ensurePartitions(store, table, wanted))) {
    file.record.place.partition = id;
  }
}

}  // namespace

std::unique_ptr<RegisteredWrite> RegisteredWrite::begin(WarehousePtr warehouse,
                                                        const WriteRequest& request,
                                                        const TableDefinition& definition,
                                                        WriteRecord record,
                                                        std::vector<FileRecord> files) {
  const bool namesRows = request.kind == WriteKind::Update || request.kind == WriteKind::Delete;
  auto write = std::make_unique<RegisteredWrite>(std::move(warehouse), std::move(record));
  if (!write->enter(request, definition,
                    namesRows ? WritePurpose::NamingRows : WritePurpose::Plain)) {
    return nullptr;
  }
  write->files_ = std::move(files);
  if (namesRows) {
    write->rowIdLease_ = write->warehouse_->leaseRowIds(write->record_.table);
  }
  return write;
}

std::unique_ptr<RegisteredWrite> RegisteredWrite::beginCompaction(WarehousePtr warehouse,
                                                                  int64_t table,
                                                                  const TableDefinition& definition,
                                                                  WritePurpose purpose) {
  auto write = std::make_unique<RegisteredWrite>(std::move(warehouse), WriteRecord{.table = table});
  write->enter({.kind = WriteKind::Compaction}, definition, purpose);
  return write;
}

bool RegisteredWrite::enter(const WriteRequest& request, const TableDefinition& definition,
                            WritePurpose purpose) {
  using enum WriteKind;
  const WriteKind kind = request.kind;
  const std::optional<int64_t> id =
      warehouse_->tables().beginWrite(record_.table, request.label, purpose, Warehouse::now());
  if (!id) {
    return false;
  }
  isSettled_ = false;
  record_.id = *id;
  record_.operation = kOperations.at(std::to_underlying(kind));
  record_.hasDeleteSigns = kind == Upsert;
  record_.keepsRows = kind == Compaction;
  mayBringKeys_ = definition.mergeKey() != nullptr && kind <= Rewrite;
  sparesOtherPartitions_ = request.sparesOtherPartitions;
  const WritePlan plan{.table = record_.table,
                       .write = *id,
                       .request = request,
                       .definition = kind == Upsert ? definition.withDeleteSign() : definition};
  handle_ = {.sink = std::string(kInternalSink), .state = serialize(plan)};
  return true;
}

std::unique_ptr<RegisteredWrite> RegisteredWrite::resume(WarehousePtr warehouse,
                                                         WriteRecord record) {
  const TableDefinition definition = definitionOf(warehouse->tables().definition(record.table));
  auto write = std::make_unique<RegisteredWrite>(std::move(warehouse), std::move(record));
  write->mayBringKeys_ = definition.mergeKey() != nullptr;
  for (const FileRecord& file : write->record_.added) {
    write->rows_ += file.data.rows;
  }
  return write;
}

RegisteredWrite::~RegisteredWrite() {
  if (!isSettled_) {
    runOrLog("The files of a failed write stay until a later clean-up", [this] { abort(); });
  }
}

bool RegisteredWrite::abort() {
  // A commit that threw may have happened all the same, so the store has the last word.
  const bool isAborted = warehouse_->tables().abortWrite(record_.id);
  isSettled_ = true;
  if (isAborted && record_.revealsTable) {
    warehouse_->tables().hideTable(record_.table, kLongAgo);
  }
  // The store also forgets a write with its table, and that leaves the write's files.
  warehouse_->cleanUp(record_.table);
  return isAborted;
}

void RegisteredWrite::derive(std::string provenance, std::map<int64_t, int64_t> requiredChanges) {
  record_.provenance = std::move(provenance);
  record_.requiredChanges = std::move(requiredChanges);
}

void RegisteredWrite::prepare() {
  if (!warehouse_->tables().prepareWrite(record_)) {
    Warehouse::throwGone();
  }
  isSettled_ = true;
}

void RegisteredWrite::add(std::string_view message) {
  auto report = deserialize<WriterReport>(message);
  rows_ += report.rows;
  givePartitions(warehouse_->tables(), record_.table, report.files);
  for (WrittenFile& file : report.files) {
    const int64_t partition = file.record.place.partition;
    if (sparesOtherPartitions_ && !std::ranges::contains(record_.emptiedPartitions, partition)) {
      record_.emptiedPartitions.push_back(partition);
    }
    record_.added.push_back(std::move(file.record));
  }
  for (const auto& [file, rows] : report.deleted) {
    deleted_[file].append_range(rows);
  }
}

bool RegisteredWrite::replacesRows() const {
  return record_.removesAll || record_.revealsTable || !record_.emptiedPartitions.empty();
}

void RegisteredWrite::addFile(const FileRecord& file, std::vector<uint32_t> deleted) {
  if (deleted.size() == file.data.rows) {
    return;
  }
  FileRecord& added = record_.added.emplace_back(
      FileRecord{.position = file.position, .data = file.data, .place = file.place});
  if (deleted.empty()) {
    return;
  }
  std::ranges::sort(deleted);
  const uint64_t count = deleted.size();
  const std::string bytes = DeletedRows{std::move(deleted)}.toBytes();
  added.deletes = {.path = Warehouse::newPath(record_.table, record_.id, "deletes"),
                   .bytes = bytes.size(),
                   .rows = count};
  const std::unique_ptr<OutputFile> output =
      warehouse_->files()->fileSystem().create(added.deletes.path);
  output->append(std::as_bytes(std::span(bytes)));
  output->close();
  output->publish();
}

void RegisteredWrite::writeDeletes() {
  // One at a time, so that a failure loses none of them.
  for (; !deleted_.empty(); deleted_.erase(deleted_.begin())) {
    const auto& [position, rows] = *deleted_.begin();
    const FileRecord& file = files_.at(position);
    std::vector<uint32_t> all = rows;
    if (file.deletes.rows > 0) {
      all.append_range(warehouse_->deletedRows(file)->rows);
    }
    addFile(file, std::move(all));
    removeFile(file);
  }
}

bool RegisteredWrite::applyTo(std::vector<FileRecord>& files) {
  writeDeletes();
  const std::set<int64_t> emptied(std::from_range, record_.emptiedPartitions);
  std::erase_if(files, [&](const FileRecord& file) {
    return record_.removesAll || emptied.contains(file.place.partition);
  });
  if (eraseFiles(files, record_.removed) != record_.removed.size()) {
    return false;
  }
  files.append_range(record_.added);
  return true;
}

void RegisteredWrite::uncacheReplaced() const {
  std::set<std::string_view> kept;
  for (const FileRecord& file : record_.added) {
    kept.insert({file.data.path, file.deletes.path});
  }
  for (const FileRecord& file : record_.removed) {
    for (const WarehouseFile* part : {&file.data, &file.deletes}) {
      if (!part->path.empty() && !kept.contains(part->path)) {
        warehouse_->uncache(*part);
      }
    }
  }
}

Publication RegisteredWrite::publish(std::span<RegisteredWrite* const> writes) {
  std::vector<WriteRecord> records;
  for (RegisteredWrite* write : writes) {
    write->writeDeletes();
    records.push_back(write->record_);
  }
  const Publication outcome =
      writes.front()->warehouse_->tables().publish(records, Warehouse::now());
  if (outcome == Publication::Done) {
    for (RegisteredWrite* write : writes) {
      write->isSettled_ = true;
      write->rowIdLease_.reset();
    }
    runOrLog("Replaced files stay in the caches",
             [&] { std::ranges::for_each(writes, &RegisteredWrite::uncacheReplaced); });
  }
  return outcome;
}

size_t eraseFiles(std::vector<FileRecord>& files, std::span<const FileRecord> others) {
  std::set<std::pair<std::string_view, std::string_view>> paths;
  for (const FileRecord& file : others) {
    paths.emplace(file.data.path, file.deletes.path);
  }
  return std::erase_if(files, [&](const FileRecord& file) {
    return paths.contains({file.data.path, file.deletes.path});
  });
}

std::vector<RegisteredWrite*> registered(std::span<PendingWrite* const> writes) {
  return std::ranges::to<std::vector>(writes | std::views::transform([](PendingWrite* write) {
                                        return &dynamic_cast<RegisteredWrite&>(*write);
                                      }));
}

}  // namespace tarn
