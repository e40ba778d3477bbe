// Splitting a script at the semicolons that lie outside quotes and comments.
#pragma once

#include <optional>
#include <string_view>

#include "sql/lexer.h"
#include "sql/position.h"

namespace tarn {

/// One statement's text, which points into its script.
struct StatementText {
  std::string_view text;
  SourcePosition origin;
  /// Whether a semicolon followed it. The shell reads on until one does.
  bool terminated = false;
};

/// It never throws. The text must outlive it.
class Script {
 public:
  explicit Script(std::string_view text) : lexer_(text) {}

  /// Skips statements that are empty.
  std::optional<StatementText> next();

 private:
  Lexer lexer_;
};

}  // namespace tarn
