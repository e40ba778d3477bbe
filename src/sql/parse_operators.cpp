// Operators and predicates, by precedence climbing.
#include <algorithm>
#include <utility>

#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

using Node = ast::Expr::Node;

Precedence tighterThan(Precedence precedence) {
  return static_cast<Precedence>(std::to_underlying(precedence) + 1);
}

/// An operand of a predicate.
ast::ExprPtr value(TokenCursor& in) {
  return operand(in, Precedence::Comparison);
}

bool atNumber(TokenCursor& in, size_t ahead) {
  return in.at(TokenKind::Integer, ahead) || in.at(TokenKind::Decimal, ahead) ||
         in.at(TokenKind::Double, ahead);
}

ast::ExprPtr prefixed(TokenCursor& in, Precedence loosest) {
  const SourcePosition position = in.position();
  const auto unary = [&](ast::UnaryOp op, Precedence precedence) {
    return makeExpr(in, ast::Unary{op, operand(in, precedence)}, position);
  };
  if (loosest <= Precedence::Not && in.acceptAny({"NOT", "!"})) {
    return unary(ast::UnaryOp::Not, Precedence::Not);
  }
  if (in.at("-") && atNumber(in, 1)) {
    // The sign belongs to the literal, or the least BIGINT could not be written.
    in.take();
    auto number = std::get<ast::Literal>(primary(in)->node);
    number.text.insert(0, "-");
    return makeExpr(in, std::move(number), position);
  }
  if (in.accept("-")) {
    return unary(ast::UnaryOp::Negate, Precedence::Prefix);
  }
  if (in.accept("+")) {
    return unary(ast::UnaryOp::Plus, Precedence::Prefix);
  }
  if (in.accept("~")) {
    return unary(ast::UnaryOp::BitNot, Precedence::Prefix);
  }
  return primary(in);
}

Node chain(TokenCursor& in, ast::ExprPtr first, ast::LogicalOp op,
           std::initializer_list<std::string_view> spellings, Precedence precedence) {
  ast::Logical logical{op, {std::move(first)}};
  while (in.acceptAny(spellings)) {
    logical.operands.push_back(operand(in, tighterThan(precedence)));
  }
  return logical;
}

Node binary(TokenCursor& in, ast::ExprPtr left, const BinaryOperator& binary) {
  in.take();
  if (in.atAny({"ANY", "SOME", "ALL"}) && in.at("(", 1)) {
    in.refuse("comparisons with ANY, SOME or ALL");
  }
  return ast::Binary{binary.op, std::move(left), operand(in, tighterThan(binary.precedence))};
}

Node isTest(TokenCursor& in, ast::ExprPtr tested) {
  ast::Is is{.operand = std::move(tested), .negated = in.accept("NOT")};
  in.refuseIfAt("DISTINCT", "IS DISTINCT FROM; use <=>");
  if (in.accept("TRUE")) {
    is.test = ast::IsTest::True;
  } else if (in.accept("FALSE")) {
    is.test = ast::IsTest::False;
  } else if (!in.accept("NULL")) {
    in.fail("NULL, TRUE or FALSE");
  }
  return is;
}

Node inTest(TokenCursor& in, ast::ExprPtr tested, bool negated) {
  in.expect("(");
  ast::InList list{std::move(tested), {expressionOrQuery(in)}, negated};
  if (const auto* only = std::get_if<ast::ScalarSubquery>(&list.items.front()->node);
      only != nullptr && in.accept(")")) {
    return ast::InSubquery{list.operand, only->query, negated};
  }
  while (in.accept(",")) {
    list.items.push_back(expression(in));
  }
  if (!in.accept(")")) {
    in.fail("',' or ')'");
  }
  return list;
}

Node predicate(TokenCursor& in, ast::ExprPtr tested) {
  if (in.accept("IS")) {
    return isTest(in, std::move(tested));
  }
  const bool negated = in.accept("NOT");
  if (in.accept("IN")) {
    return inTest(in, std::move(tested), negated);
  }
  if (in.accept("BETWEEN")) {
    ast::ExprPtr low = value(in);
    in.expect("AND");
    return ast::Between{std::move(tested), std::move(low), value(in), negated};
  }
  if (in.accept("LIKE")) {
    return ast::Like{std::move(tested), value(in), in.accept("ESCAPE") ? value(in) : nullptr,
                     negated};
  }
  if (!in.acceptAny({"REGEXP", "RLIKE"})) {
    in.fail("IN, BETWEEN, LIKE or REGEXP");
  }
  const SourcePosition position = tested->position;
  Node matches = ast::Call{.name = "regexp", .arguments = {std::move(tested), value(in)}};
  if (negated) {
    return ast::Unary{ast::UnaryOp::Not, makeExpr(in, std::move(matches), position)};
  }
  return matches;
}

void refuseUnsupportedSuffix(TokenCursor& in) {
  in.refuseIfAt("[", "subscripts");
  in.refuseIfAt("->", "lambdas or the -> operator");
  in.refuseIfAt("COLLATE", "COLLATE");
  if (in.peek().key.starts_with("MATCH") && in.at(TokenKind::String, 1)) {
    in.refuse("full-text search with MATCH");
  }
}

/// The operator that follows `left`, with its other operands; nothing if it binds too loosely.
std::optional<Node> infix(TokenCursor& in, const ast::ExprPtr& left, Precedence loosest) {
  refuseUnsupportedSuffix(in);
  if (loosest <= Precedence::Or && in.atAny({"OR", "||"})) {
    return chain(in, left, ast::LogicalOp::Or, {"OR", "||"}, Precedence::Or);
  }
  if (loosest <= Precedence::And && in.atAny({"AND", "&&"})) {
    return chain(in, left, ast::LogicalOp::And, {"AND", "&&"}, Precedence::And);
  }
  if (loosest <= Precedence::Predicate &&
      in.atAny({"IS", "NOT", "IN", "BETWEEN", "LIKE", "REGEXP", "RLIKE"})) {
    return predicate(in, left);
  }
  const auto* found = std::ranges::find(kBinaryOperators, in.peek().key, &BinaryOperator::spelling);
  if (found != kBinaryOperators.end() && loosest <= found->precedence) {
    return binary(in, left, *found);
  }
  return std::nullopt;
}

}  // namespace

ast::ExprPtr expression(TokenCursor& in) {
  return operand(in, Precedence::Or);
}

ast::ExprPtr operand(TokenCursor& in, Precedence loosest) {
  const TokenCursor::Level level(in);
  const SourcePosition position = in.position();
  ast::ExprPtr left = prefixed(in, loosest);
  while (std::optional<Node> node = infix(in, left, loosest)) {
    left = makeExpr(in, std::move(*node), position);
  }
  return left;
}

ast::ExprPtr makeExpr(TokenCursor& in, ast::Expr::Node node, SourcePosition position) {
  in.addHeight();
  return std::make_shared<const ast::Expr>(std::move(node), position);
}

}  // namespace tarn::grammar
