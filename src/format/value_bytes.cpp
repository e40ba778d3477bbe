#include "format/value_bytes.h"

#include <fmt/ranges.h>

#include "format/file_format.h"

namespace tarn {

void writeUuid(Bytes bytes, char* text) {
  const auto digits = [&](size_t from, size_t size) {
    return fmt::join(bytes.subspan(from, size), "");
  };
  fmt::format_to(text, "{:02x}-{:02x}-{:02x}-{:02x}-{:02x}", digits(0, 4), digits(4, 2),
                 digits(6, 2), digits(8, 2), digits(10, 6));
}

Int128 wideFromBigEndian(Bytes bytes, const Type& type) {
  if (bytes.empty()) {
    throwData("it holds a decimal of no bytes");
  }
  Int128 value = static_cast<int8_t>(bytes.front());
  for (const uint8_t byte : bytes.subspan(1)) {
    if (value < (kInt128Min >> 8) || value > (kInt128Max >> 8)) {
      throwOutOfRange(type);
    }
    value = (value << 8) | byte;
  }
  return value;
}

Int128 decimalFromBigEndian(Bytes bytes, const Type& type) {
  const Int128 value = wideFromBigEndian(bytes, type);
  const Int128 limit = kPowersOfTen[type.precision()];
  if (value <= -limit || value >= limit) {
    throwOutOfRange(type);
  }
  return value;
}

}  // namespace tarn
