// A stretch of a file's text that knows its lines, and the limits and words that errors share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "format/row_format.h"

namespace tarn::text {

inline constexpr size_t kLongestRowBytes = size_t{64} << 20;
inline constexpr size_t kMostColumns = 10'000;
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Ends a message about a value or a key that the sample did not foresee.
inline constexpr std::string_view kSampleAllAdvice =
    R"(To infer from all rows, give local() or s3() "sample_bytes" = "all")";

/// The views belong to someone else. `text` lies in a Buffer.
struct TextBlock {
  std::string_view text;
  uint64_t firstLine = 1;
  std::string_view lineDelimiter = "\n";
  /// May be null.
  RowRejecter* rejecter = nullptr;

  static TextBlock of(const RowBlock& block, std::string_view lineDelimiter,
                      RowRejecter* rejecter = nullptr) {
    return {.text = {block.bytes.as<char>(), block.bytes.size()},
            .firstLine = block.position,
            .lineDelimiter = lineDelimiter,
            .rejecter = rejecter};
  }

  /// It counts, so it is not for every row.
  uint64_t lineAt(size_t offset) const;
  /// Up to the end of the last whole line that is not blank.
  size_t sizeBeforeBlankLines() const;
  /// Throws a data error: "line 7 " and then `complaint`.
  [[noreturn]] void fail(size_t offset, std::string_view complaint) const;
  /// These two take a part of the text.
  RowOrigin originOf(std::string_view row) const { return {lineAt(row.data() - text.data()), row}; }
  /// Gives the row to the rejecter, or fails if there is none.
  void reject(std::string_view row, std::string_view complaint) const;
  /// Fails unless it is UTF-8. `encoding` is what it was converted from, if anything.
  void requireUtf8(std::string_view encoding) const;
};

bool isUtf8(std::string_view text);

/// The start of a value, in quotes and on one line, for a message.
std::string excerpt(std::string_view value);

inline std::string_view trimBlanks(std::string_view text, std::string_view blanks = " \t") {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace tarn::text
