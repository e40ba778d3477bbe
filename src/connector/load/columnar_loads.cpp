// It is a query's scan of the files, with their rows' ids to say which ones are rejected.
#include "connector/load/columnar_loads.h"

#include <ranges>
#include <utility>

#include <fmt/ranges.h>

#include "base/work_scope.h"
#include "connector/filescan/file_scan.h"
#include "connector/filescan/file_table.h"
#include "connector/filescan/row_group_scan.h"
#include "connector/filescan/schema_merge.h"
#include "connector/load/row_converter.h"
#include "io/warehouse.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

struct EmptyPageCache {
  MemoryBudget none{"no memory", 0};
  PageCache cache{none};
};

/// What the scanners of one load share.
struct ColumnarLoad {
  const RowConversion& conversion;
  LoadReport& report;
  std::span<const FileVersion> files;
};

class ConvertingScanner final : public Scanner {
 public:
  ConvertingScanner(std::unique_ptr<Scanner> fields, const ColumnarLoad& load)
      : fields_(std::move(fields)), files_(load.files), converter_(load.conversion, load.report) {}

  ScanStep next() override {
    ScanStep step = fields_->next();
    auto* batch = std::get_if<Batch>(&step);
    if (batch == nullptr || batch->rows == 0) {
      return step;
    }
    const ColumnPtr ids = batch->columns.back();
    batch->columns.pop_back();
    return converter_.convert(std::move(*batch), [&](size_t row) {
      constexpr uint64_t kRowsOfFile = uint64_t{1} << MappedFile::kRowBits;
      const auto id = static_cast<uint64_t>(ids->valueAt(row).asInteger());
      return LoadReport::Rejection{.file = files_[id / kRowsOfFile].path,
                                   .number = (id % kRowsOfFile) + 1};
    });
  }

 private:
  std::unique_ptr<Scanner> fields_;
  std::span<const FileVersion> files_;
  RowConverter converter_;
};

class ConvertingScan final : public TableScan {
 public:
  ConvertingScan(std::unique_ptr<TableScan> fields, const ColumnarLoad& load)
      : fields_(std::move(fields)), load_(load) {}

  ScanTraits traits() const override { return fields_->traits(); }
  std::unique_ptr<SplitSource> listSplits() override { return fields_->listSplits(); }

  std::unique_ptr<Scanner> open(const Split& split, const ScanEnvironment& environment) override {
    return std::make_unique<ConvertingScanner>(fields_->open(split, environment), load_);
  }

 private:
  std::unique_ptr<TableScan> fields_;
  ColumnarLoad load_;
};

class ColumnarFiles final : public LoadReader {
 public:
  ColumnarFiles(FileStorePtr store, PinnedFiles pinned, std::span<const LoadField> wanted,
                WaitingScans& scans, LoadReport& report, const Settings& settings)
      : store_(std::move(store)), files_(pinned.files), scans_(scans), report_(report) {
    requireDefaultsAlike(pinned, wanted, settings);
    const auto pathFields = pinned.partitions.columns;
    // Under its own name, a path's field would give way to a file's column.
    for (Field& field : pinned.partitions.columns) {
      field.name.insert(0, "$path/");
    }
    const TablePtr table = openFileTable(store_, "a load", std::move(pinned), settings);
    rows_ = table->estimatedRows();
    handle_.table = table->reference();
    chooseFields(wanted);
    fields_.append_range(pathFields);
    handle_.columns.append_range(
        sequence(handle_.table.schema.size() - pathFields.size(), pathFields.size()));
    handle_.rowIdColumn = handle_.table.schema.size();
    handle_.table.schema.push_back({"$row", TypeKind::BigInt});
    handle_.columns.push_back(*handle_.rowIdColumn);
  }

  const Schema& fields() const override { return fields_; }

  void read(const RowConversion& conversion, LoadTarget& target) override {
    scans_.run(std::make_unique<ConvertingScan>(makeFileScanSource(store_)->scan(handle_),
                                                ColumnarLoad{conversion, report_, files_}),
               conversion.table, rows_, target);
  }

