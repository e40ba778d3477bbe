#include "connector/internal/data_writer.h"

#include <utility>

#include "base/names.h"
#include "base/serialization.h"
#include "connector/internal/definition_records.h"
#include "connector/internal/warehouse.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// A new file begins at either of these. The second keeps row numbers well within 32 bits.
constexpr uint64_t kFileBytes = uint64_t{512} << 20;
constexpr uint64_t kFileRows = uint64_t{1} << 30;

WriteOptions optionsFor(const TableDefinition& definition) {
  const Properties& properties = definition.options.properties;
  const auto compression = properties.find("compression");
  // Doris's other codecs are there for speed, and Snappy is the one that Tarn reads fastest.
  const bool zstd =
      compression != properties.end() && equalsIgnoreCase(compression->second, "zstd");
  return {.schema = definition.schema(),
          .compression = zstd ? "zstd" : "snappy",
          .fieldIds = fieldIdsOf(definition)};
}

class DataWriter final : public TableWriter {
 public:
  DataWriter(FileStorePtr files, WritePlan plan, MemoryBudget& memory)
      : files_(std::move(files)),
        plan_(std::move(plan)),
        memory_(memory),
        deletedMemory_(memory, "the list of deleted rows") {}

  void write(const Batch& batch) override {
    if (plan_.kind == WriteKind::Update || plan_.kind == WriteKind::Delete) {
      noteDeleted(*flatten(batch.columns.back()));
    }
    if (plan_.kind != WriteKind::Delete) {
      append(batch);
    }
    report_.rows += batch.rows;
  }

  std::string finish() override {
    if (encoder_) {
      endFile();
    }
    return serialize(report_);
  }

 private:
  void noteDeleted(const Column& ids) {
    deletedMemory_.grow(ids.size() * 2 * sizeof(uint32_t));
    auto rowsOfFile = report_.deleted.end();
    for (const int64_t packed : std::span(ids.values<int64_t>(), ids.size())) {
      const RowId id = RowId::unpack(packed);
      if (rowsOfFile == report_.deleted.end() || rowsOfFile->first != id.file) {
        rowsOfFile = report_.deleted.try_emplace(id.file).first;
      }
      rowsOfFile->second.push_back(id.row);
    }
  }

  void append(const Batch& batch) {
    Batch admitted{.rows = batch.rows};
    for (const auto& [column, values] : std::views::zip(plan_.definition.columns, batch.columns)) {
      admitted.columns.push_back(column.admit(values));
    }
    if (!encoder_) {
      beginFile();
    }
    encoder_->write(admitted);
    report_.files.back().rows += batch.rows;
    if (encoder_->expectedSize() >= kFileBytes || report_.files.back().rows >= kFileRows) {
      endFile();
    }
  }

  void beginFile() {
    const FileFormat& format = files_->defaultFormat();
    report_.files.push_back({.path = Warehouse::newPath(plan_.table, plan_.write, format.name())});
    file_ = files_->fileSystem().create(report_.files.back().path);
    encoder_ = format.openWriter(*file_, optionsFor(plan_.definition), memory_);
  }

  void endFile() {
    std::exchange(encoder_, nullptr)->finish();
    file_->close();
    file_->publish();
    report_.files.back().bytes = file_->size();
  }

  FileStorePtr files_;
  WritePlan plan_;
  MemoryBudget& memory_;
  MemoryReservation deletedMemory_;
  WriterReport report_;
  std::unique_ptr<OutputFile> file_;
  /// Null between files.
  std::unique_ptr<FormatWriter> encoder_;
};

class InternalSink final : public TableSink {
 public:
  explicit InternalSink(FileStorePtr files) : files_(std::move(files)) {}

  std::unique_ptr<TableWriter> open(const WriteHandle& handle,
                                    MemoryBudget& memory) const override {
    return std::make_unique<DataWriter>(files_, deserialize<WritePlan>(handle.state), memory);
  }

 private:
  FileStorePtr files_;
};

}  // namespace

std::shared_ptr<const TableSink> makeInternalSink(FileStorePtr files) {
  return std::make_shared<InternalSink>(std::move(files));
}

}  // namespace tarn
