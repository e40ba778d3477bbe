// The hybrid of run lengths and bit packing that holds levels, dictionary indices and booleans.
//
// It is a list of runs, each led by a varint. If its lowest bit is clear, the rest is how often one
// value repeats, and that value follows in whole bytes. If it is set, the rest is how many groups
// of eight values follow, packed lowest bit first.
#pragma once

#include <cstdint>

#include "format/bytes.h"
#include "format/parquet/encoding/value_decoder.h"

namespace tarn::parquet {

/// Moves forward only. The bytes lie in a Buffer that outlives it, and so does each output, whose
/// padding may be written. Asking for more values than there are is a data error.
class RleReader {
 public:
  /// Values from `begin` up to `end`: those in `packed`, or without it, all equal to `repeated`.
  struct Run {
    uint64_t begin = 0;
    uint64_t end = 0;
    const uint8_t* packed = nullptr;
    uint32_t repeated = 0;
  };

  /// `subject` is a literal that errors quote.
  RleReader(Bytes bytes, uint32_t bitWidth, std::string_view subject);

  uint32_t bitWidth() const { return bitWidth_; }

  const Run& runAt(uint64_t position) {
    while (position >= run_.end) {
      nextRun();
    }
    return run_;
  }

  /// Unpacks `count` values in a row.
  void read(uint64_t first, size_t count, uint32_t* out);
  /// Extracts single values, which wins when they are far apart.
  void pick(const Selection& positions, uint32_t* out);

 private:
  void nextRun();
  /// Takes whole repeated runs with a header of one byte, up to `count` values, and returns how
  /// many.
  size_t readShortRuns(size_t count, uint32_t* out);

  ByteReader bytes_;
  uint32_t bitWidth_;
  Run run_;
};

/// Booleans in the RLE encoding: four bytes of size, then runs of one-bit values.
ValueDecoderPtr decodeRleBooleans(const EncodedValues& page);

}  // namespace tarn::parquet
