// Reading numbers from a file's bytes, which are trusted for nothing.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/int128.h"
#include "vector/buffer.h"

namespace tarn {

using Bytes = std::span<const uint8_t>;

inline Bytes bytesOf(const Buffer& buffer) {
  return {buffer.as<uint8_t>(), buffer.size()};
}

inline Bytes bytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

/// A little-endian value at any alignment.
template <typename T>
T loadUnaligned(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

/// Between little-endian and big-endian.
inline Int128 reverseBytes(Int128 value) {
  const UInt128 high = std::byteswap(static_cast<uint64_t>(value));
  return static_cast<Int128>((high << 64) | std::byteswap(static_cast<uint64_t>(value >> 64)));
}

/// 0, 1, 2, 3 stand for 0, -1, 1, -2. The result is in two's complement.
template <typename Unsigned>
constexpr Unsigned fromZigzag(Unsigned stored) {
  return (stored >> 1) ^ -(stored & 1);
}

/// Takes bytes off the front of a span, and throws a data error where there are too few.
class ByteReader {
 public:
  ByteReader() = default;
  /// `subject` is a literal such as "a page header"; errors quote it.
  ByteReader(Bytes bytes, std::string_view subject) : rest_(bytes), subject_(subject) {}

  Bytes rest() const { return rest_; }

  Bytes take(uint64_t size) {
    if (size > rest_.size()) [[unlikely]] {
      fail("is cut short");
    }
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <typename T>
  T fixed() {
    return loadUnaligned<T>(take(sizeof(T)).data());
  }

  template <typename T>
  T bigEndian() {
    return std::byteswap(fixed<T>());
  }

  /// Seven bits a byte, lowest first; the top bit says that more follow.
  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    fail("holds a number of over 64 bits");
  }

  int64_t zigzag() { return static_cast<int64_t>(fromZigzag(varint())); }

  [[noreturn]] void fail(std::string_view fault) const { throwData("{} {}", subject_, fault); }

 private:
  Bytes rest_;
  std::string_view subject_;
};

}  // namespace tarn
