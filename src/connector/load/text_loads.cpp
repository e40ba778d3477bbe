#include "connector/load/text_loads.h"

#include <algorithm>
#include <utility>

#include "base/parallel_waits.h"
#include "base/serialization.h"
#include "base/work_scope.h"
#include "connector/load/row_converter.h"
#include "connector/rowfiles/row_scan.h"
#include "connector/rowfiles/row_table.h"
#include "connector/rowfiles/text_options.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// A stream is described by this much of it, which holds a whole block of any compression.
constexpr size_t kHeadBytes = size_t{5} << 20;
constexpr size_t kPieceBytes = size_t{1} << 20;

RowFormatPtr jsonFormat(const Properties& options, std::span<const LoadField> fields) {
  const TextProperties properties(options, kLoadOwner);
  text::JsonReadOptions json = properties.json(false);
  if (json.paths.size() > fields.size()) {
    throwUser(ErrorCode::WrongArguments, "jsonpaths has {} paths, and there are only {} columns",
              json.paths.size(), fields.size());
  }
  for (const LoadField& field : fields) {
    // A field that is no column is for expressions, in which only 1 equals TRUE.
    json.declared.push_back({.name = field.name,
                             .absentText = field.absentText,
                             .castTo = field.type.value_or(TypeKind::Double)});
  }
  json.manner = properties.jsonManner();
  return text::makeJsonReadFormat(std::move(json));
}

/// The four steps, for the windows of one file or stream.
class TextLoader final : public WindowReader, private RowRejecter {
 public:
  /// `pathValues` follow the fields in every row.
  TextLoader(std::string_view file, std::vector<Value> pathValues, const RowConversion& conversion,
             LoadReport& report)
      : file_(file),
        pathValues_(std::move(pathValues)),
        report_(report),
        converter_(conversion, report) {}

  /// Call it first.
  void open(const RowFormat& format, const RowLayout& layout, const RowContext& context) {
    fields_ = layout.schema.size();
    RowColumns columns{.schema = layout.schema, .rejecter = this};
    columns.wanted.append_range(sequence(0, fields_));
    decoder_ = format.openDecoder(layout, std::move(columns), context);
  }

  RowDecoder& decoder() override { return *decoder_; }

  Batch read(size_t rows) override {
    const std::vector<uint32_t> all = sequence(0, rows);
    Batch fields{.rows = rows};
    for (size_t field = 0; field < fields_; ++field) {
      fields.columns.push_back(decoder_->load(field, all));
    }
    for (const Value& value : pathValues_) {
      fields.columns.push_back(Column::constant(value, rows));
    }
    return converter_.convert(std::move(fields),
                              [this](size_t row) { return rejectionAt(decoder_->originOf(row)); });
  }

 private:
  void reject(const Locator& locate, std::string_view complaint) override {
    report_.reject([&] { return rejectionAt(locate(), fmt::format("It {}", complaint)); });
  }

  LoadReport::Rejection rejectionAt(const RowOrigin& origin, std::string reason = "") const {
    return {.file = file_, .number = origin.line, .text = origin.text, .reason = std::move(reason)};
  }

  std::string_view file_;
  std::vector<Value> pathValues_;
  LoadReport& report_;
  RowConverter converter_;
  size_t fields_ = 0;
  std::unique_ptr<RowDecoder> decoder_;
};

class TextReader : public LoadReader {
 public:
  TextReader(RowFormatPtr format, Schema fields)
      : format_(std::move(format)), fields_(std::move(fields)) {}

  const Schema& fields() const final { return fields_; }

 protected:
  const RowFormatPtr& format() const { return format_; }

 private:
  RowFormatPtr format_;
  Schema fields_;
};

class TextFiles final : public TextReader {
 public:
  TextFiles(FileStorePtr store, PinnedFiles files, RowFormatPtr format, Schema fields,
            WaitingScans& scans, const LoadContext& context)
      : TextReader(std::move(format), std::move(fields)),
        store_(std::move(store)),
        files_{.pinned = std::move(files)},
        scans_(scans),
        context_(context) {}

  void read(const RowConversion& conversion, LoadTarget& target) override {
    describeFiles();
    const TableHandle handle{.table = {.schema = fields(), .state = serialize(files_)}};
    const auto openLoader = [&](size_t file, const RowContext& context) {
      auto loader = std::make_unique<TextLoader>(files_.pinned.files[file].path, pathValuesOf(file),
                                                 conversion, context_.report);
      loader->open(*format(), files_.layouts[file], context);
      return loader;
    };
    double rows = 0;
    for (const FileVersion& file : files_.pinned.files) {
      rows += static_cast<double>(file.size) / RowContext::kUsualRowBytes;
    }
    scans_.run(scanWindows(store_, format(), handle, openLoader), conversion.table, rows, target);
  }

