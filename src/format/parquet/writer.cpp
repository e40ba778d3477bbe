#include "format/parquet/writer.h"

#include <array>
#include <exception>
#include <set>
#include <utility>
#include <vector>

#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/properties.h>
#include <parquet/schema.h>

#include "base/error.h"
#include "format/bytes.h"
#include "vector/dispatch.h"
#include "vector/reshape.h"
#include "vector/value_text.h"

namespace tarn::parquet {
namespace {

namespace library = ::parquet;

/// Row groups are what scans prune and share among workers. One is held in memory until it ends.
constexpr uint64_t kRowGroupRows = uint64_t{256} << 10;
constexpr uint64_t kRowGroupBytes = uint64_t{64} << 20;
constexpr int kMaxInt32Precision = 9;

constexpr std::array<std::pair<std::string_view, arrow::Compression::type>, 6> kCodecs = {{
    {"snappy", arrow::Compression::SNAPPY},
    {"zstd", arrow::Compression::ZSTD},
    {"gzip", arrow::Compression::GZIP},
    {"brotli", arrow::Compression::BROTLI},
    {"lz4", arrow::Compression::LZ4},
    {"plain", arrow::Compression::UNCOMPRESSED},
}};

std::shared_ptr<library::WriterProperties> propertiesFor(std::string_view compression) {
  for (const auto& [name, codec] : kCodecs) {
    if (name == compression || compression.empty()) {
      return library::WriterProperties::Builder().compression(codec)->build();
    }
  }
  throwUser(ErrorCode::WrongArguments, "Unknown compress_type '{}'. Parquet takes {}", compression,
            fmt::join(std::views::keys(kCodecs), ", "));
}

library::schema::NodePtr nodeFor(const Field& field) {
  using Logical = library::LogicalType;
  using Stored = library::Type;
  const auto node = [&](const std::shared_ptr<const Logical>& logical, Stored::type stored) {
    const int length = stored == Stored::FIXED_LEN_BYTE_ARRAY ? int{sizeof(Int128)} : -1;
    return library::schema::PrimitiveNode::Make(field.name, library::Repetition::OPTIONAL, logical,
                                                stored, length);
  };
  const Type& type = field.type;
  switch (type.kind()) {
    case TypeKind::Null:
      return node(Logical::Null(), Stored::INT32);
    case TypeKind::Boolean:
      return node(Logical::None(), Stored::BOOLEAN);
    case TypeKind::TinyInt:
      return node(Logical::Int(8, true), Stored::INT32);
    case TypeKind::SmallInt:
      return node(Logical::Int(16, true), Stored::INT32);
    case TypeKind::Int:
      return node(Logical::None(), Stored::INT32);
    case TypeKind::BigInt:
      return node(Logical::None(), Stored::INT64);
    case TypeKind::Float:
      return node(Logical::None(), Stored::FLOAT);
    case TypeKind::Double:
      return node(Logical::None(), Stored::DOUBLE);
    case TypeKind::Decimal: {
      const auto logical = Logical::Decimal(type.precision(), type.scale());
      if (type.precision() > Type::kMaxShortPrecision) {
        return node(logical, Stored::FIXED_LEN_BYTE_ARRAY);
      }
      return node(logical, type.precision() > kMaxInt32Precision ? Stored::INT64 : Stored::INT32);
    }
    case TypeKind::Date:
      return node(Logical::Date(), Stored::INT32);
    case TypeKind::DateTime:
      return node(Logical::Timestamp(false, Logical::TimeUnit::MICROS), Stored::INT64);
    case TypeKind::LargeInt:  // As in Doris: no Parquet number has its range.
    case TypeKind::String:
      return node(Logical::String(), Stored::BYTE_ARRAY);
    case TypeKind::Binary:
      return node(Logical::None(), Stored::BYTE_ARRAY);
    default:
      throwUser(ErrorCode::NotSupported, "Cannot write column '{}' of type {} to Parquet",
                field.name, type.toString());
  }
}

std::shared_ptr<library::schema::GroupNode> rootFor(const Schema& schema) {
  library::schema::NodeVector nodes;
  for (std::set<std::string_view> names; const Field& field : schema) {
    if (!names.insert(field.name).second) {
      throwUser(ErrorCode::DuplicateColumn,
                "Cannot write two columns named '{}' to one file; rename one with AS", field.name);
    }
    nodes.push_back(nodeFor(field));
  }
  return std::static_pointer_cast<library::schema::GroupNode>(
      library::schema::GroupNode::Make("schema", library::Repetition::REQUIRED, nodes));
}

/// Gives the writer `valueAt(row)` for each row that is not NULL, and returns the bytes that it
/// holds beyond its finished pages.
template <typename Writer, typename ValueAt>
int64_t writeRows(library::ColumnWriter& writer, const Column& column, ValueAt valueAt) {
  using T = Writer::T;
  const Buffer values = Buffer::allocate<T>(column.size());
  std::vector<int16_t> levels(column.size());
  for (size_t row = 0, count = 0; row < column.size(); ++row) {
    if (!column.isNull(row)) {
      levels[row] = 1;
      values.as<T>()[count++] = valueAt(row);
    }
  }
  static_cast<Writer&>(writer).WriteBatch(std::ssize(levels), levels.data(), nullptr,
                                          values.as<T>());
  return writer.estimated_buffered_value_bytes();
}

template <typename Writer>
int64_t writeNumbers(library::ColumnWriter& writer, const Column& column) {
  return dispatchNumber(column.physical(), [&]<typename T> {
    return writeRows<Writer>(writer, column, [&](size_t row) {
      return static_cast<Writer::T>(column.values<T>()[row]);
    });
  });
}

int64_t writeByteArrays(library::ColumnWriter& writer, const Column& column) {
  std::vector<std::string> digits(column.type().isBytes() ? 0 : column.size());
  return writeRows<library::ByteArrayWriter>(writer, column, [&](size_t row) {
    if (digits.empty()) {
      return library::ByteArray(column.values<StringView>()[row].view());
    }
    appendText(column, row, digits[row]);
    return library::ByteArray(digits[row]);
  });
}

int64_t writeWideDecimals(library::ColumnWriter& writer, const Column& column) {
  std::vector<Int128> bigEndian(column.size());
  return writeRows<library::FixedLenByteArrayWriter>(writer, column, [&](size_t row) {
    bigEndian[row] = reverseBytes(column.values<Int128>()[row]);
    return library::FixedLenByteArray(reinterpret_cast<const uint8_t*>(&bigEndian[row]));
  });
}

/// The column is flat and at full width.
int64_t writeColumn(library::ColumnWriter& writer, const Column& column) {
  switch (writer.type()) {
    case library::Type::BOOLEAN:
      return writeNumbers<library::BoolWriter>(writer, column);
    case library::Type::INT32:
      return writeNumbers<library::Int32Writer>(writer, column);
    case library::Type::INT64:
      return writeNumbers<library::Int64Writer>(writer, column);
    case library::Type::FLOAT:
      return writeNumbers<library::FloatWriter>(writer, column);
    case library::Type::DOUBLE:
      return writeNumbers<library::DoubleWriter>(writer, column);
    case library::Type::BYTE_ARRAY:
      return writeByteArrays(writer, column);
    default:
      return writeWideDecimals(writer, column);
  }
}

/// The library also writes from destructors, where nothing may throw. So a failure is kept, later
/// bytes are dropped, and the caller asks after each step.
class FileStream final : public arrow::io::OutputStream {
 public:
  explicit FileStream(OutputFile& file) : file_(file) {}

