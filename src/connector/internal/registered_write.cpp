#include "connector/internal/registered_write.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/serialization.h"
#include "connector/internal/data_writer.h"

namespace tarn {

RegisteredWrite::RegisteredWrite(WarehousePtr warehouse, WriteKind kind,
                                 const TableDefinition& definition, WriteRecord record,
                                 std::vector<FileRecord> files)
    : warehouse_(std::move(warehouse)),
      mayBringKeys_(definition.mergeKey() != nullptr && kind != WriteKind::Update &&
                    kind != WriteKind::Delete),
      record_(std::move(record)),
      files_(std::move(files)) {
  record_.id = warehouse_->tables().beginWrite(record_.table, Warehouse::now());
  handle_ = {.sink = std::string(kInternalSink),
             .state = serialize(WritePlan{record_.table, record_.id, kind, definition})};
}

RegisteredWrite::~RegisteredWrite() {
  try {
    // A commit that threw may have happened all the same, so the store has the last word.
    if (!published_ && warehouse_->tables().abortWrite(record_.id)) {
      if (record_.revealsTable) {
        warehouse_->tables().hideTable(record_.table, kLongAgo);
      }
      warehouse_->cleanUp(record_.table);
    }
  } catch (...) {
    logError(fmt::format("The files of a failed write stay until a later clean-up: {}",
                         Error::current().what()));
  }
}

void RegisteredWrite::add(std::string_view message) {
  auto report = deserialize<WriterReport>(message);
  rows_ += report.rows;
  for (WarehouseFile& file : report.files) {
    record_.added.push_back({.data = std::move(file)});
  }
  for (const auto& [file, rows] : report.deleted) {
    deleted_[file].append_range(rows);
  }
}

void RegisteredWrite::replace(std::span<const FileRecord> files) {
  record_.removed.append_range(files);
  for (FileRecord& file : record_.added) {
    file.position = files.front().position;
  }
}

void RegisteredWrite::writeDeletes(const FileRecord& file, std::vector<uint32_t> rows) {
  record_.removed.push_back(file);
  if (rows.size() == file.liveRows()) {
    return;
  }
  const FileSystem& fileSystem = warehouse_->files()->fileSystem();
  if (file.deletes.rows > 0) {
    rows.append_range(warehouse_->files()->deletedRows(Warehouse::versionOf(file.deletes))->rows);
  }
  std::ranges::sort(rows);
  const uint64_t count = rows.size();
  const std::string bytes = DeletedRows{std::move(rows)}.toBytes();
  const std::string path = Warehouse::newPath(record_.table, record_.id, "deletes");
  const std::unique_ptr<OutputFile> output = fileSystem.create(path);
  output->append(std::as_bytes(std::span(bytes)));
  output->close();
  output->publish();
  record_.added.push_back({.position = file.position,
                           .data = file.data,
                           .deletes = {.path = path, .bytes = bytes.size(), .rows = count}});
}

Publication RegisteredWrite::publish(std::span<RegisteredWrite* const> writes) {
  std::vector<WriteRecord> records;
  for (RegisteredWrite* write : writes) {
    for (auto& [file, rows] : std::exchange(write->deleted_, {})) {
      write->writeDeletes(write->files_.at(file), std::move(rows));
    }
    records.push_back(write->record_);
  }
  const Publication outcome =
      writes.front()->warehouse_->tables().publish(records, Warehouse::now());
  for (RegisteredWrite* write : writes) {
    write->published_ = outcome == Publication::Done;
  }
  return outcome;
}

}  // namespace tarn
