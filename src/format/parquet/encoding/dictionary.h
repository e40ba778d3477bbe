// The dictionary encodings: a byte that gives the width of an index, then runs of indices (rle.h).
#pragma once

#include "format/parquet/encoding/value_decoder.h"

namespace tarn::parquet {

/// Its values are uint32_t indices, checked to be below `entries`.
ValueDecoderPtr decodeDictionaryIndices(const Buffer& page, uint32_t entries);
/// All `count` of them at once.
Buffer readAllIndices(const Buffer& page, size_t count, uint32_t entries);

}  // namespace tarn::parquet
