#include "format/parquet/leaf_reader.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <span>
#include <utility>

#include "format/parquet/encoding/dictionary.h"
#include "format/parquet/encoding/rle.h"
#include "format/parquet/page_values.h"

namespace tarn::parquet {
namespace {

/// How many levels are unpacked at a time.
constexpr size_t kSliceSize = 1024;
/// An entry's two levels, and the widest value or offset that it can become.
constexpr size_t kBytesOfEntry = 2 + sizeof(StringView);

/// Takes one kind of levels off the front of a page. Version 2 gives their size in its header.
Bytes takeLevels(ByteReader& body, const PageHeader& header, uint8_t highest, uint32_t sizeInV2) {
  if (header.type == PageType::DataV2) {
    return body.take(sizeInV2);
  }
  if (highest > 0 && header.levelEncoding != PageEncoding::Rle) {
    refuseEncoding(header.levelEncoding, "levels");
  }
  return body.take(highest == 0 ? 0 : body.fixed<uint32_t>());
}

std::vector<uint8_t> readLevels(Bytes runs, uint8_t highest, uint32_t count) {
  std::vector<uint8_t> levels(highest == 0 ? count : 0);
  RleReader reader(runs, std::bit_width(highest), "a page's list of levels");
  const Buffer unpacked = Buffer::allocate<uint32_t>(kSliceSize);
  while (levels.size() < count) {
    const std::span slice(unpacked.as<uint32_t>(), std::min(kSliceSize, count - levels.size()));
    reader.read(levels.size(), slice.size(), slice.data());
    if (std::ranges::max(slice) > highest) {
      throwData("a page has a level that its schema does not allow");
    }
    levels.append_range(slice);
  }
  return levels;
}

}  // namespace

LeafReader::LeafReader(const ColumnLayout& leaf, const ColumnChunk& chunk,
                       const ReadContext& context)
    : leaf_(leaf),
      pages_(leaf.leaf, chunk, context),
      converter_(leaf, context.settings.timeZone),
      entriesInLaterPages_(chunk.values),
      pageMemory_(context.memory, "a Parquet page"),
      entryMemory_(context.memory, "a nested column"),
      dictionaryMemory_(context.memory, "a Parquet dictionary") {}

LeafEntries LeafReader::read(uint64_t start, Rows rows) {
  entryMemory_.resize(0);
  const auto adjacent = [](uint32_t left, uint32_t right) { return left + 1 == right; };
  for (const auto run : rows | std::views::chunk_by(adjacent)) {
    advanceTo(start + run.front(), false);
    advanceTo(start + run.back() + 1, true);
  }
  readKeptValues();
  return std::exchange(entries_, {});
}

void LeafReader::advanceTo(uint64_t row, bool keep) {
  const bool entriesAreRows = leaf_.repetition == 0;
  while (true) {
    advanceInPage(row, keep);
    const bool rowMayGoOn = !entriesAreRows && entriesInLaterPages_ > 0;
    if (nextEntry_ < definitions_.size() || (rowsBegun_ == row && !rowMayGoOn)) {
      return;
    }
    readKeptValues();
    const Page page = nextDataPage();
    if (!keep && entriesAreRows && rowsBegun_ + page.header.values <= row) {
      rowsBegun_ += page.header.values;
    } else {
      openPage(page);
    }
  }
}

void LeafReader::advanceInPage(uint64_t row, bool keep) {
  const size_t first = nextEntry_;
  size_t end = first;
  uint64_t begun = rowsBegun_;
  for (; end < repetitions_.size() && (repetitions_[end] != 0 || begun < row); ++end) {
    begun += repetitions_[end] == 0 ? 1 : 0;
  }
  const auto definitions = std::span(definitions_).subspan(first, end - first);
  const auto values = static_cast<uint32_t>(std::ranges::count(definitions, leaf_.definition));
  if (keep) {
    const size_t entries = entries_.definitions.size() + definitions.size();
    if (entries > INT32_MAX) {
      throwData("a batch of its rows holds over {} elements", INT32_MAX);
    }
    if (entries * kBytesOfEntry > entryMemory_.bytes()) {
      entryMemory_.resize(2 * entries * kBytesOfEntry);
    }
    entries_.definitions.append_range(definitions);
    entries_.repetitions.append_range(std::span(repetitions_).subspan(first, end - first));
    keptValues_.append_range(std::views::iota(nextValue_, nextValue_ + values));
  }
  rowsBegun_ = begun;
  nextEntry_ = end;
  nextValue_ += values;
}

void LeafReader::readKeptValues() {
  const size_t count = keptValues_.size();
  if (count == 0) {
    return;
  }
  StoredValues stored = decoder_->read({.offsets = keptValues_});
  entries_.values.push_back(holdsIndices_ ? dictionary_->lookUp(std::move(stored.values), count)
                                          : converter_.convert(std::move(stored), count));
  keptValues_.clear();
}

Page LeafReader::nextDataPage() {
  const Page page = pages_.nextDataPage();
  if (page.header.values > entriesInLaterPages_) {
    throwData("its pages hold more values than their row group");
  }
  entriesInLaterPages_ -= page.header.values;
  return page;
}

void LeafReader::openPage(const Page& page) {
  const PageHeader& header = page.header;
  decoder_.reset();
  pageMemory_.resize(2 * size_t{header.values});
  const Buffer body = pages_.load(page, pageMemory_);
  ByteReader bytes(bytesOf(body), "a page");
  repetitions_ = readLevels(takeLevels(bytes, header, leaf_.repetition, header.repetitionSize),
                            leaf_.repetition, header.values);
  definitions_ = readLevels(takeLevels(bytes, header, leaf_.definition, header.definitionSize),
                            leaf_.definition, header.values);
  if (rowsBegun_ == 0 && repetitions_.front() != 0) {
    throwData("its first page begins within a row");
  }
  nextEntry_ = nextValue_ = 0;

  const size_t size = bytes.rest().size();
  const EncodedValues values{
      .bytes = body.slice(body.size() - size, size),
      .count = static_cast<uint32_t>(std::ranges::count(definitions_, leaf_.definition)),
      .width = leaf_.width,
      .memory = pageMemory_};
  if (values.count == 0) {
    return;
  }
  holdsIndices_ = isDictionary(header.encoding);
  if (holdsIndices_ && !dictionary_) {
    dictionary_.emplace(pages_, converter_, dictionaryMemory_);
  }
  decoder_ = holdsIndices_ ? decodeDictionaryIndices(values.bytes, dictionary_->size())
                           : decodeValues(values, header.encoding, leaf_.physical);
}

}  // namespace tarn::parquet
