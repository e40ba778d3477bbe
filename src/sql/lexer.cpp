#include "sql/lexer.h"

#include <algorithm>
#include <array>

#include "base/names.h"

namespace tarn {
namespace {

using namespace std::string_view_literals;

constexpr auto kByteOrderMark = "\xEF\xBB\xBF"sv;

/// Where one begins another, the longer comes first.
constexpr std::array kLongSymbols = {"<=>"sv, "<="sv, ">="sv, "<>"sv, "!="sv, "=="sv,
                                     "&&"sv,  "||"sv, "@@"sv, ":="sv, "->"sv, "::"sv};

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isSpace(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

bool staysOnLine(char letter) {
  return letter != '\n' && letter != '\r';
}

bool isNameCharacter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || isDigit(letter) ||
         letter == '_' || letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

void appendEscape(char letter, std::string& out) {
  constexpr auto kLetters = "0bnrtZ"sv;
  constexpr auto kMeanings = "\0\b\n\r\t\x1A"sv;
  // These two keep their backslash, so that it reaches LIKE.
  if (letter == '%' || letter == '_') {
    out += '\\';
  }
  const size_t index = kLetters.find(letter);
  out += index == std::string_view::npos ? letter : kMeanings[index];
}

}  // namespace

Token Lexer::next() {
  skipBlanks();
  const auto [kind, end] = match();
  Token token{.kind = kind, .text = text_.substr(offset_, end - offset_), .position = position_};
  if (kind == TokenKind::Word || kind == TokenKind::Symbol) {
    token.key = toUpperAscii(token.text);
  }
  advanceTo(end);
  return token;
}

void Lexer::skipBlanks() {
  while (true) {
    advanceTo(skipWhile(offset_, isSpace));
    const std::string_view rest = text_.substr(offset_);
    if (rest.starts_with(kByteOrderMark)) {
      offset_ += kByteOrderMark.size();
    } else if (rest.starts_with("--") || rest.starts_with('#')) {
      advanceTo(skipWhile(offset_, staysOnLine));
    } else if (rest.starts_with("/*") && !rest.starts_with("/*+") &&
               matchBlockComment().kind != TokenKind::Unterminated) {
      advanceTo(matchBlockComment().end);
    } else {
      return;
    }
  }
}

Lexer::Match Lexer::match() const {
  const std::string_view rest = text_.substr(offset_);
  if (rest.empty()) {
    return {TokenKind::End, offset_};
  }
  const char first = rest.front();
  if (first == '\'' || first == '"' || first == '`') {
    const bool isName = first == '`' || (first == '"' && mode_.ansiQuotes);
    return matchQuoted(isName ? TokenKind::QuotedName : TokenKind::String);
  }
  // In `lake.2024_sales` the point parts two names.
  const char before = offset_ > 0 ? at(offset_ - 1) : ' ';
  const bool followsName = isNameCharacter(before) || before == '`' || before == '"';
  if (isDigit(first) || (first == '.' && isDigit(at(offset_ + 1)) && !followsName)) {
    return matchNumber();
  }
  if (isNameCharacter(first)) {
    return {TokenKind::Word, skipWhile(offset_, isNameCharacter)};
  }
  if (rest.starts_with("/*")) {
    return matchBlockComment();
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (rest.starts_with(symbol)) {
      return {TokenKind::Symbol, offset_ + symbol.size()};
    }
  }
  return {TokenKind::Symbol, offset_ + 1};
}

Lexer::Match Lexer::matchQuoted(TokenKind kind) const {
  const char quote = text_[offset_];
  for (size_t i = offset_ + 1; i < text_.size(); ++i) {
    const bool escapes = kind == TokenKind::String && text_[i] == '\\';
    if (escapes || (text_[i] == quote && at(i + 1) == quote)) {
      ++i;
    } else if (text_[i] == quote) {
      return {kind, i + 1};
    }
  }
  return {TokenKind::Unterminated, text_.size()};
}

Lexer::Match Lexer::matchNumber() const {
  Match number{TokenKind::Integer, skipWhile(offset_, isDigit)};
  const bool hasPoint = at(number.end) == '.';
  if (hasPoint) {
    number = {TokenKind::Decimal, skipWhile(number.end + 1, isDigit)};
  }
  if (at(number.end) == 'e' || at(number.end) == 'E') {
    const char sign = at(number.end + 1);
    const size_t digits = number.end + (sign == '+' || sign == '-' ? 2 : 1);
    if (isDigit(at(digits))) {
      number = {TokenKind::Double, skipWhile(digits, isDigit)};
    }
  }
  // As in MySQL, a name may begin with digits.
  if (!hasPoint && isNameCharacter(at(number.end))) {
    return {TokenKind::Word, skipWhile(offset_, isNameCharacter)};
  }
  return number;
}

Lexer::Match Lexer::matchBlockComment() const {
  const size_t close = text_.find("*/", offset_ + 2);
  if (close == std::string_view::npos) {
    return {TokenKind::Unterminated, text_.size()};
  }
  return {TokenKind::Hint, close + 2};
}

size_t Lexer::skipWhile(size_t from, bool (*accepts)(char)) const {
  while (from < text_.size() && accepts(text_[from])) {
    ++from;
  }
  return from;
}

void Lexer::advanceTo(size_t end) {
  position_ = positionAfter(text_.substr(offset_, end - offset_), position_);
  offset_ = end;
}

std::string unquote(const Token& token) {
  const char quote = token.text.front();
  const std::string_view inside = token.text.substr(1, token.text.size() - 2);
  std::string result;
  result.reserve(inside.size());
  for (size_t i = 0; i < inside.size(); ++i) {
    if (token.kind == TokenKind::String && inside[i] == '\\') {
      appendEscape(inside[++i], result);
    } else {
      result += inside[i];
      i += inside[i] == quote ? 1 : 0;
    }
  }
  return result;
}

SourcePosition positionAfter(std::string_view text, SourcePosition origin) {
  for (const char byte : text) {
    if (byte == '\n') {
      origin = {.line = origin.line + 1, .column = 1};
    } else if (!continuesCharacter(byte)) {
      ++origin.column;
    }
  }
  return origin;
}

}  // namespace tarn
