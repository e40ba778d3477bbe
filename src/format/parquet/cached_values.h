// The forms in which a page's values lie in the page cache. Any value can be read without reading
// those before it.
//
//   integers within 2^32 of each other   their distances from the least, bit-packed
//   plain byte arrays                    the page, and where each value starts
//   anything else                        an array
#pragma once

#include <functional>

#include "format/parquet/encoding/value_decoder.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

/// Immutable and thread-safe.
struct CachedValues {
  std::function<ValueDecoderPtr()> open;
  size_t bytes = 0;
};

/// For any encoding but the dictionary's. Corrupt bytes give a data error.
CachedValues prepareForCache(const EncodedValues& page, PageEncoding encoding, PhysicalType type);

/// What the values keep alive.
size_t retainedBytes(const StoredValues& values);

}  // namespace tarn::parquet
