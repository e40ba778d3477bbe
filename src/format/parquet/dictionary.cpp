#include "format/parquet/dictionary.h"

#include <cstring>
#include <optional>
#include <utility>

#include "format/parquet/cached_values.h"
#include "format/parquet/encoding/plain.h"
#include "format/parquet/page_values.h"

namespace tarn::parquet {
namespace {

std::shared_ptr<const StoredValues> readEntries(PageReader& pages, const Page& page,
                                                const ColumnLayout& column,
                                                MemoryReservation& memory) {
  const PageHeader& header = page.header;
  if (header.encoding != PageEncoding::Plain && header.encoding != PageEncoding::PlainDictionary) {
    refuseEncoding(header.encoding, "a dictionary");
  }
  if (auto cached = pages.cache().find<StoredValues>(page.offset)) {
    memory.grow(retainedBytes(*cached));
    return cached;
  }
  const EncodedValues values{.bytes = pages.load(page, memory),
                             .count = header.values,
                             .width = column.width,
                             .memory = memory};
  auto entries = std::make_shared<StoredValues>(readAllPlain(values, column.physical));
  pages.cache().keep(page.offset, entries, retainedBytes(*entries));
  return entries;
}

}  // namespace

Dictionary::Dictionary(PageReader& pages, ValueConverter& converter, MemoryReservation& memory)
    : converter_(converter) {
  const std::optional<Page>& page = pages.dictionaryPage();
  if (!page) {
    throwData("a page refers to a dictionary that is not there");
  }
  size_ = page->header.values;
  auto stored = readEntries(pages, *page, converter.column(), memory);
  memory.grow(size_ * widthOf(converter.column().field.type.physical()));
  try {
    entries_ = converter.convert(*stored, size_);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Data) {
      throw;
    }
    stored_ = std::move(stored);
  }
}

ColumnPtr Dictionary::lookUp(Buffer indices, size_t count) const {
  if (entries_) {
    return Column::dictionary(entries_, count, std::move(indices));
  }
  const size_t width = converter_.column().width;
  const Buffer values = Buffer::allocate(count * width);
  for (size_t row = 0; row < count; ++row) {
    std::memcpy(values.as() + (row * width),
                stored_->values.as() + (indices.as<uint32_t>()[row] * width), width);
  }
  return converter_.convert({.values = values, .strings = stored_->strings}, count);
}

}  // namespace tarn::parquet
