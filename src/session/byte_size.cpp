#include "session/byte_size.h"

#include <charconv>
#include <string>

#include "base/names.h"

namespace tarn {

std::optional<uint64_t> parseByteSize(std::string_view text) {
  uint64_t size = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), size);
  std::string unit = toUpperAscii({rest, text.end()});
  unit.erase(0, unit.find_first_not_of(' '));
  if (error != std::errc()) {
    return std::nullopt;
  }
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    if (unit == prefix || unit == prefix + "B" || (!prefix.empty() && unit == prefix + "IB")) {
      return size;
    }
    if (__builtin_mul_overflow(size, 1024, &size)) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace tarn