 private:
  void describeFiles() {
    files_.pinned.format = format()->name();
    files_.layouts.resize(files_.pinned.files.size());
    waitInParallel(files_.layouts.size(), [this](size_t file) {
      const auto input = store_->open(files_.pinned, file, context_.settings);
      try {
        files_.layouts[file] = format()->describe(*input, 0, context_.memory);
      } catch (const Error& error) {
        throwWithinFile(error, *input);
      }
    });
  }

  std::vector<Value> pathValuesOf(size_t file) const {
    std::vector<Value> values;
    for (const std::vector<Value>& ofField : files_.pinned.partitions.values) {
      values.push_back(ofField[file]);
    }
    return values;
  }

  FileStorePtr store_;
  RowFiles files_;
  WaitingScans& scans_;
  LoadContext context_;
};

/// The first bytes of a stream, as a file to describe.
class StreamHead final : public InputFile {
 public:
  explicit StreamHead(std::string_view bytes) : bytes_(bytes), version_{.size = bytes.size()} {}

  const FileVersion& version() const override { return version_; }
  void read(uint64_t offset, std::span<std::byte> into) const override {
    std::ranges::copy(std::as_bytes(std::span(bytes_)).subspan(offset, into.size()), into.begin());
  }
  bool isAtHand(ByteRange /*range*/) const override { return true; }
  void fetch(ByteRange /*range*/) const override {}

 private:
  std::string_view bytes_;
  FileVersion version_;
};

class TextStream final : public TextReader {
 public:
  TextStream(ByteStream stream, RowFormatPtr format, Schema fields, const LoadContext& context)
      : TextReader(std::move(format), std::move(fields)),
        stream_(std::move(stream)),
        report_(context.report),
        context_{.settings = context.settings, .memory = context.memory},
        memory_(context.memory, "the bytes that a load has received") {}

  void read(const RowConversion& conversion, LoadTarget& target) override {
    TextLoader loader("", {}, conversion, report_);
    stream_([&](std::string_view bytes) {
      throwIfWorkCancelled();
      // A piece waits for the next bytes, as only they show that it is not the last.
      if (!bytes.empty() && received_.size() >= (cutter_ ? kPieceBytes : kHeadBytes)) {
        loadPiece(false, loader, target);
      }
      received_ += bytes;
      memory_.resize(2 * received_.size());
      report_.bytes += bytes.size();
    });
    if (!received_.empty()) {
      loadPiece(true, loader, target);
    }
  }

 private:
  void loadPiece(bool isLast, TextLoader& loader, LoadTarget& target) {
    if (!cutter_) {
      const RowLayout layout = format()->describe(StreamHead(received_), 0, context_.memory);
      cutter_ = format()->openCutter(layout, context_);
      loader.open(*format(), layout, context_);
    }
    cutter_->feed(FilePiece::copyOf(std::exchange(received_, {})), isLast);
    while (std::optional<RowBlock> block = cutter_->cut()) {
      loader.decoder().open(*std::move(block));
      while (const size_t rows = loader.decoder().nextWindow(context_.settings.batchSize)) {
        throwIfWorkCancelled();
        target.write(loader.read(rows));
      }
    }
  }

  ByteStream stream_;
  LoadReport& report_;
  RowContext context_;
  MemoryReservation memory_;
  std::string received_;
  std::unique_ptr<RowCutter> cutter_;
};

}  // namespace

RowFormatPtr textLoadFormat(std::string_view name, const Properties& options,
                            std::span<const LoadField> fields) {
  if (name == "json") {
    return jsonFormat(options, fields);
  }
  if (name != "csv" && name != "csv_with_names" && name != "csv_with_names_and_types") {
    return nullptr;
  }
  text::CsvReadOptions csv = TextProperties(options, kLoadOwner).csvNamed(name);
  csv.isTrusted = true;
  for (const LoadField& field : fields) {
    csv.declared.push_back({.name = field.name, .type = TypeKind::String});
  }
  return text::makeCsvReadFormat(std::move(csv));
}

std::unique_ptr<LoadReader> openTextFiles(FileStorePtr store, PinnedFiles files,
                                          RowFormatPtr format, Schema fields, WaitingScans& scans,
                                          const LoadContext& context) {
  return std::make_unique<TextFiles>(std::move(store), std::move(files), std::move(format),
                                     std::move(fields), scans, context);
}

std::unique_ptr<LoadReader> openTextStream(ByteStream stream, RowFormatPtr format, Schema fields,
                                           const LoadContext& context) {
  return std::make_unique<TextStream>(std::move(stream), std::move(format), std::move(fields),
                                      context);
}

}  // namespace tarn
