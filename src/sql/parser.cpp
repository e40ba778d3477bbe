#include "sql/parser.h"

#include "base/error.h"
#include "sql/grammar.h"

namespace tarn {
namespace {

template <typename Rule>
auto parseWhole(std::string_view text, SourcePosition origin, SqlMode mode, Rule rule) {
  TokenCursor in(text, origin, mode);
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

ParsedStatement parseStatement(std::string_view text, SourcePosition origin, SqlMode mode) {
  return parseWhole(text, origin, mode, [](TokenCursor& in) {
    return ParsedStatement{grammar::statement(in), std::move(in.hintedVariables())};
  });
}

ast::QueryPtr parseQuery(std::string_view text, SqlMode mode) {
  return parseWhole(text, {}, mode, grammar::outermostQuery);
}

ast::ExprPtr parseExpression(std::string_view text, SqlMode mode) {
  return parseWhole(text, {}, mode, grammar::expression);
}

ast::LoadColumns parseLoadColumns(std::string_view text) {
  return parseWhole(text, {}, {}, grammar::loadColumns);
}

}  // namespace tarn
