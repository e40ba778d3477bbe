#include "connector/lake/lake_storage.h"

#include <utility>

#include <fmt/ranges.h>

#include "format/avro/avro_format.h"
#include "format/avro/container.h"
#include "format/avro/schema.h"
#include "format/codec/stream_decompressor.h"
#include "io/buffered_file.h"
#include "io/warehouse.h"

namespace tarn {
namespace {

/// Far above the metadata of any table that its own writers can still handle.
constexpr uint64_t kLargestText = uint64_t{1} << 30;
constexpr size_t kPieceBytes = size_t{8} << 20;
/// A parsed document takes about so many times the bytes of its text.
constexpr size_t kJsonExpansion = 8;

struct Document {
  Json root;
  size_t textBytes = 0;

  size_t retainedBytes() const { return textBytes * kJsonExpansion; }
};

[[noreturn]] void throwMissing(std::string_view path) {
  throwError(ErrorKind::External, ErrorCode::General,
             "'{}', which is part of a lake table, does not exist", path);
}

std::optional<FileVersion> fileIn(const FolderTree& tree, std::string_view path) {
  const std::optional<FileStatus> status = tree.status(path);
  return status && status->kind == EntryKind::File ? std::optional(status->version) : std::nullopt;
}

void requireModest(uint64_t size) {
  if (size > kLargestText) {
    throwData("it has over {} of metadata", formatBytes(kLargestText));
  }
}

std::string decompressedText(std::string_view bytes, StreamCodec codec) {
  StreamDecompressor stream(codec);
  stream.feed(FilePiece::copyOf(bytes), /*isLast=*/true);
  std::string text;
  while (const std::optional<FilePiece> piece = stream.next(kPieceBytes)) {
    requireModest(text.size() + piece->size());
    text += piece->view();
  }
  return text;
}

/// The columns that `isWanted` names, in batches with their schema.
void readColumnar(const LakeAccess& access, const StoredFile& file, auto isWanted, auto visit) {
  const FileMetadataPtr footer = access.store.footer(file, access.storage, access.settings);
  Schema schema;
  std::vector<uint32_t> columns;
  for (const auto& [position, field] : std::views::enumerate(footer->schema())) {
    if (!isWanted(field.name)) {
      continue;
    }
    if (field.type.is(TypeKind::Unsupported)) {
      throwData("its column '{}' holds {}, which is not supported", field.name,
                field.type.unsupportedDescription());
    }
    schema.push_back(field);
    columns.push_back(position);
  }
  readWholeFile(access, file, *footer, columns,
                [&](const Batch& batch, uint64_t /*firstRow*/) { visit(schema, batch); });
}

}  // namespace

FolderView::FolderView(std::shared_ptr<const FileSystem> fileSystem, std::string_view folder)
    : fileSystem_(std::move(fileSystem)),
      surveyed_(fileSystem_->survey(SurveyOf::Prefix, joinPath(folder, ""))) {}

bool FolderView::has(std::string_view folder) const {
  const std::optional<FileStatus> status = tree().status(folder);
  return status && status->kind == EntryKind::Folder;
}

std::vector<FolderEntry> FolderView::list(std::string_view folder) const {
  return has(folder) ? tree().list(folder) : std::vector<FolderEntry>();
}

FileVersion FolderView::file(std::string_view path) const {
  std::optional<FileVersion> found = fileIn(tree(), path);
  if (!found) {
    throwMissing(path);
  }
  return *std::move(found);
}

std::shared_ptr<const FileSystem> LakeStorage::reach(std::string_view path) const {
  return store_->storage().reach(path, options_, settings_);
}

std::optional<FileVersion> LakeStorage::find(std::string_view path) const {
  return fileIn(*reach(path), path);
}

FileVersion LakeStorage::file(std::string_view path) const {
  std::optional<FileVersion> found = find(path);
  if (!found) {
    throwMissing(path);
  }
  return *std::move(found);
}

FileVersion LakeStorage::unchanging(const std::string& path, std::optional<int64_t> size,
                                    std::string_view table) const {
  if (!isRemotePath(path) || size.value_or(0) <= 0) {
    return file(path);
  }
  FileVersion version = unchangingObject(path, *size);
  version.tag.insert(
      0, digestOf(fmt::format("{}{} {} {}", options_.endpoint,
                              fmt::join(std::views::values(options_.hadoop), " "), table, *size)));
  return version;
}

StoredFile LakeStorage::renew(StoredFile stored) const {
  if (!isRemotePath(stored.container.path)) {
    stored.container = file(stored.container.path);
  }
  if (stored.part && stored.part->end() > stored.container.size) {
    throwData("Cannot read '{}': it has been cut short", stored.container.path);
  }
  return stored;
}

std::shared_ptr<const InputFile> LakeStorage::open(const FileVersion& file) const {
  return reach(file.path)->open(file);
}

std::string LakeStorage::readText(const FileVersion& file) const {
  return readingFile(file.path, [&] {
    requireModest(file.size);
    MemoryReservation memory(store_->memory(), "the metadata of a lake table");
    memory.resize(file.size);
    std::string bytes = open(file)->readText(0, file.size);
    const StreamCodec codec = detectStreamCodec(bytes, file.path);
    return codec == StreamCodec::None ? std::move(bytes) : decompressedText(bytes, codec);
  });
}

Json LakeStorage::readJson(const FileVersion& file) const {
  const auto parse = [&] {
    const std::string text = readText(file);
    MemoryReservation memory(store_->memory(), "the metadata of a lake table");
    memory.resize(text.size() * kJsonExpansion);
    return Document{readingFile(file.path, [&] { return Json::parse(text); }), text.size()};
  };
  return cache().findOrMake<Document>("json " + file.tag, parse)->root;
}

std::shared_ptr<const RecordFile> LakeStorage::readRecords(const FileVersion& file) const {
  return cache().findOrMake<RecordFile>("records " + file.tag, [&] {
    return readingFile(file.path, [&] { return decodeRecords(file); });
  });
}

RecordFile LakeStorage::decodeRecords(const FileVersion& file) const {
  MemoryBudget& memory = store_->memory();
  std::shared_ptr<const InputFile> input = open(file);
  if (isRemotePath(file.path)) {
    input = std::make_shared<BufferedFile>(input, kPieceBytes, settings_, memory);
    input->fetch({.size = std::min<uint64_t>(file.size, kPieceBytes)});
  }
  RecordFile records;
  MemoryReservation reserved(memory, "the metadata of a lake table");
  const auto add = [&](const Schema& schema, const Batch& batch) {
    reserved.grow(batch.retainedBytes());
    records.add(schema, batch);
  };
  const std::string head = input->readText(0, avro::kMagic.size());
  for (const auto& format : store_->formats()) {
    if (head.starts_with(format->magic())) {
      readColumnar(
          {*store_, options_, settings_}, {file, std::string(format->name())},
          [](std::string_view) { return true; }, add);
      return records;
    }
  }
  const avro::Header header = avro::Header::read(*input);
  records.header = header.metadata;
  Schema schema = avro::WriterSchema(header.schema()).toSchema();
  std::erase_if(schema, [](const Field& field) { return field.type.is(TypeKind::Unsupported); });
  const Settings utc;
  readAllRows(*avro::makeFormat(), *input, kPieceBytes, {utc, memory},
              [&](const Batch& batch) { add(schema, batch); });
  return records;
}

void LakeStorage::forEachRecord(const FileVersion& file, std::span<const std::string_view> columns,
                                const std::function<void(const Record&)>& visit) const {
  readingFile(file.path, [&] {
    readColumnar(
        {*store_, options_, settings_}, {file, "parquet"},
        [&](std::string_view name) { return std::ranges::contains(columns, name); },
        [&](const Schema& schema, const Batch& batch) {
          RecordFile part;
          part.add(schema, batch);
          std::ranges::for_each(part.rows(), visit);
        });
  });
}

}  // namespace tarn
