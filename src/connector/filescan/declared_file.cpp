#include "connector/filescan/declared_file.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

/// Whether a file's column holds a table's values as they are, with a type that only says less.
bool isStoredAs(const Type& declared, const Type& stored) {
  if (declared.isNested()) {
    return declared.kind() == stored.kind() &&
           std::ranges::equal(declared.children(), stored.children(), isStoredAs, &Field::type,
                              &Field::type);
  }
  return declared == stored || (declared.isBytes() && stored.isBytes()) ||
         (declared.is(TypeKind::DateTime) && stored.is(TypeKind::DateTime));
}

/// A flat column's values under a type that is stored as its own.
ColumnPtr relabel(const ColumnPtr& column, const Type& type) {
  if (column->type() == type) {
    return column;
  }
  if (!type.isNested()) {
    return Column::flat(type, column->size(), column->data(), column->validity(),
                        column->strings());
  }
  std::vector<ColumnPtr> children;
  for (const auto& [child, field] : std::views::zip(column->children(), type.children())) {
    children.push_back(relabel(decode(child), field.type));
  }
  return Column::nested(type, column->size(), column->data(), std::move(children),
                        column->validity());
}

class RelabellingReader final : public ChunkReader {
 public:
  RelabellingReader(std::unique_ptr<ChunkReader> stored, Type type)
      : stored_(std::move(stored)), type_(std::move(type)) {}

  ColumnPtr read(uint64_t start, Rows rows, bool keepDictionary) override {
    const ColumnPtr column = stored_->read(start, rows, keepDictionary);
    return column->isDictionary() ? Column::dictionary(entries(column->base()), column->size(),
                                                       column->data(), column->validity())
                                  : relabel(decode(column), type_);
  }

  ColumnPtr completeDictionary() override { return entries(stored_->completeDictionary()); }

 private:
  /// Work is cached by a dictionary's identity, so each is relabelled once.
  ColumnPtr entries(const ColumnPtr& stored) {
    if (stored != storedEntries_) {
      storedEntries_ = stored;
      entries_ = stored ? relabel(stored, type_) : nullptr;
    }
    return entries_;
  }

  std::unique_ptr<ChunkReader> stored_;
  Type type_;
  ColumnPtr storedEntries_;
  ColumnPtr entries_;
};

class RowIdReader final : public ChunkReader {
 public:
  explicit RowIdReader(RowId first) : first_(first.pack()) {}

  ColumnPtr read(uint64_t start, Rows rows, bool /*keepDictionary*/) override {
    const Buffer ids = Buffer::allocate<int64_t>(rows.size());
    std::ranges::transform(rows, ids.as<int64_t>(),
                           [&](uint32_t row) { return first_ + start + row; });
    return Column::flat(TypeKind::BigInt, rows.size(), ids);
  }

  ColumnPtr completeDictionary() override { return nullptr; }

 private:
  int64_t first_;
};

/// A row group that has rows left.
struct LiveGroup {
  size_t stored = 0;
  uint64_t firstRow = 0;
  /// Counted from the start of the file.
  std::span<const uint32_t> deleted;
};

/// Is asked for the nth live row, and asks for the row that is n and those deleted before it.
class LiveRowsReader final : public ChunkReader {
 public:
  LiveRowsReader(std::unique_ptr<ChunkReader> stored, const LiveGroup& group)
      : stored_(std::move(stored)), group_(group) {}

  ColumnPtr read(uint64_t start, Rows rows, bool keepDictionary) override {
    storedRows_.resize(rows.size());
    const std::span<const uint32_t> deleted = group_.deleted;
    size_t passed = passed_;
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint64_t live = start + rows[i];
      while (passed < deleted.size() && deleted[passed] <= group_.firstRow + live + passed) {
        ++passed;
      }
      storedRows_[i] = live + passed;
    }
    passed_ = passed;
    return stored_->read(0, storedRows_, keepDictionary);
  }

  ColumnPtr completeDictionary() override { return stored_->completeDictionary(); }

 private:
  std::unique_ptr<ChunkReader> stored_;
  const LiveGroup& group_;
  size_t passed_ = 0;
  std::vector<uint32_t> storedRows_;
};

class DeclaredFile final : public FileMetadata {
 public:
  DeclaredFile(const DeclaredLayout& layout, size_t position, std::string_view path,
               std::shared_ptr<const FileMetadata> file, std::shared_ptr<const DeletedRows> deleted)
      : file_(std::move(file)), deleted_(std::move(deleted)), position_(position) {
    matchFields(layout, path);
    findLiveGroups(path);
  }

  const Schema& schema() const override { return schema_; }
  std::span<const int32_t> fieldIds() const override { return fieldIds_; }
  std::span<const uint64_t> rowGroupStarts() const override { return starts_; }
  size_t retainedBytes() const override { return sizeof(*this) + file_->retainedBytes(); }

