#include "sql/parser.h"

#include "base/error.h"
#include "sql/grammar.h"

namespace tarn {
namespace {

template <typename Rule>
auto parseWhole(std::string_view text, SourcePosition origin, Rule rule) {
  TokenCursor in(text, origin);
  if (in.at(TokenKind::End)) {
    throwUser(ErrorCode::EmptyQuery, "The query is empty");
  }
  auto result = rule(in);
  while (in.at(";")) {
    in.take();
  }
  if (!in.at(TokenKind::End)) {
    in.fail("the end of the statement");
  }
  return result;
}

}  // namespace

ast::Statement parseStatement(std::string_view text, SourcePosition origin) {
  return parseWhole(text, origin, grammar::statement);
}

ast::QueryPtr parseQuery(std::string_view text) {
  return parseWhole(text, {}, grammar::outermostQuery);
}

ast::ExprPtr parseExpression(std::string_view text) {
  return parseWhole(text, {}, grammar::expression);
}

}  // namespace tarn
