#include "sql/token_cursor.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include <utf8proc.h>

#include "base/error.h"
#include "sql/keywords.h"
#include "sql/parser.h"
#include "sql/redaction.h"

namespace tarn {
namespace {

/// How much of the text an error quotes.
constexpr size_t kNearbyBytes = 40;

std::string positionText(SourcePosition position) {
  return fmt::format("line {}, column {}", position.line, position.column);
}

void checkUtf8(std::string_view text, SourcePosition origin) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (ptrdiff_t offset = 0; offset < std::ssize(text);) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(bytes + offset, std::ssize(text) - offset, &character);
    if (size < 0) {
      throwUser(ErrorCode::Syntax, "SQL must be UTF-8, and the byte 0x{:02X} at {} is not",
                bytes[offset], positionText(positionAfter(text.substr(0, offset), origin)));
    }
    offset += size;
  }
}

/// The start of `rest`, within its line and in whole characters.
std::string_view nearbyText(std::string_view rest) {
  size_t size = std::min({rest.size(), rest.find_first_of("\r\n"), kNearbyBytes});
  while (size < rest.size() && continuesCharacter(rest[size])) {
    --size;
  }
  return rest.substr(0, size);
}

}  // namespace

TokenCursor::TokenCursor(std::string_view text, SourcePosition origin, SqlMode mode)
    : text_(text), mode_(mode), lexer_(text, origin, mode), takenEnd_(text.begin()) {
  checkUtf8(text, origin);
}

const Token& TokenCursor::peek(size_t ahead) {
  while (ahead_.size() <= ahead) {
    ahead_.push_back(lexer_.next());
  }
  return ahead_[ahead];
}

Token TokenCursor::take() {
  takenEnd_ = peek().text.end();
  Token token = std::move(ahead_.front());
  ahead_.pop_front();
  takenKey_ = token.key;
  return token;
}

ast::ExprPtr TokenCursor::takeParameter() {
  if (parameters_.empty()) {
    refuse("parameters outside a prepared statement");
  }
  expect("?");
  return std::exchange(parameters_, parameters_.subspan(1)).front();
}

bool TokenCursor::atAny(std::initializer_list<std::string_view> keys, size_t ahead) {
  return std::ranges::contains(keys, peek(ahead).key);
}

bool TokenCursor::atName(size_t ahead) {
  return at(TokenKind::QuotedName, ahead) ||
         (at(TokenKind::Word, ahead) && !isReservedWord(peek(ahead).key));
}

bool TokenCursor::accept(std::string_view key) {
  return acceptAny({key});
}

bool TokenCursor::acceptAny(std::initializer_list<std::string_view> keys) {
  const bool found = atAny(keys);
  if (found) {
    take();
  }
  return found;
}

bool TokenCursor::acceptAll(std::initializer_list<std::string_view> keys) {
  for (size_t ahead = 0; const std::string_view key : keys) {
    if (!at(key, ahead++)) {
      return false;
    }
  }
  for (const std::string_view key : keys) {
    expect(key);
  }
  return true;
}

void TokenCursor::expect(std::string_view key) {
  if (!accept(key)) {
    fail(key.size() == 1 ? fmt::format("'{}'", key) : std::string(key));
  }
}

std::string TokenCursor::expectName(std::string_view what) {
  if (at(TokenKind::Word) && !atName()) {
    fail(fmt::format("{} ({} is a name only in backticks)", what, peek().key));
  }
  return expectWord(what);
}

std::string TokenCursor::expectWord(std::string_view what) {
  if (at(TokenKind::Word)) {
    return std::string(take().text);
  }
  if (!at(TokenKind::QuotedName) || peek().text.size() == 2) {
    fail(what);
  }
  return unquote(take());
}

std::string TokenCursor::expectNameOrString(std::string_view what) {
  return at(TokenKind::String) ? unquote(take()) : expectName(what);
}

std::string TokenCursor::expectString(std::string_view what) {
  if (!at(TokenKind::String)) {
    fail(fmt::format("{} in quotes", what));
  }
  return unquote(take());
}

uint64_t TokenCursor::expectInteger(std::string_view what) {
  if (!at(TokenKind::Integer)) {
    fail(what);
  }
  uint64_t number = 0;
  if (std::from_chars(peek().text.begin(), peek().text.end(), number).ec != std::errc()) {
    fail(fmt::format("{} of at most {}", what, UINT64_MAX));
  }
  take();
  return number;
}

ast::Name TokenCursor::expectDottedName(std::string_view what, size_t mostParts) {
  ast::Name name{expectName(what)};
  while (at(".")) {
    if (name.size() == mostParts) {
      fail(fmt::format("{} of at most {} parts", what, mostParts));
    }
    take();
    name.push_back(expectWord(what));
  }
  return name;
}

void TokenCursor::fail(std::string_view expected) {
  const Token& token = peek();
  if (token.kind == TokenKind::Hint) {
    refuse("a hint other than after SELECT or JOIN");
  }
  for (const std::string& key : {token.key, takenKey_}) {
    if (const std::optional<std::string_view> feature = foreignFeature(key)) {
      refuse(*feature);
    }
  }
  const std::string place =
      token.kind == TokenKind::End
          ? "at the end of the statement"
          : fmt::format(
                "near '{}'",
                nearbyText(withoutLikelySecrets(text_).substr(token.text.data() - text_.data())));
  const std::string problem =
      token.kind == TokenKind::Unterminated
          ? fmt::format("expected a closing {}",
                        token.text.starts_with("/*") ? "*/" : token.text.substr(0, 1))
          : fmt::format("expected {}", expected);
  throwUser(ErrorCode::Syntax, "Syntax error at {}, {}: {}", positionText(token.position), place,
            problem);
}

void TokenCursor::refuse(std::string_view feature) {
  throwUser(ErrorCode::NotSupported, "Tarn does not support {} ({})", feature,
            positionText(position()));
}

void TokenCursor::refuseIfAt(std::string_view key, std::string_view feature) {
  if (at(key)) {
    refuse(feature);
  }
}

TokenCursor::Level::Level(TokenCursor& cursor) : cursor_(cursor), outerHeight_(cursor.height_) {
  cursor_.checkNesting(cursor_.depth_ + 1);
  ++cursor_.depth_;
  cursor_.height_ = 0;
}

TokenCursor::Level::~Level() {
  --cursor_.depth_;
  cursor_.height_ = std::max(cursor_.height_, outerHeight_);
}

void TokenCursor::addHeight() {
  checkNesting(++height_);
}

void TokenCursor::checkNesting(uint32_t levels) {
  if (levels > kMaxNesting) {
    throwError(ErrorKind::Resource, ErrorCode::Syntax,
               "The statement is nested too deeply at {}: the limit is {} levels of parentheses, "
               "operators, joins and subqueries",
               positionText(position()), kMaxNesting);
  }
}

}  // namespace tarn
