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

ParsedStatement hintedStatement(TokenCursor& in) {
  return {grammar::statement(in), std::move(in.hintedVariables())};
}

template <typename... Kinds>
bool isOneOf(const ast::Statement& statement) {
  return (std::holds_alternative<Kinds>(statement) || ...);
}

}  // namespace

ParsedStatement parseStatement(std::string_view text, SourcePosition origin, SqlMode mode) {
  return parseWhole(text, origin, mode, hintedStatement);
}

size_t countParameters(std::string_view text, SqlMode mode) {
  Lexer lexer(text, {}, mode);
  size_t count = 0;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    count += token.key == "?" ? 1 : 0;
  }
  return count;
}

ParsedStatement parseWithParameters(std::string_view text, SqlMode mode,
                                    std::span<const ast::ExprPtr> parameters) {
  return parseWhole(text, {}, mode, [&](TokenCursor& in) {
    const bool isListing = in.at("SHOW");
    in.bind(parameters);
    ParsedStatement parsed = hintedStatement(in);
    if (!parameters.empty() && !isListing &&
        !isOneOf<ast::QueryStatement, ast::Explain, ast::Insert, ast::ChangeRows, ast::Set,
                 ast::CreateTable>(parsed.statement)) {
      throwUser(ErrorCode::NotSupported,
                "Only a query, EXPLAIN, INSERT, UPDATE, DELETE, CREATE TABLE, SET or SHOW can have "
                "parameters");
    }
    return parsed;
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
