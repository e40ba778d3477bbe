#pragma once

#include <string>
#include <string_view>

namespace tarn {

/// The parts of `sql_mode` that change how text is read.
struct SqlMode {
  /// "x" is a name, not a string.
  bool ansiQuotes = false;
  /// || joins strings, and is not OR.
  bool pipesAsConcat = false;

  /// `modes` is the variable's value: names in upper case, with commas between them.
  static SqlMode of(std::string_view modes) {
    return {.ansiQuotes = modes.contains("ANSI_QUOTES"),
            .pipesAsConcat = modes.contains("PIPES_AS_CONCAT")};
  }

  /// What of() reads back.
  std::string toString() const {
    return std::string(ansiQuotes ? "ANSI_QUOTES" : "") + (ansiQuotes && pipesAsConcat ? "," : "") +
           (pipesAsConcat ? "PIPES_AS_CONCAT" : "");
  }
};

}  // namespace tarn
