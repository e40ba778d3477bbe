// The expressions that operators join: literals, names, CASE, subqueries and parentheses.
#include <algorithm>
#include <utility>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

/// catalog.database.table.column, and room for the fields of structs.
constexpr size_t kMostColumnNameParts = 64;

bool touchesString(TokenCursor& in) {
  return in.at(TokenKind::String, 1) && in.peek().text.end() == in.peek(1).text.begin();
}

std::optional<ast::Literal> literal(TokenCursor& in) {
  using enum ast::LiteralKind;
  switch (in.peek().kind) {
    case TokenKind::Integer:
      return ast::Literal{Integer, std::string(in.take().text)};
    case TokenKind::Decimal:
      return ast::Literal{Decimal, std::string(in.take().text)};
    case TokenKind::Double:
      return ast::Literal{Double, std::string(in.take().text)};
    case TokenKind::String:
      return ast::Literal{String, unquote(in.take())};
    default:
      break;
  }
  if (in.atAny({"N", "_UTF8", "_UTF8MB3", "_UTF8MB4"}) && touchesString(in)) {
    in.take();
    return ast::Literal{String, unquote(in.take())};
  }
  if (in.at("X") && touchesString(in)) {
    in.take();
    return ast::Literal{Binary, unquote(in.take())};
  }
  if (in.accept("NULL")) {
    return ast::Literal{Null, ""};
  }
  if (in.atAny({"TRUE", "FALSE"})) {
    return ast::Literal{Boolean, toLowerAscii(in.take().text)};
  }
  if (in.atAny({"DATE", "DATEV2", "TIMESTAMP"}) && in.at(TokenKind::String, 1)) {
    const ast::LiteralKind kind = in.take().key == "TIMESTAMP" ? Timestamp : Date;
    return ast::Literal{kind, unquote(in.take())};
  }
  return std::nullopt;
}

/// Most of these would otherwise pass for a column and its alias.
void refuseUnsupportedPrimary(TokenCursor& in) {
  const Token& token = in.peek();
  if (token.key.starts_with("0X") || (touchesString(in) && in.at("B"))) {
    in.refuse("numbers in hexadecimal or in bits; X'41' gives bytes");
  }
  if ((touchesString(in) && token.key.starts_with('_')) ||
      (in.at(TokenKind::String, 1) && in.atAny({"TIME", "BINARY"}))) {
    in.refuse(std::string(token.text) + " before a string");
  }
}

ExprNode systemVariable(TokenCursor& in) {
  ast::SystemVariable variable;
  if (in.atAny({"GLOBAL", "SESSION", "LOCAL"}) && in.at(".", 1)) {
    variable.global = in.take().key == "GLOBAL";
    in.take();
  }
  variable.name = toLowerAscii(in.expectWord("a variable's name"));
  return variable;
}

ExprNode caseExpression(TokenCursor& in) {
  ast::Case result{.operand = in.at("WHEN") ? nullptr : expression(in)};
  in.expect("WHEN");
  do {
    ast::ExprPtr condition = expression(in);
    in.expect("THEN");
    result.branches.push_back({std::move(condition), expression(in)});
  } while (in.accept("WHEN"));
  if (in.accept("ELSE")) {
    result.otherwise = expression(in);
  }
  if (!in.accept("END")) {
    in.fail(result.otherwise ? "END" : "WHEN, ELSE or END");
  }
  return result;
}

ExprNode exists(TokenCursor& in) {
  in.expect("(");
  ast::Exists result{subquery(in)};
  in.expect(")");
  return result;
}

/// What follows an opening brace: the keys and values of a MAP, or the fields of a STRUCT.
ExprNode mapOrStruct(TokenCursor& in) {
  ast::Call result{.name = "map"};
  while (!in.accept("}")) {
    const bool isFirst = result.arguments.empty();
    if (!isFirst && !in.accept(",")) {
      in.fail("',' or '}'");
    }
    result.arguments.push_back(expression(in));
    if (isFirst && !in.at(":")) {
      result.name = "struct";
    }
    if (result.name == "map") {
      in.expect(":");
      result.arguments.push_back(expression(in));
    }
  }
  return result;
}

ExprNode primaryNode(TokenCursor& in) {
  if (std::optional<ast::Literal> found = literal(in)) {
    return std::move(*found);
  }
  if (in.at("?")) {
    const ast::ExprPtr parameter = in.takeParameter();
    return parameter ? parameter->node : ast::Literal();
  }
  refuseUnsupportedPrimary(in);
  if (in.accept("@@")) {
    return systemVariable(in);
  }
  if (in.at("@")) {
    return userVariable(in);
  }
  if (in.accept("[")) {
    return ast::Call{.name = "array", .arguments = expressionsUntil(in, "]")};
  }
  if (in.accept("{")) {
    return mapOrStruct(in);
  }
  if (in.accept("CASE")) {
    return caseExpression(in);
  }
  if (in.accept("EXISTS")) {
    return exists(in);
  }
  if (in.accept("INTERVAL")) {
    return ast::Interval{expression(in), timeUnit(in)};
  }
  if (in.at("(", 1) && (in.atName() || isReservedFunction(in.peek().key))) {
    return call(in);
  }
  if (isBareFunction(in.peek().key)) {
    return ast::Call{.name = toLowerAscii(in.take().text)};
  }
  if (!in.atName()) {
    in.fail("an expression");
  }
  return ast::ColumnRef{in.expectDottedName("a column's name", kMostColumnNameParts)};
}

}  // namespace

ast::ExprPtr primary(TokenCursor& in) {
  const SourcePosition position = in.position();
  if (!in.accept("(")) {
    return makeExpr(in, primaryNode(in), position);
  }
  ast::ExprPtr inner = expressionOrQuery(in);
  in.refuseIfAt(",", "rows of several values, such as (a, b)");
  in.expect(")");
  return inner;
}

ast::ExprPtr expressionOrQuery(TokenCursor& in) {
  const TokenCursor::Level level(in);
  const SourcePosition position = in.position();
  if (atQuery(in)) {
    return makeExpr(in, ast::ScalarSubquery{subquery(in)}, position);
  }
  ast::ExprPtr inner = expression(in);
  if (const auto* start = std::get_if<ast::ScalarSubquery>(&inner->node)) {
    return makeExpr(in, ast::ScalarSubquery{continueQuery(in, start->query)}, position);
  }
  return inner;
}

ast::UserVariable userVariable(TokenCursor& in) {
  in.expect("@");
  in.readsUserVariable() = true;
  return {toLowerAscii(in.at(TokenKind::String) ? unquote(in.take())
                                                : in.expectWord("a variable's name"))};
}

ast::TimeUnit timeUnit(TokenCursor& in) {
  const auto* found = std::ranges::find(kTimeUnits, toLowerAscii(in.peek().key));
  if (found == kTimeUnits.end()) {
    if (in.peek().key.contains('_')) {
      in.refuse("the unit " + in.peek().key);
    }
    in.fail("a unit such as YEAR, MONTH, DAY or SECOND");
  }
  in.take();
  return static_cast<ast::TimeUnit>(found - kTimeUnits.begin());
}

}  // namespace tarn::grammar
