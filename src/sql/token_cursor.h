// The parser's place in the tokens, with its errors and its guard against deep nesting.
#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/ast.h"
#include "sql/lexer.h"

namespace tarn {

/// Keys are keywords in upper case, or symbols. The text must outlive the cursor.
class TokenCursor {
 public:
  /// Throws if the text is not UTF-8.
  TokenCursor(std::string_view text, SourcePosition origin, SqlMode mode);

  SqlMode mode() const { return mode_; }
  /// What the SET_VAR hints so far assign.
  std::vector<ast::VariableHint>& hintedVariables() { return hintedVariables_; }

  /// Whether the text so far reads an @variable.
  bool& readsUserVariable() { return readsUserVariable_; }

  /// What each `?` stands for, in order. They must outlive the cursor.
  void bind(std::span<const ast::ExprPtr> parameters) { parameters_ = parameters; }
  /// Takes a `?`. Null if its value is not known yet.
  ast::ExprPtr takeParameter();

  /// The reference lasts until that token is taken.
  const Token& peek(size_t ahead = 0);
  Token take();
  SourcePosition position() { return peek().position; }

  bool at(TokenKind kind, size_t ahead = 0) { return peek(ahead).kind == kind; }
  bool at(std::string_view key, size_t ahead = 0) { return peek(ahead).key == key; }
  bool atAny(std::initializer_list<std::string_view> keys, size_t ahead = 0);
  /// Whether the token is quoted, or a word that is not reserved.
  bool atName(size_t ahead = 0);

  /// These take the token if it matches, and say whether it did.
  bool accept(std::string_view key);
  bool acceptAny(std::initializer_list<std::string_view> keys);
  /// All of them in a row, or none.
  bool acceptAll(std::initializer_list<std::string_view> keys);

  /// These take the token or throw. `what` completes "expected ...".
  void expect(std::string_view key);
  std::string expectName(std::string_view what);
  /// Where a keyword cannot be meant, as after a dot: any word, quoted or not.
  std::string expectWord(std::string_view what);
  std::string expectNameOrString(std::string_view what);
  std::string expectString(std::string_view what);
  uint64_t expectInteger(std::string_view what);
  ast::Name expectDottedName(std::string_view what, size_t mostParts);

  /// One or more items with commas between them.
  template <typename Parse>
  auto list(Parse parse) {
    std::vector<decltype(parse(*this))> items;
    do {
      items.push_back(parse(*this));
    } while (accept(","));
    return items;
  }

  template <typename Parse>
  auto parenthesizedList(Parse parse) {
    expect("(");
    auto items = list(parse);
    if (!accept(")")) {
      fail("',' or ')'");
    }
    return items;
  }

  /// The text from `start`, where a token began, to the end of the last token taken.
  std::string_view textSince(const char* start) const { return {start, takenEnd_}; }

  /// A syntax error at the next token, unless it shows the syntax of another dialect.
  [[noreturn]] void fail(std::string_view expected);
  /// An error for syntax that Tarn lacks.
  [[noreturn]] void refuse(std::string_view feature);
  void refuseIfAt(std::string_view key, std::string_view feature);

  /// Open while one subtree is parsed, which bounds the parser's recursion.
  class Level {
   public:
    explicit Level(TokenCursor& cursor);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    TokenCursor& cursor_;
    uint32_t outerHeight_;
  };

  /// Notes a new node above all that the open Level has parsed. This bounds the height of trees
  /// that a loop builds, such as a + b + c.
  void addHeight();

 private:
  void checkNesting(uint32_t levels);

  std::string_view text_;
  SqlMode mode_;
  Lexer lexer_;
  std::vector<ast::VariableHint> hintedVariables_;
  bool readsUserVariable_ = false;
  std::span<const ast::ExprPtr> parameters_;
  std::deque<Token> ahead_;
  const char* takenEnd_;
  std::string takenKey_;
  uint32_t depth_ = 0;
  uint32_t height_ = 0;
};

}  // namespace tarn