  arrow::Status Write(const void* data, int64_t size) override {
    position_ += size;
    try {
      if (!failure_) {
        file_.append({static_cast<const std::byte*>(data), static_cast<size_t>(size)});
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void throwIfFailed() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  OutputFile& file_;
  int64_t position_ = 0;
  std::exception_ptr failure_;
};

class ParquetWriter final : public FormatWriter {
 public:
  ParquetWriter(OutputFile& file, const WriteOptions& options, MemoryBudget& memory)
      : file_(file),
        memory_(memory, "a Parquet row group"),
        stream_(std::make_shared<FileStream>(file)),
        writer_(library::ParquetFileWriter::Open(stream_, rootFor(options.schema),
                                                 propertiesFor(options.compression))) {}

  void write(const Batch& batch) override {
    if (group_ == nullptr) {
      group_ = writer_->AppendBufferedRowGroup();
    }
    int64_t unfinished = 0;
    for (int i = 0; i < group_->num_columns(); ++i) {
      unfinished += writeColumn(*group_->column(i), *flatten(batch.columns[i]));
    }
    memory_.resize(unfinished + group_->total_compressed_bytes() +
                   group_->total_compressed_bytes_written());
    if (std::cmp_greater_equal(group_->num_rows(), kRowGroupRows) ||
        memory_.bytes() >= kRowGroupBytes) {
      std::exchange(group_, nullptr)->Close();
      memory_.resize(0);
    }
    stream_->throwIfFailed();
  }

  uint64_t expectedSize() const override { return file_.size() + memory_.bytes(); }

  void finish() override {
    writer_->Close();
    stream_->throwIfFailed();
  }

 private:
  OutputFile& file_;
  MemoryReservation memory_;
  std::shared_ptr<FileStream> stream_;
  std::unique_ptr<library::ParquetFileWriter> writer_;
  /// Owned by `writer_`; null between row groups.
  library::RowGroupWriter* group_ = nullptr;
};

}  // namespace

std::unique_ptr<FormatWriter> makeWriter(OutputFile& file, const WriteOptions& options,
                                         MemoryBudget& memory) {
  return std::make_unique<ParquetWriter>(file, options, memory);
}

}  // namespace tarn::parquet