  ColumnBounds bounds(ChunkId chunk, std::string_view timeZone) const override {
    if (isRowId(chunk)) {
      return {.mayHaveNulls = false};
    }
    ColumnBounds bounds = file_->bounds(stored(chunk), timeZone);
    bounds.extremesOccur &= groups_[chunk.rowGroup].deleted.empty();
    const Type& type = schema_[chunk.column].type;
    for (std::optional<Value>* bound : {&bounds.min, &bounds.max}) {
      if (*bound && (*bound)->type() != type) {
        *bound = type.isBytes() ? std::nullopt
                                : std::optional(Value::integer(type, (*bound)->asInteger()));
      }
    }
    return bounds;
  }

  std::optional<uint64_t> distinctValues(ChunkId chunk) const override {
    return isRowId(chunk) ? std::nullopt : file_->distinctValues(stored(chunk));
  }

  ByteRange extent(ChunkId chunk) const override {
    return isRowId(chunk) ? ByteRange() : file_->extent(stored(chunk));
  }

  std::unique_ptr<ChunkReader> openChunk(ChunkId chunk, const ReadContext& context) const override {
    const LiveGroup& group = groups_[chunk.rowGroup];
    std::unique_ptr<ChunkReader> reader = openAllRows(chunk, context);
    return group.deleted.empty() ? std::move(reader)
                                 : std::make_unique<LiveRowsReader>(std::move(reader), group);
  }

 private:
  void matchFields(const DeclaredLayout& layout, std::string_view path) {
    const std::span<const int32_t> storedIds = file_->fieldIds();
    for (const auto& [field, id] : std::views::zip(layout.schema, layout.fieldIds)) {
      const size_t column = std::ranges::find(storedIds, id) - storedIds.begin();
      const bool isStored = column < storedIds.size();
      if (isStored && !isStoredAs(field.type, file_->schema()[column].type)) {
        throwData("Column '{}' is {} in its table but {} in '{}'", field.name,
                  field.type.toString(), file_->schema()[column].type.toString(), path);
      }
      if (isStored || id == DeclaredLayout::kRowIdField) {
        schema_.push_back(field);
        fieldIds_.push_back(id);
        storedColumns_.push_back(column);
      }
    }
  }

  void findLiveGroups(std::string_view path) {
    std::span<const uint32_t> rest = deleted_ ? deleted_->rows : std::span<const uint32_t>();
    const std::span<const uint64_t> starts = file_->rowGroupStarts();
    for (size_t group = 0; group + 1 < starts.size(); ++group) {
      const size_t deleted = std::ranges::lower_bound(rest, starts[group + 1]) - rest.begin();
      if (const uint64_t live = starts[group + 1] - starts[group] - deleted; live > 0) {
        groups_.push_back({group, starts[group], rest.first(deleted)});
        starts_.push_back(starts_.back() + live);
      }
      rest = rest.subspan(deleted);
    }
    if (!rest.empty()) {
      throwData("The list of the rows deleted from '{}' names rows that it does not have", path);
    }
  }

  std::unique_ptr<ChunkReader> openAllRows(ChunkId chunk, const ReadContext& context) const {
    if (isRowId(chunk)) {
      return std::make_unique<RowIdReader>(
          RowId{.file = position_, .row = static_cast<uint32_t>(groups_[chunk.rowGroup].firstRow)});
    }
    std::unique_ptr<ChunkReader> reader = file_->openChunk(stored(chunk), context);
    const Type& type = schema_[chunk.column].type;
    return type == file_->schema()[stored(chunk).column].type
               ? std::move(reader)
               : std::make_unique<RelabellingReader>(std::move(reader), type);
  }

  bool isRowId(ChunkId chunk) const {
    return fieldIds_[chunk.column] == DeclaredLayout::kRowIdField;
  }

  ChunkId stored(ChunkId chunk) const {
    return {.rowGroup = groups_[chunk.rowGroup].stored, .column = storedColumns_[chunk.column]};
  }

  std::shared_ptr<const FileMetadata> file_;
  std::shared_ptr<const DeletedRows> deleted_;
  uint32_t position_;
  Schema schema_;
  std::vector<int32_t> fieldIds_;
  std::vector<size_t> storedColumns_;
  std::vector<LiveGroup> groups_;
  std::vector<uint64_t> starts_ = {0};
};

}  // namespace

std::shared_ptr<const FileMetadata> asDeclared(const DeclaredLayout& layout, size_t position,
                                               std::string_view path,
                                               std::shared_ptr<const FileMetadata> file,
                                               std::shared_ptr<const DeletedRows> deleted) {
  if (!deleted && std::ranges::equal(file->fieldIds(), layout.fieldIds) &&
      file->schema() == layout.schema) {
    return file;
  }
  return std::make_shared<DeclaredFile>(layout, position, path, std::move(file),
                                        std::move(deleted));
}

}  // namespace tarn
