// DELTA_BINARY_PACKED: integers as the differences between neighbours.
//
//   header:  values in a block | miniblocks in a block | count | first value (zigzag)
//   block:   least difference (zigzag) | a byte for each miniblock's bit width | miniblocks
//
// A miniblock is bit-packed, and holds by how much each difference exceeds the least. Sums wrap.
#pragma once

#include "format/bytes.h"
#include "format/parquet/encoding/value_decoder.h"

namespace tarn::parquet {

/// Takes a list of `page.count` integers off the front of `bytes`, which lie in a Buffer. `width`
/// is 4 or 8.
Buffer readDeltas(ByteReader& bytes, uint32_t width, const EncodedValues& page);

ValueDecoderPtr decodeDeltas(const EncodedValues& page);

}  // namespace tarn::parquet
