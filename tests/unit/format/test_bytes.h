// Building the inputs of decoders.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "vector/buffer.h"

namespace tarn {

/// A copy with the padding that decoders may read.
inline Buffer toBuffer(std::string_view bytes) {
  const Buffer buffer = Buffer::allocate(bytes.size());
  std::ranges::copy(bytes, buffer.as<char>());
  return buffer;
}

inline void appendVarint(uint64_t value, std::string& out) {
  for (; value >= 0x80; value >>= 7) {
    out += static_cast<char>(value | 0x80);
  }
  out += static_cast<char>(value);
}

inline void appendZigzag(int64_t value, std::string& out) {
  appendVarint((static_cast<uint64_t>(value) << 1) ^ (value >> 63), out);
}

/// One bit at a time, lowest first.
inline void appendPacked(std::span<const uint64_t> values, size_t width, std::string& out) {
  const size_t start = out.size();
  out.resize(start + (((values.size() * width) + 7) / 8));
  for (size_t bit = 0; bit < values.size() * width; ++bit) {
    out[start + (bit / 8)] |=
        static_cast<char>((values[bit / width] >> bit % width & 1) << bit % 8);
  }
}

}  // namespace tarn
