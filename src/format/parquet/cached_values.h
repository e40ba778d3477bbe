// The forms in which a page's values lie in the page cache. Any value can be read without reading
// those before it.
//
//   integers within 2^32 of each other   their distances from the least, bit-packed
//   plain byte arrays                    the page, and where each value starts
//   dictionary indices                   as integers, unless their runs are long or all packed
//   anything else                        an array
//
// Where most rows have a value, numbers and indices also have a zero in the place of each NULL.
// A row's value is then found without counting the NULLs before it.
#pragma once

#include <functional>

#include "format/parquet/encoding/value_decoder.h"
#include "format/parquet/page_nulls.h"
#include "format/parquet/wire.h"

namespace tarn::parquet {

/// Immutable and thread-safe.
struct CachedValues {
  std::function<ValueDecoderPtr()> open;
  size_t bytes = 0;
  /// The decoder's positions are rows, NULLs included.
  bool hasEveryRow = false;
};

/// For any encoding but the dictionary's. Corrupt bytes give a data error.
CachedValues prepareForCache(const EncodedValues& page, PageEncoding encoding, PhysicalType type,
                             const PageNulls& nulls);
/// For indices into a dictionary of so many entries. The page keeps `pageBytes` alive.
CachedValues indicesAsStored(const EncodedValues& page, uint32_t entries, size_t pageBytes);
/// The same, in the form that is read fastest.
CachedValues prepareIndicesForCache(const EncodedValues& page, uint32_t entries, size_t pageBytes,
                                    const PageNulls& nulls);

/// What the values keep alive.
size_t retainedBytes(const StoredValues& values);

}  // namespace tarn::parquet
