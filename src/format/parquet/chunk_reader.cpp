// A request is cut at page boundaries. For each part:
//   1. Headers are read up to the page that holds it. Pages in between stay unread.
//   2. The definition levels turn row numbers into value positions, unless the page has no NULLs
//      or the cache holds it with a value for every row.
//   3. The page's decoder gives the values at just those positions.
//   4. They are converted, or, if they are indices, joined with the dictionary. That is read when
//      the first page needs it, and converted once.
#include "format/parquet/chunk_reader.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "format/parquet/cached_values.h"
#include "format/parquet/conversion.h"
#include "format/parquet/dictionary.h"
#include "format/parquet/encoding/dictionary.h"
#include "format/parquet/encoding/kernels.h"
#include "format/parquet/page_nulls.h"
#include "format/parquet/page_reader.h"
#include "format/parquet/page_values.h"
#include "vector/reshape.h"

namespace tarn::parquet {
namespace {

/// Joins the parts of one request. If they have a dictionary in common, the result keeps it.
ColumnPtr join(const Type& type, std::span<const ColumnPtr> parts, size_t size) {
  const auto keyed = std::ranges::find_if(parts, &Column::isDictionary);
  // A constant part is all NULLs.
  if (keyed == parts.end() || std::ranges::any_of(parts, &Column::isFlat)) {
    return concatenate(type, parts);
  }
  std::vector<ColumnPtr> indices;
  for (const ColumnPtr& part : parts) {
    indices.push_back(
        part->isConstant()
            ? Column::constant(Value::null(TypeKind::Int), part->size())
            : Column::flat(TypeKind::Int, part->size(), part->data(), part->validity()));
  }
  const ColumnPtr joined = concatenate(TypeKind::Int, indices);
  return Column::dictionary((*keyed)->base(), size, joined->data(), joined->validity());
}

/// Gives the values, in order, to those of `rows` rows whose bit is set.
ColumnPtr withNullsBetween(const Column& values, const Buffer& validity, size_t rows) {
  const size_t width = values.isDictionary() ? sizeof(uint32_t) : widthOf(values.physical());
  return heldLike(values, rows, spreadValues(values.data(), width, validity, rows), validity);
}

/// A data page as the page cache holds it.
struct CachedPage {
  PageNulls nulls;
  /// Nothing if every row is NULL.
  CachedValues values;

  size_t bytes() const { return values.bytes + nulls.bytes(); }
};

class ParquetChunkReader final : public ChunkReader {
 public:
  ParquetChunkReader(const ColumnLayout& column, const ColumnChunk& chunk,
                     const ReadContext& context)
      : column_(column),
        chunk_(chunk),
        context_(context),
        pages_(column.leaf, chunk, context),
        converter_(column, context.settings.timeZone),
        pageMemory_(context.memory, "a Parquet page"),
        dictionaryMemory_(context.memory, "a Parquet dictionary") {}

  ColumnPtr read(uint64_t start, Rows rows, bool keepDictionary) override {
    if (type().is(TypeKind::Null)) {
      return nulls(rows.size());
    }
    const bool keep =
        context_.settings.enableDictionaryExecution && (keepDictionary || type().isBytes());
    return namingColumn([&] { return readRows(start, rows, keep); });
  }

  ColumnPtr completeDictionary() override {
    if (!chunk_.onlyDictionaryPages || type().is(TypeKind::Null)) {
      return nullptr;
    }
    return namingColumn([&] {
      if (pageEnd_ == 0) {
        nextDataPage();
      }
      const std::optional<Page>& page = pages_.dictionaryPage();
      return page && page->header.values > 0 ? dictionary().entries() : nullptr;
    });
  }

 private:
  const Type& type() const { return column_.field.type; }
  ColumnPtr nulls(size_t count) const { return Column::constant(Value::null(type()), count); }

  template <typename Work>
  ColumnPtr namingColumn(Work work) {
    try {
      return work();
    } catch (const Error& error) {
      throwWithinColumn(error, context_.file, column_.field.name);
    }
  }

  ColumnPtr readRows(uint64_t start, Rows rows, bool keepDictionary) {
    const size_t size = rows.size();
    std::vector<ColumnPtr> parts;
    while (!rows.empty()) {
      seek(start + rows.front());
      const auto beyond = start + rows.back() < pageEnd_
                              ? rows.end()
                              : std::ranges::lower_bound(rows, pageEnd_ - start);
      const auto base = static_cast<uint32_t>(start - (pageEnd_ - page_.header.values));
      ColumnPtr part = readFromPage({.base = base, .offsets = {rows.begin(), beyond}});
      if (!keepDictionary && part->isDictionary()) {
        part = decode(part);
      }
      if (part->size() == size) {
        return part;
      }
      parts.push_back(std::move(part));
      rows = {beyond, rows.end()};
    }
    return join(type(), parts, size);
  }

  ColumnPtr readFromPage(const Selection& rows) {
    if (!nulls_.any()) {
      return readValues(rows);
    }
    if (hasEveryRow_) {
      const Buffer validity = nulls_.validity(rows);
      return validity ? readValues(rows)->withValidity(validity) : readValues(rows);
    }
    const PageNulls::Located located = nulls_.locate(rows);
    if (located.values.size() == 0) {
      return nulls(rows.size());
    }
    ColumnPtr values = readValues(located.values);
    return values->size() == rows.size() ? values
                                         : withNullsBetween(*values, located.validity, rows.size());
  }

