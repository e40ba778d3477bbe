// The two encodings of byte arrays that build on lists of integers (delta.h).
//
//   DELTA_LENGTH_BYTE_ARRAY:  the lengths | all the bytes
//   DELTA_BYTE_ARRAY:         how many bytes each shares with the one before | the rest, as above
#pragma once

#include "format/parquet/encoding/value_decoder.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

ValueDecoderPtr decodeDeltaLengths(const EncodedValues& page);
ValueDecoderPtr decodeDeltaPrefixes(const EncodedValues& page, PhysicalType type);

}  // namespace tarn::parquet