 private:
  /// A column that only some files have is NULL in the others, where a load promises its default.
  void requireDefaultsAlike(const PinnedFiles& pinned, std::span<const LoadField> wanted,
                            const Settings& settings) const {
    std::vector<std::optional<size_t>> inFirst;
    store_->forEachFooter(pinned, settings, [&](size_t file, const FileMetadata& footer) {
      const std::vector<std::optional<size_t>> positions = positionsIn(footer.schema(), wanted);
      inFirst = file == 0 ? positions : inFirst;
      for (const auto& [field, first, own] : std::views::zip(wanted, inFirst, positions)) {
        if (field.absentText && first.has_value() != own.has_value()) {
          throwUser(ErrorCode::WrongArguments,
                    "Column '{}' has a default, and is in '{}' but not in '{}'. Give those files "
                    "a DATA INFILE each",
                    field.name, files_[first ? 0 : file].path, files_[first ? file : 0].path);
        }
      }
    });
  }

  void chooseFields(std::span<const LoadField> wanted) {
    const Schema& stored = handle_.table.schema;
    for (const auto& [field, position] : std::views::zip(wanted, positionsIn(stored, wanted))) {
      if (!position) {
        continue;
      }
      const Type& type = stored[*position].type;
      if (type.is(TypeKind::Unsupported)) {
        throwUser(ErrorCode::NotSupported, "Column '{}' of '{}' has a type that Tarn cannot read",
                  field.name, files_.front().path);
      }
      fields_.push_back({.name = field.name, .type = type});
      handle_.columns.push_back(*position);
    }
    if (fields_.empty()) {
      throwUser(ErrorCode::UnknownColumn, "'{}' has none of the columns to load. It has {}",
                files_.front().path, fmt::join(stored | std::views::transform(&Field::name), ", "));
    }
  }

  FileStorePtr store_;
  std::vector<FileVersion> files_;
  WaitingScans& scans_;
  LoadReport& report_;
  double rows_ = 0;
  TableHandle handle_;
  Schema fields_;
};

}  // namespace

std::shared_ptr<const FileSystem> spool(const ByteStream& stream, LoadReport& report) {
  std::shared_ptr<const FileSystem> scratch = makeScratchWarehouse();
  const std::unique_ptr<OutputFile> file = scratch->create(kSpooledName);
  stream([&](std::string_view bytes) {
    throwIfWorkCancelled();
    file->append(std::as_bytes(std::span(bytes)));
    report.bytes += bytes.size();
  });
  file->close();
  file->publish();
  return scratch;
}

std::vector<std::optional<size_t>> positionsIn(Schema stored, std::span<const LoadField> wanted) {
  std::ranges::for_each(stored, [](Field& field) { field.type = TypeKind::String; });
  Schema names;
  for (const LoadField& field : wanted) {
    names.push_back({.name = field.name, .type = TypeKind::String});
  }
  return matchColumns(names, stored);
}

std::unique_ptr<LoadReader> openColumnarFiles(const FileStorePtr& store, PinnedFiles files,
                                              std::span<const LoadField> wanted,
                                              WaitingScans& scans, LoadReport& report,
                                              const Settings& settings) {
  return std::make_unique<ColumnarFiles>(store, std::move(files), wanted, scans, report, settings);
}

std::unique_ptr<LoadReader> openColumnarStream(const FileStore& store, const ByteStream& stream,
                                               std::string_view format,
                                               std::span<const LoadField> wanted,
                                               WaitingScans& scans, const LoadContext& context) {
  const std::shared_ptr<const FileSystem> scratch = spool(stream, context.report);

  // Every stream's file has the same name, so it must share no cache with another.
  const auto noPages = std::make_shared<EmptyPageCache>();
  const auto ownStore = std::make_shared<FileStore>(
      "stream", std::make_shared<Storage>(store.storage().withLocal(scratch)),
      std::ranges::to<std::vector>(store.formats()), store.memory(),
      std::shared_ptr<PageCache>(noPages, &noPages->cache));
  return openColumnarFiles(
      ownStore,
      {.format = std::string(format), .files = {scratch->status(kSpooledName).value().version}},
      wanted, scans, context.report, context.settings);
}

}  // namespace tarn
