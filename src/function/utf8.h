// Stepping through UTF-8 by characters. A stray byte is never an error: it joins the character
// before.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tarn::utf8 {

constexpr bool startsCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0) != 0x80;
}

/// simdutf's count is not defined for stray bytes, on which this must agree with advance().
inline size_t countCharacters(std::string_view text) {
  constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;
  constexpr size_t kWordBytes = sizeof(uint64_t);
  if (text.size() < kWordBytes) {
    return std::ranges::count_if(text, startsCharacter);
  }
  const auto startsAt = [&](size_t offset) {
    uint64_t word = 0;
    std::memcpy(&word, text.data() + offset, kWordBytes);
    // A byte starts a character unless its top two bits are 10.
    return (~word | (word << 1)) & kHighBits;
  };
  // The last word overlaps the one before it, which spares a loop of unforeseeable length.
  const size_t last = text.size() - kWordBytes;
  size_t count = 0;
  size_t offset = 0;
  for (; offset < last; offset += kWordBytes) {
    count += std::popcount(startsAt(offset));
  }
  return count + std::popcount(startsAt(last) >> (8 * (offset - last)));
}

/// The offset that lies `count` characters after `offset`, or the end.
inline size_t advance(std::string_view text, size_t offset, size_t count) {
  for (; count > 0 && offset < text.size(); --count) {
    do {
      ++offset;
    } while (offset < text.size() && !startsCharacter(text[offset]));
  }
  return offset;
}

/// The first `count` characters.
inline std::string_view prefix(std::string_view text, size_t count) {
  return text.substr(0, advance(text, 0, count));
}

}  // namespace tarn::utf8
