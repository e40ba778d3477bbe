// The PLAIN encoding: values back to back. A boolean is one bit, lowest first, and a byte array is
// four bytes of length and then its bytes.
#pragma once

#include "format/parquet/encoding/value_decoder.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

ValueDecoderPtr decodePlain(const EncodedValues& page, PhysicalType type);
/// All values at once, as a dictionary needs them.
StoredValues readAllPlain(const EncodedValues& page, PhysicalType type);

/// Serves values that lie in an array, as those of a page that was expanded whole do. A contiguous
/// selection is a slice of it, and costs no copy.
ValueDecoderPtr selectFrom(StoredValues values, uint32_t width);

}  // namespace tarn::parquet
