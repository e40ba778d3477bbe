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

inline size_t countCharacters(std::string_view text) {
  constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;
  size_t count = 0;
  for (uint64_t word = 0; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    std::memcpy(&word, text.data(), sizeof(word));
    // A byte starts a character unless its top two bits are 10.
    count += std::popcount((~word | (word << 1)) & kHighBits);
  }
  return count + std::ranges::count_if(text, startsCharacter);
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
