// Stepping through UTF-8 by characters. A stray byte is never an error: it joins the character
// before.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace tarn::utf8 {

constexpr bool startsCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0) != 0x80;
}

inline size_t countCharacters(std::string_view text) {
  return std::ranges::count_if(text, startsCharacter);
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