  ColumnPtr readValues(const Selection& positions) {
    StoredValues stored = decoder_->read(positions);
    return isDictionary(page_.header.encoding)
               ? dictionary().lookUp(std::move(stored.values), positions.size())
               : converter_.convert(std::move(stored), positions.size());
  }

  /// Makes the page that holds `row` ready to be read.
  void seek(uint64_t row) {
    while (row >= pageEnd_) {
      if (pageEnd_ > 0 && !pageIsOpen_) {
        context_.counters.add("pages skipped", 1);
      }
      nextDataPage();
    }
    if (!pageIsOpen_) {
      openPage();
    }
  }

  void nextDataPage() {
    // The last page goes first, so that the allocator can hand out its warm memory again.
    decoder_.reset();
    pageMemory_.resize(0);
    pageIsOpen_ = false;
    hasEveryRow_ = false;
    page_ = pages_.nextDataPage();
    pageEnd_ += page_.header.values;
    if (pageEnd_ > chunk_.values) {
      throwData("its pages hold more rows than their row group");
    }
  }

  void openPage() {
    const auto cached = pages_.cache().find<CachedPage>(page_.offset);
    if (cached && (!cached->values.hasEveryRow || convertsZero())) {
      context_.counters.add("pages from the cache", 1);
      // It may be evicted while it is being read.
      pageMemory_.grow(cached->bytes());
      nulls_ = cached->nulls;
      open(cached->values);
    } else {
      loadPage();
    }
    pageIsOpen_ = true;
  }

  /// Whether the zeros that the cache puts in the place of NULLs are sure to be convertible.
  bool convertsZero() {
    return !isDictionary(page_.header.encoding) || dictionary().entries() != nullptr;
  }

  void open(const CachedValues& values) {
    decoder_ = nulls_.values() > 0 ? values.open() : nullptr;
    hasEveryRow_ = values.hasEveryRow;
  }

  void loadPage() {
    const PageHeader& header = page_.header;
    const Buffer body = pages_.load(page_, pageMemory_);
    ByteReader bytes(bytesOf(body), "a page");
    bytes.take(header.repetitionSize);
    Bytes levels = bytes.take(header.definitionSize);
    if (column_.isNullable() && header.type == PageType::Data) {
      if (header.levelEncoding != PageEncoding::Rle) {
        refuseEncoding(header.levelEncoding, "definition levels");
      }
      levels = bytes.take(bytes.fixed<uint32_t>());
    }
    nulls_ = column_.isNullable()
                 ? PageNulls(levels, column_.definition, header.values, pageMemory_)
                 : PageNulls(header.values);
    const size_t size = bytes.rest().size();
    const EncodedValues values{.bytes = body.slice(body.size() - size, size),
                               .count = nulls_.values(),
                               .width = column_.width,
                               .memory = pageMemory_};
    const bool isForCache = pages_.cache().isAdmitted();
    const CachedPage page{nulls_, values.count > 0 ? prepare(values, isForCache) : CachedValues()};
    open(page.values);
    if (isForCache) {
      // What it took to prepare the values is free again.
      pageMemory_.resize(page.bytes());
      pages_.cache().keep(page_.offset, std::make_shared<CachedPage>(page), page.bytes());
    }
  }

  /// Values that are read only once stay as they are stored, and are for this reader alone.
  CachedValues prepare(const EncodedValues& values, bool isForCache) {
    const PageHeader& header = page_.header;
    if (isDictionary(header.encoding)) {
      const size_t entries = dictionary().size();
      return isForCache && convertsZero()
                 ? prepareIndicesForCache(values, entries, header.uncompressedSize, nulls_)
                 : indicesAsStored(values, entries, header.uncompressedSize);
    }
    if (isForCache) {
      return prepareForCache(values, header.encoding, column_.physical, nulls_);
    }
    return {[&] { return decodeValues(values, page_.header.encoding, column_.physical); }};
  }

  const Dictionary& dictionary() {
    if (!dictionary_) {
      dictionary_.emplace(pages_, converter_, dictionaryMemory_);
    }
    return *dictionary_;
  }

  const ColumnLayout& column_;
  const ColumnChunk& chunk_;
  ReadContext context_;
  PageReader pages_;
  ValueConverter converter_;

  /// The current data page, which ends before row `pageEnd_`.
  Page page_;
  uint64_t pageEnd_ = 0;
  bool pageIsOpen_ = false;
  MemoryReservation pageMemory_;
  PageNulls nulls_;
  ValueDecoderPtr decoder_;
  bool hasEveryRow_ = false;

  MemoryReservation dictionaryMemory_;
  std::optional<Dictionary> dictionary_;
};

}  // namespace

std::unique_ptr<ChunkReader> makeChunkReader(const ColumnLayout& column, const ColumnChunk& chunk,
                                             const ReadContext& context) {
  try {
    return std::make_unique<ParquetChunkReader>(column, chunk, context);
  } catch (const Error& error) {
    throwWithinColumn(error, context.file, column.field.name);
  }
}

}  // namespace tarn::parquet
