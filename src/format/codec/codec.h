// Decompressing blocks whose size is known, or bounded, beforehand.
#pragma once

#include <cstdint>
#include <span>

#include "format/bytes.h"

namespace tarn {

enum class Codec : uint8_t {
  Snappy,
  Gzip,
  Deflate,  ///< Without a header.
  Brotli,
  Zstd,
  Lz4,        ///< One bare block.
  HadoopLz4,  ///< Blocks in Hadoop's framing, or a bare one, which some writers gave the same name.
};

/// Fills exactly `output`, or throws a data error. Both spans lie in Buffers: their padding may be
/// read, and that of `output` written. Thread-safe.
void decompress(Codec codec, Bytes input, std::span<uint8_t> output);
/// The same for a block that fills at most `output`. Returns its size.
size_t decompressWithin(Codec codec, Bytes input, std::span<uint8_t> output);

}  // namespace tarn
