// Cuts SQL text into tokens, dropping white space and comments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sql/position.h"
#include "sql/sql_mode.h"

namespace tarn {

enum class TokenKind : uint8_t {
  Word,        ///< A keyword, or a name without backticks.
  QuotedName,  ///< `name`
  String,      ///< 'text' or "text"
  Integer,
  Decimal,
  Double,
  Symbol,        ///< An operator, punctuation, or any other character.
  Hint,          ///< /*+ ... */
  Unterminated,  ///< A quote or comment that the text never closes, and all that follows it.
  End,
};

struct Token {
  TokenKind kind = TokenKind::End;
  /// As written, quotes included. It points into the lexer's text.
  std::string_view text;
  /// What the grammar matches on: a word in upper case, or a symbol. Empty for other kinds.
  std::string key;
  SourcePosition position;
};

/// It never throws: what is wrong with a token is for the parser to say. The text must outlive it.
class Lexer {
 public:
  explicit Lexer(std::string_view text, SourcePosition origin = {}, SqlMode mode = {})
      : text_(text), position_(origin), mode_(mode) {}

  /// After the last token it gives End, again and again.
  Token next();

 private:
  struct Match {
    TokenKind kind;
    size_t end;
  };

  void skipBlanks();
  Match match() const;
  Match matchQuoted(TokenKind kind) const;
  Match matchNumber() const;
  Match matchBlockComment() const;
  size_t skipWhile(size_t from, bool (*accepts)(char)) const;
  /// Zero past the end.
  char at(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  void advanceTo(size_t end);

  std::string_view text_;
  size_t offset_ = 0;
  SourcePosition position_;
  SqlMode mode_;
};

/// The contents of a String or QuotedName token, with its escapes resolved.
std::string unquote(const Token& token);

/// Where the text that follows `text` begins, if `text` begins at `origin`.
SourcePosition positionAfter(std::string_view text, SourcePosition origin);

/// Whether a byte carries on a UTF-8 character that an earlier byte began.
constexpr bool continuesCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace tarn
