#include "connector/load/arrow_loads.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <arrow/array/array_base.h>
#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/ranges.h>

#include "base/work_scope.h"
#include "bridge/arrow_conversion.h"
#include "connector/load/columnar_loads.h"
#include "connector/load/row_converter.h"
#include "function/kernel.h"
#include "function/time_zone.h"
#include "vector/calendar.h"

namespace tarn {
namespace {

/// For one batch, as it is sent and as it is decompressed.
constexpr int64_t kMaxBatchBytes = int64_t{1} << 30;

void require(const arrow::Status& status) {
  if (status.IsOutOfMemory()) {
    throwError(ErrorKind::Resource, ErrorCode::OutOfMemory,
               "A batch of the Arrow stream takes over {}. Send smaller ones",
               formatBytes(kMaxBatchBytes));
  }
  if (!status.ok()) {
    throwData("The body is no valid Arrow stream: {}", status.message());
  }
}

template <typename T>
T valueOf(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

class FileStream final : public arrow::io::InputStream {
 public:
  FileStream(std::shared_ptr<const InputFile> file, arrow::MemoryPool& pool)
      : file_(std::move(file)), pool_(pool) {}

  int64_t left() const { return static_cast<int64_t>(file_->version().size) - position_; }

  arrow::Result<int64_t> Read(int64_t size, void* into) override {
    size = std::clamp<int64_t>(size, 0, left());
    file_->read(position_, {static_cast<std::byte*>(into), static_cast<size_t>(size)});
    position_ += size;
    return size;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> bytes,
                          arrow::AllocateBuffer(std::clamp<int64_t>(size, 0, left()), &pool_));
    ARROW_RETURN_NOT_OK(Read(bytes->size(), bytes->mutable_data()));
    return bytes;
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::shared_ptr<const InputFile> file_;
  arrow::MemoryPool& pool_;
  int64_t position_ = 0;
};

/// Null unless it is a timestamp with a zone, and otherwise the same without.
std::shared_ptr<arrow::DataType> withoutZone(const arrow::DataType& type) {
  const auto* timestamp = dynamic_cast<const arrow::TimestampType*>(&type);
  return timestamp != nullptr && !timestamp->timezone().empty()
             ? arrow::timestamp(timestamp->unit())
             : nullptr;
}

ColumnPtr toLocalTimes(const Column& instants, LocalClock& clock) {
  return generateRows<int64_t>(
      instants.type(), instants.size(), instants.validity(), [&](size_t row) {
        const int64_t local = clock.toLocal(instants.values<int64_t>()[row]);
        if (local < kMinDateTime || local > kMaxDateTime) {
          throwData("In the load's time zone, a time leaves the years 0 to 9999");
        }
        return local;
      });
}

class ArrowStream final : public LoadReader {
 public:
  ArrowStream(const ByteStream& stream, std::span<const LoadField> wanted,
              const LoadContext& context)
      : context_(context),
        scratch_(spool(stream, context.report)),
        input_(scratch_->open(scratch_->status(kSpooledName).value().version), capped_) {
    if (input_.left() > 0) {
      openNextStream();
      chooseFields(wanted);
      return;
    }
    // An empty body has no rows, of whatever is wanted.
    for (const LoadField& field : wanted) {
      fields_.push_back({field.name, field.type.value_or(TypeKind::String)});
    }
  }

  const Schema& fields() const override { return fields_; }

  void read(const RowConversion& conversion, LoadTarget& target) override {
    RowConverter converter(conversion, context_.report);
    LocalClock clock(conversion.timeZone);
    MemoryReservation memory(context_.memory, "a batch of an Arrow stream");
    const auto window = static_cast<int64_t>(context_.settings.batchSize);
    uint64_t rowsBefore = 0;
    const auto locate = [&](size_t row) {
      return LoadReport::Rejection{.number = rowsBefore + row + 1};
    };
    while (const std::shared_ptr<arrow::RecordBatch> batch = nextBatch()) {
      memory.resize(pool_.bytes_allocated());
      for (int64_t start = 0; start < batch->num_rows(); start += window) {
        throwIfWorkCancelled();
        const Batch rows = rowsOf(*batch->Slice(start, window), clock);
        target.write(converter.convert(rows, locate));
        rowsBefore += rows.rows;
      }
    }
  }

 private:
  void openNextStream() {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = &capped_;
    options.use_threads = false;
    reader_ = valueOf(arrow::ipc::RecordBatchStreamReader::Open(&input_, options));
    if (schema_ && !schema_->Equals(*reader_->schema())) {
      throwData("The body's Arrow streams differ in their schemas");
    }
    schema_ = reader_->schema();
  }

  /// Null at the end.
  std::shared_ptr<arrow::RecordBatch> nextBatch() {
    while (reader_) {
      throwIfWorkCancelled();
      if (auto batch = valueOf(reader_->Next())) {
        require(batch->ValidateFull());
        return batch;
      }
      reader_ = nullptr;
      if (input_.left() > 0) {
        openNextStream();
      }
    }
    return nullptr;
  }

  void chooseFields(std::span<const LoadField> wanted) {
    Schema stored;
    for (const std::string& name : schema_->field_names()) {
      stored.push_back({.name = name});
    }
    arrow::FieldVector chosen;
    for (const auto& [field, position] : std::views::zip(wanted, positionsIn(stored, wanted))) {
      if (position) {
        positions_.push_back(static_cast<int>(*position));
        const auto& type = schema_->field(positions_.back())->type();
        const auto local = withoutZone(*type);
        chosen.push_back(arrow::field(field.name, local ? local : type));
      }
    }
    if (chosen.empty()) {
      throwUser(ErrorCode::UnknownColumn, "The body has none of the columns to load. It has {}",
                fmt::join(schema_->field_names(), ", "));
    }
    chosen_ = arrow::schema(std::move(chosen));
    ArrowHolder<ArrowSchema> exported;
    require(arrow::ExportSchema(*chosen_, &exported));
    fields_ = importSchema(exported);
    for (const auto& [name, type] : fields_) {
      if (type.is(TypeKind::Unsupported)) {
        throwUser(ErrorCode::NotSupported,
                  "Column '{}' has Arrow's type {}, which Tarn cannot load", name,
                  type.unsupportedDescription());
      }
    }
  }

  Batch rowsOf(const arrow::RecordBatch& batch, LocalClock& clock) const {
    arrow::ArrayVector arrays;
    for (const auto& [position, field] : std::views::zip(positions_, chosen_->fields())) {
      const auto& array = batch.column(position);
      arrays.push_back(withoutZone(*array->type()) ? valueOf(array->View(field->type())) : array);
    }
    ArrowHolder<ArrowArray> rows;
    ArrowHolder<ArrowSchema> exported;
    require(arrow::ExportRecordBatch(
        *arrow::RecordBatch::Make(chosen_, batch.num_rows(), std::move(arrays)), &rows, &exported));
    Batch imported = importBatch(rows, exported, fields_);
    for (auto&& [position, column] : std::views::zip(positions_, imported.columns)) {
      if (withoutZone(*schema_->field(position)->type())) {
        column = toLocalTimes(*column, clock);
      }
    }
    return imported;
  }

  LoadContext context_;
  std::shared_ptr<const FileSystem> scratch_;
  /// The first counts this load's bytes, and the second refuses too many.
  arrow::ProxyMemoryPool pool_{arrow::default_memory_pool()};
  arrow::CappedMemoryPool capped_{&pool_, kMaxBatchBytes};
  FileStream input_;
  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  /// The fields that are loaded: in the stream, in Arrow's types without zones, and in Tarn's.
  std::vector<int> positions_;
  std::shared_ptr<arrow::Schema> chosen_;
  Schema fields_;
};

}  // namespace

std::unique_ptr<LoadReader> openArrowStream(const ByteStream& stream,
                                            std::span<const LoadField> wanted,
                                            const LoadContext& context) {
  return std::make_unique<ArrowStream>(stream, wanted, context);
}

}  // namespace tarn
