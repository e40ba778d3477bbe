#include "sql/script.h"

namespace tarn {

std::optional<StatementText> Script::next() {
  Token token = lexer_.next();
  while (token.key == ";") {
    token = lexer_.next();
  }
  if (token.kind == TokenKind::End) {
    return std::nullopt;
  }
  StatementText statement{.text = token.text, .origin = token.position};
  for (; token.kind != TokenKind::End && token.key != ";"; token = lexer_.next()) {
    statement.text = {statement.text.begin(), token.text.end()};
  }
  statement.terminated = token.key == ";";
  return statement;
}

}  // namespace tarn
