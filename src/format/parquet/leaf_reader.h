// Reading chosen rows of one leaf of a nested column, as levels and values.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "format/parquet/conversion.h"
#include "format/parquet/dictionary.h"
#include "format/parquet/page_reader.h"

namespace tarn::parquet {

/// An entry for each value, and for each NULL or empty list on the way to the leaf.
struct LeafEntries {
  /// How far down the entry is defined. At the leaf's own level it has a value.
  std::vector<uint8_t> definitions;
  /// Which of the lists around it the entry continues, outermost first; zero begins a row.
  std::vector<uint8_t> repetitions;
  /// The values, one part for each page.
  std::vector<ColumnPtr> values;
};

/// A row may run on from one page into the next. Not thread-safe. Corrupt bytes give a data error.
class LeafReader {
 public:
  /// Does no I/O. The layout and the chunk must outlive it.
  LeafReader(const ColumnLayout& leaf, const ColumnChunk& chunk, const ReadContext& context);

  /// The rows are as ChunkReader::read() takes them.
  LeafEntries read(uint64_t start, Rows rows);

 private:
  /// Moves to where `row` begins, and adds the entries on the way to `entries_` if `keep` is set.
  void advanceTo(uint64_t row, bool keep);
  void advanceInPage(uint64_t row, bool keep);
  void readKeptValues();
  Page nextDataPage();
  void openPage(const Page& page);

  const ColumnLayout& leaf_;
  PageReader pages_;
  ValueConverter converter_;
  uint64_t entriesInLaterPages_;
  uint64_t rowsBegun_ = 0;

  /// The current page, and how far it has been read.
  MemoryReservation pageMemory_;
  std::vector<uint8_t> definitions_;
  std::vector<uint8_t> repetitions_;
  ValueDecoderPtr decoder_;
  bool holdsIndices_ = false;
  size_t nextEntry_ = 0;
  uint32_t nextValue_ = 0;

  /// What the current read() has gathered, and the page's values that it has yet to decode.
  MemoryReservation entryMemory_;
  LeafEntries entries_;
  std::vector<uint32_t> keptValues_;

  MemoryReservation dictionaryMemory_;
  std::optional<Dictionary> dictionary_;
};

}  // namespace tarn::parquet
