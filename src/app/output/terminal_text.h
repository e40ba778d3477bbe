// Putting text on a terminal without letting it move the cursor or break a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tarn {

struct Character {
  /// Negative for a byte that is not UTF-8.
  int32_t codePoint = 0;
  std::string_view bytes;
};

/// Removes the first character from `text`, which is not empty.
Character takeCharacter(std::string_view& text);

/// The text with control characters, and bytes that are not UTF-8, written as \n, \t, \r or \xNN.
std::string printable(std::string_view text);

/// The cells of a terminal that printable text takes up.
size_t displayWidth(std::string_view text);

/// Writes to standard output at once. Throws if that fails, as on a full disk.
void writeOut(std::string_view text);

}  // namespace tarn
