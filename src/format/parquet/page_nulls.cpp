#include "format/parquet/page_nulls.h"

#include <algorithm>
#include <bit>

#include "format/parquet/encoding/rle.h"

namespace tarn::parquet {
namespace {

constexpr uint64_t kWordBits = 64;
constexpr uint64_t kTopBit = uint64_t{1} << (kWordBits - 1);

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

/// The same for all rows at once, where a level has several bits.
uint32_t markHighest(RleReader& runs, uint8_t highest, uint32_t rows, uint64_t* words) {
  const Buffer levels = Buffer::allocate<uint32_t>(kWordBits);
  uint32_t ones = 0;
  for (uint64_t row = 0; row < rows; row += kWordBits) {
    const size_t count = std::min(kWordBits, rows - row);
    runs.read(row, count, levels.as<uint32_t>());
    uint64_t word = 0;
    for (size_t i = 0; i < count; ++i) {
      word |= uint64_t{levels.as<uint32_t>()[i] == highest} << i;
    }
    words[row / kWordBits] = word;
    ones += std::popcount(word);
  }
  return ones;
}

}  // namespace

PageNulls::PageNulls(Bytes levels, uint8_t highest, uint32_t rows, MemoryReservation& memory)
    : rows_(rows), values_(rows) {
  RleReader runs(levels, std::bit_width(highest), "a page's list of NULLs");
  if (const RleReader::Run& first = runs.runAt(0); first.repeated == highest && first.end >= rows) {
    return;
  }
  memory.grow(bits::wordsFor(rows) * (sizeof(uint64_t) + sizeof(uint32_t)));
  const Buffer present = bits::allClear(size_t{rows} + kWordBits);
  values_ = highest == 1 ? 0 : markHighest(runs, highest, rows, present.as<uint64_t>());
  for (uint64_t row = 0; highest == 1 && row < rows;) {
    const RleReader::Run& run = runs.runAt(row);
    row = std::min<uint64_t>(run.end, rows);
    values_ += appendRun(run, row, present.as<uint64_t>());
  }
  if (values_ < rows) {
    present_ = present;
    ranks_ = Buffer::allocate<uint32_t>(bits::wordsFor(rows) + 1);
    for (uint32_t word = 0, before = 0; word <= bits::wordsFor(rows); ++word) {
      ranks_.as<uint32_t>()[word] = before;
      before += std::popcount(present.as<uint64_t>()[word]);
    }
  }
}

uint32_t PageNulls::rank(uint32_t row) const {
  const uint64_t below = (uint64_t{1} << (row % kWordBits)) - 1;
  return ranks_.as<uint32_t>()[row / kWordBits] +
         std::popcount(present_.as<uint64_t>()[row / kWordBits] & below);
}

PageNulls::Located PageNulls::locateRun(const Selection& rows) const {
  const uint32_t before = rank(rows.first());
  const Selection values{.base = before - rows.offsets.front(),
                         .offsets = rows.offsets.first(rank(rows.last() + 1) - before)};
  if (values.size() == rows.size()) {
    return {.values = values};
  }
  const Buffer result = Buffer::allocate<uint64_t>(bits::wordsFor(rows.size()));
  const uint64_t* words = present_.as<uint64_t>() + (rows.first() / kWordBits);
  for (size_t word = 0; word < bits::wordsFor(rows.size()); ++word) {
    result.as<uint64_t>()[word] =
        loadUnaligned<UInt128>(words + word) >> (rows.first() % kWordBits);
  }
  return {.values = values, .validity = result};
}

Buffer PageNulls::validity(const Selection& rows) const {
  return rows.isContiguous() ? locateRun(rows).validity
                             : bits::gather(present_, rows.offsets, rows.base);
}

PageNulls::Located PageNulls::locate(const Selection& rows) {
  if (rows.isContiguous()) {
    return locateRun(rows);
  }
  const size_t size = rows.size();
  positions_.resize(size);
  const Buffer result = bits::allSet(size);
  const auto* words = present_.as<uint64_t>();
  const auto* ranks = ranks_.as<uint32_t>();
  uint32_t* __restrict positions = positions_.data();
  const Selection wanted = rows;
  uint32_t found = 0;
  for (size_t start = 0; start < size; start += kWordBits) {
    const size_t count = std::min(kWordBits, size - start);
    uint64_t valid = 0;
    for (size_t i = start; i < start + count; ++i) {
      const uint32_t row = wanted[i];
      // This puts the row's own bit at the top, above those of the rows before it.
      const uint64_t upToRow = words[row / kWordBits] << (~row % kWordBits);
      const auto isPresent = static_cast<uint32_t>(upToRow >> (kWordBits - 1));
      positions[found] = ranks[row / kWordBits] + std::popcount(upToRow) - 1;
      found += isPresent;
      valid = (valid >> 1) | (upToRow & kTopBit);
    }
    result.as<uint64_t>()[start / kWordBits] = valid >> (kWordBits - count);
  }
  return {.values = {.offsets = {positions, found}}, .validity = result};
}

}  // namespace tarn::parquet
