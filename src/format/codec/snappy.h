// Tarn's own decoder for Snappy's block format.
#pragma once

#include <cstdint>
#include <span>

#include "format/bytes.h"

namespace tarn {

/// Returns whether `input` is a valid block of exactly `output`'s size. It is safe on any input,
/// given that Buffer::kPadding bytes past `input` may be read, and as many past `output` written.
bool decompressSnappy(Bytes input, std::span<uint8_t> output);

}  // namespace tarn
