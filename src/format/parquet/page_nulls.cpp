#include "format/parquet/page_nulls.h"

#include <algorithm>
#include <bit>

#include "format/parquet/encoding/rle.h"

namespace tarn::parquet {
namespace {

constexpr uint64_t kWordBits = 64;

/// Adds a run's bits up to row `end` to a bitmap whose later bits are clear, and counts them.
uint32_t appendRun(const RleReader::Run& run, uint64_t end, uint64_t* words) {
  uint32_t ones = 0;
  for (uint64_t row = run.begin; row < end; row += kWordBits) {
    uint64_t chunk = run.packed != nullptr
                         ? loadUnaligned<uint64_t>(run.packed + ((row - run.begin) / 8))
                         : -uint64_t{run.repeated};
    chunk &= UINT64_MAX >> (kWordBits - std::min(kWordBits, end - row));
    const uint64_t shift = row % kWordBits;
    words[row / kWordBits] |= chunk << shift;
    words[(row / kWordBits) + 1] = shift == 0 ? 0 : chunk >> (kWordBits - shift);
    ones += std::popcount(chunk);
  }
  return ones;
}

}  // namespace

PageNulls::PageNulls(Bytes levels, uint32_t rows, MemoryReservation& memory) : values_(rows) {
  RleReader runs(levels, 1, "a page's list of NULLs");
  if (const RleReader::Run& first = runs.runAt(0); first.repeated == 1 && first.end >= rows) {
    return;
  }
  memory.grow(bits::wordsFor(rows) * sizeof(uint64_t));
  const Buffer present = bits::allClear(size_t{rows} + kWordBits);
  values_ = 0;
  for (uint64_t row = 0; row < rows;) {
    const RleReader::Run& run = runs.runAt(row);
    row = std::min<uint64_t>(run.end, rows);
    values_ += appendRun(run, row, present.as<uint64_t>());
  }
  if (values_ < rows) {
    present_ = present;
  }
}

PageNulls::Located PageNulls::locate(const Selection& rows) {
  positions_.resize(rows.size());
  sources_.resize(rows.size());
  const auto* words = present_.as<uint64_t>();
  uint32_t* positions = positions_.data();
  uint32_t* sources = sources_.data();
  size_t word = word_;
  uint32_t before = valuesBefore_;
  uint32_t found = 0;
  Buffer validity = bits::generate(rows.size(), [&, rows](size_t i) {
    const uint32_t row = rows[i];
    for (; word < row / kWordBits; ++word) {
      before += std::popcount(words[word]);
    }
    // This puts the row's own bit at the top, above those of the rows before it.
    const uint64_t upToRow = words[word] << (kWordBits - 1 - (row % kWordBits));
    const auto isPresent = static_cast<uint32_t>(upToRow >> (kWordBits - 1));
    positions[found] = before + std::popcount(upToRow) - 1;
    sources[i] = found * isPresent;
    found += isPresent;
    return isPresent;
  });
  word_ = word;
  valuesBefore_ = before;
  return {.values = {.offsets = {positions, found}},
          .sources = sources_,
          .validity = std::move(validity)};
}

}  // namespace tarn::parquet
