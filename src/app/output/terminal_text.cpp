#include "app/output/terminal_text.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iterator>
#include <system_error>

#include <utf8proc.h>

#include "base/error.h"

namespace tarn {

Character takeCharacter(std::string_view& text) {
  Character character;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     std::ssize(text), &character.codePoint);
  character.bytes = text.substr(0, std::max<ptrdiff_t>(size, 1));
  text.remove_prefix(character.bytes.size());
  return character;
}

std::string printable(std::string_view text) {
  constexpr std::string_view kNamedControls = "\n\r\t";
  constexpr std::string_view kNames = "nrt";
  std::string result;
  while (!text.empty()) {
    const auto [codePoint, bytes] = takeCharacter(text);
    if (codePoint >= 0 && utf8proc_category(codePoint) != UTF8PROC_CATEGORY_CC) {
      result += bytes;
    } else if (kNamedControls.contains(bytes)) {
      result += {'\\', kNames[kNamedControls.find(bytes)]};
    } else {
      for (const char byte : bytes) {
        fmt::format_to(std::back_inserter(result), "\\x{:02X}", static_cast<uint8_t>(byte));
      }
    }
  }
  return result;
}

size_t displayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    width += utf8proc_charwidth(takeCharacter(text).codePoint);
  }
  return width;
}

void writeOut(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throwError(ErrorKind::External, ErrorCode::General, "Cannot write the output: {}",
               std::generic_category().message(errno));
  }
}

}  // namespace tarn
