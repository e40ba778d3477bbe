#include "connector/internal/compaction.h"

#include <algorithm>
#include <array>

#include "base/serialization.h"
#include "connector/internal/definition_records.h"
#include "connector/internal/registered_write.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

enum class Outcome : uint8_t { Ended, GaveWay };

/// One list of files on its way to becoming one.
class Compaction {
 public:
  Compaction(WarehousePtr warehouse, const CompactionTask& task,
             std::span<const FileRecord> sources, const Cancellation& cancellation)
      : warehouse_(std::move(warehouse)),
        table_(task.table),
        sources_(sources),
        cancellation_(cancellation),
        // It is read after the files, so it has every column that they do.
        definition_(definitionOf(warehouse_->tables().definition(table_))),
        write_(RegisteredWrite::beginCompaction(warehouse_, table_, definition_, task.purpose)) {}

  Outcome run() {
    const int64_t partition = sources_.front().place.partition;
    if (partition != 0 &&
        !std::ranges::contains(definition_.partitions, partition, &Partition::id)) {
      return Outcome::Ended;
    }
    std::vector<WrittenFile> files = rewrite();
    return isGain(files) ? publish(files) : Outcome::Ended;
  }

 private:
  std::vector<WrittenFile> rewrite() {
    FileStore& store = *warehouse_->files();
    const PinnedFiles pinned = warehouse_->pin(withRowIdColumn(definition_), sources_);
    const std::unique_ptr<TableWriter> writer =
        makeInternalSink(warehouse_->files())->open(write_->handle(), store.memory());
    for (size_t file = 0; file < sources_.size(); ++file) {
      copyRows(*store.metadata(pinned, file), *store.open(pinned, file, settings_), *writer);
    }
    return deserialize<WriterReport>(writer->finish()).files;
  }

  void copyRows(const FileMetadata& metadata, const InputFile& input, TableWriter& writer) {
    Counters counters;
    const ReadContext context{input, settings_, warehouse_->files()->memory(), counters};
    for (size_t group = 0; group < metadata.rowGroups(); ++group) {
      std::vector<std::unique_ptr<ChunkReader>> readers;
      for (size_t column = 0; column < metadata.schema().size(); ++column) {
        readers.push_back(metadata.openChunk({.rowGroup = group, .column = column}, context));
      }
      const uint64_t rows = metadata.rowGroupStarts()[group + 1] - metadata.rowGroupStarts()[group];
      for (uint64_t start = 0; start < rows; start += settings_.batchSize) {
        cancellation_.throwIfCancelled();
        Batch batch{.rows = std::min(settings_.batchSize, rows - start)};
        const std::vector<uint32_t> all = sequence(0, batch.rows);
        for (const std::unique_ptr<ChunkReader>& reader : readers) {
          batch.columns.push_back(reader->read(start, all, false));
        }
        writer.write(batch);
      }
    }
  }

  /// Short of memory, a writer may make as many files as it was given.
  bool isGain(std::span<const WrittenFile> files) const {
    const auto hasDeletes = [](const FileRecord& file) { return file.deletes.rows > 0; };
    const auto hasBucket = [](const WrittenFile& file) {
      return !file.record.place.bucketScheme.empty();
    };
    return files.size() < sources_.size() || std::ranges::any_of(sources_, hasDeletes) ||
           (sources_.front().place.bucketScheme.empty() && std::ranges::any_of(files, hasBucket));
  }

  Outcome publish(std::span<WrittenFile> files) {
    const std::unique_lock turn = warehouse_->turn(table_)->take(cancellation_);
    if (warehouse_->areRowIdsLeased(table_)) {
      return Outcome::GaveWay;
    }
    const std::vector<Fate> fates = removeSources();
    for (WrittenFile& file : files) {
      std::vector<uint32_t> deleted;
      for (const auto& [row, origin] : std::views::enumerate(file.origins)) {
        if (const RowId id = RowId::unpack(origin); fates[id.file].lost(id.row)) {
          deleted.push_back(row);
        }
      }
      file.record.position = sources_.front().position;
      file.record.place.holdsTombstones = sources_.front().place.holdsTombstones;
      write_->addFile(file.record, std::move(deleted));
    }
    if (!write_->record().removed.empty()) {
      RegisteredWrite::publish(std::array{write_.get()});
    }
    return Outcome::Ended;
  }

  /// What has become of a source since it was read.
  struct Fate {
    /// Its rows were all deleted or overwritten, or another compaction has them.
    bool isGone = true;
    /// Null if it has lost no further row.
    std::shared_ptr<const DeletedRows> deleted;

    bool lost(uint32_t row) const {
      return isGone || (deleted && std::ranges::binary_search(deleted->rows, row));
    }
  };

  std::vector<Fate> removeSources() {
    std::map<std::string_view, size_t> positions;
    for (const FileRecord& source : sources_) {
      positions.emplace(source.data.path, positions.size());
    }
    std::vector<Fate> fates(sources_.size());
    TableStore& store = warehouse_->tables();
    for (const FileRecord& file : store.files(store.state(table_).current)) {
      if (const auto found = positions.find(file.data.path); found != positions.end()) {
        const bool hasChanged = file.deletes.path != sources_[found->second].deletes.path;
        fates[found->second] = {false, hasChanged ? warehouse_->deletedRows(file) : nullptr};
        write_->removeFile(file);
      }
    }
    return fates;
  }

  WarehousePtr warehouse_;
  int64_t table_;
  std::span<const FileRecord> sources_;
  const Cancellation& cancellation_;
  const Settings settings_;
  TableDefinition definition_;
  std::unique_ptr<RegisteredWrite> write_;
};

}  // namespace

bool compact(const WarehousePtr& warehouse, const CompactionTask& task,
             const Cancellation& cancellation) {
  TableStore& store = warehouse->tables();
  std::vector<FileRecord> files = store.files(store.state(task.table).current);
  std::erase_if(files, [&](const FileRecord& file) {
    return !task.partitions.empty() && !task.partitions.contains(file.place.partition);
  });
  for (const std::vector<FileRecord>& sources : planCompactions(files, task.policy)) {
    if (Compaction(warehouse, task, sources, cancellation).run() == Outcome::GaveWay) {
      return false;
    }
  }
  return true;
}

}  // namespace tarn
