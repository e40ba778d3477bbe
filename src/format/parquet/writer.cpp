#include "format/parquet/writer.h"

#include <array>
#include <cstring>
#include <exception>
#include <utility>
#include <vector>

#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/properties.h>

#include "base/error.h"
#include "format/bytes.h"
#include "format/parquet/encoding_choice.h"
#include "format/parquet/shredding.h"
#include "format/parquet/written_schema.h"
#include "vector/dispatch.h"
#include "vector/value_text.h"

namespace tarn::parquet {
namespace {

namespace library = ::parquet;

/// Row groups are what scans prune and share among workers. One is held in memory until it ends.
constexpr uint64_t kRowGroupRows = uint64_t{256} << 10;
constexpr uint64_t kRowGroupBytes = uint64_t{64} << 20;
/// Roughly, with its statistics and its part of the page index.
constexpr uint64_t kFooterBytesPerChunk = 200;

constexpr std::array<std::pair<std::string_view, arrow::Compression::type>, 6> kCodecs = {{
    {"snappy", arrow::Compression::SNAPPY},
    {"zstd", arrow::Compression::ZSTD},
    {"gzip", arrow::Compression::GZIP},
    {"brotli", arrow::Compression::BROTLI},
    {"lz4", arrow::Compression::LZ4},
    {"plain", arrow::Compression::UNCOMPRESSED},
}};

arrow::Compression::type libraryCodecNamed(std::string_view compression) {
  for (const auto& [name, codec] : kCodecs) {
    if (name == compression || compression.empty()) {
      return codec;
    }
  }
  throwUser(ErrorCode::WrongArguments, "Unknown compress_type '{}'. Parquet takes {}", compression,
            fmt::join(std::views::keys(kCodecs), ", "));
}

/// Fits each column's encoding to `sample`, if that has any columns.
std::shared_ptr<library::WriterProperties> propertiesFor(arrow::Compression::type codec,
                                                         const Schema& schema,
                                                         const Batch& sample) {
  library::WriterProperties::Builder builder;
  builder.compression(codec);
  for (const auto& [field, column] : std::views::zip(schema, sample.columns)) {
    // The library takes a name with a dot for a path.
    const EncodingChoice choice =
        field.name.contains('.') ? EncodingChoice::Dictionary : chooseEncoding(column);
    if (choice != EncodingChoice::Dictionary) {
      builder.disable_dictionary(field.name);
    }
    if (choice == EncodingChoice::Delta) {
      builder.encoding(field.name, library::Encoding::DELTA_BINARY_PACKED);
      // Snappy finds nothing in them.
      builder.compression(field.name, codec == arrow::Compression::SNAPPY
                                          ? arrow::Compression::UNCOMPRESSED
                                          : codec);
    }
  }
  return builder.build();
}

/// Gives the writer the leaf's levels, and `valueAt(i)` for each of its values.
template <typename Writer, typename ValueAt>
void writeValues(library::ColumnWriter& writer, const LeafValues& leaf, ValueAt valueAt) {
  using T = Writer::T;
  const Buffer values = Buffer::allocate<T>(leaf.values->size());
  for (size_t i = 0; i < leaf.values->size(); ++i) {
    values.as<T>()[i] = valueAt(i);
  }
  static_cast<Writer&>(writer).WriteBatch(std::ssize(leaf.definitions), leaf.definitions.data(),
                                          leaf.repetitions.data(), values.as<T>());
}

template <typename Writer>
void writeNumbers(library::ColumnWriter& writer, const LeafValues& leaf) {
  dispatchNumber(leaf.values->physical(), [&]<typename T> {
    writeValues<Writer>(writer, leaf, [numbers = leaf.values->values<T>()](size_t i) {
      return static_cast<Writer::T>(numbers[i]);
    });
  });
}

void writeByteArrays(library::ColumnWriter& writer, const LeafValues& leaf) {
  const Column& column = *leaf.values;
  std::vector<std::string> texts(column.type().isBytes() ? 0 : column.size());
  writeValues<library::ByteArrayWriter>(writer, leaf, [&](size_t i) {
    if (texts.empty()) {
      return library::ByteArray(column.values<StringView>()[i].view());
    }
    appendText(column, i, texts[i]);
    return library::ByteArray(texts[i]);
  });
}

/// Big-endian, with the sign repeated in any bytes beyond sixteen.
void writeWideNumbers(library::ColumnWriter& writer, const LeafValues& leaf) {
  const size_t width = writer.descr()->type_length();
  std::vector<uint8_t> bytes(leaf.values->size() * width);
  writeValues<library::FixedLenByteArrayWriter>(writer, leaf, [&](size_t i) {
    const Int128 number = leaf.values->values<Int128>()[i];
    const Int128 reversed = reverseBytes(number);
    uint8_t* at = &bytes[i * width];
    std::memcpy(std::fill_n(at, width - sizeof(Int128), number < 0 ? UINT8_MAX : 0), &reversed,
                sizeof(Int128));
    return library::FixedLenByteArray(at);
  });
}

void writeLeaf(library::ColumnWriter& writer, const LeafValues& leaf) {
  switch (writer.type()) {
    case library::Type::BOOLEAN:
      return writeNumbers<library::BoolWriter>(writer, leaf);
    case library::Type::INT32:
      return writeNumbers<library::Int32Writer>(writer, leaf);
    case library::Type::INT64:
      return writeNumbers<library::Int64Writer>(writer, leaf);
    case library::Type::FLOAT:
      return writeNumbers<library::FloatWriter>(writer, leaf);
    case library::Type::DOUBLE:
      return writeNumbers<library::DoubleWriter>(writer, leaf);
    case library::Type::BYTE_ARRAY:
      return writeByteArrays(writer, leaf);
    default:
      return writeWideNumbers(writer, leaf);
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
        schema_(options.schema),
        memory_(memory, "a Parquet row group"),
        stream_(std::make_shared<FileStream>(file)),
        codec_(libraryCodecNamed(options.compression)),
        root_(schemaToWrite(options)) {
    if (!options.isOwnTable) {
      open({});
    }
  }

  void write(const Batch& batch) override {
    open(batch);
    if (group_ == nullptr) {
      group_ = writer_->AppendBufferedRowGroup();
    }
    int64_t unfinished = 0;
    int leaves = 0;
    for (size_t i = 0; i < schema_.size(); ++i) {
      shred(schema_[i].name, batch.columns[i], [&](const LeafValues& leaf) {
        library::ColumnWriter& writer = *group_->column(leaves++);
        writeLeaf(writer, leaf);
        unfinished += writer.estimated_buffered_value_bytes();
      });
    }
    memory_.resize(unfinished + group_->total_compressed_bytes() +
                   group_->total_compressed_bytes_written());
    if (std::cmp_greater_equal(group_->num_rows(), kRowGroupRows) ||
        memory_.bytes() >= kRowGroupBytes) {
      flush();
    }
    stream_->throwIfFailed();
  }

  uint64_t expectedSize() const override {
    const int chunks = writer_ ? writer_->num_columns() * writer_->num_row_groups() : 0;
    return file_.size() + memory_.bytes() + (kFooterBytesPerChunk * chunks);
  }

  void flush() override {
    if (group_ != nullptr) {
      std::exchange(group_, nullptr)->Close();
      memory_.resize(0);
      stream_->throwIfFailed();
    }
  }

  void finish() override {
    open({});
    writer_->Close();
    stream_->throwIfFailed();
  }

 private:
  void open(const Batch& sample) {
    if (!writer_) {
      writer_ =
          library::ParquetFileWriter::Open(stream_, root_, propertiesFor(codec_, schema_, sample));
    }
  }

  OutputFile& file_;
  Schema schema_;
  MemoryReservation memory_;
  std::shared_ptr<FileStream> stream_;
  arrow::Compression::type codec_;
  std::shared_ptr<library::schema::GroupNode> root_;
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
