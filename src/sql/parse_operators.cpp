// Operators and predicates, by precedence climbing.
#include <algorithm>
#include <utility>

#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

Precedence tighterThan(Precedence precedence) {
  return static_cast<Precedence>(std::to_underlying(precedence) + 1);
}

/// An operand of a predicate.
ast::ExprPtr predicateOperand(TokenCursor& in) {
  return operand(in, Precedence::Comparison);
}

bool atNumber(TokenCursor& in, size_t ahead) {
  return in.at(TokenKind::Integer, ahead) || in.at(TokenKind::Decimal, ahead) ||
         in.at(TokenKind::Double, ahead);
}

ExprNode subscript(TokenCursor& in, ast::ExprPtr collection) {
  ast::Call call{.name = "element_at", .arguments = {std::move(collection), expression(in)}};
  if (in.accept(":")) {
    call.name = "array_slice";
    if (!in.at("]")) {
      call.arguments.push_back(expression(in));
    }
  }
  in.expect("]");
  return call;
}

/// A primary, with the subscripts, fields and collation that follow it.
ast::ExprPtr suffixed(TokenCursor& in) {
  const SourcePosition position = in.position();
  ast::ExprPtr result = primary(in);
  while (in.atAny({"[", "."})) {
    if (in.take().key == "[") {
      result = makeExpr(in, subscript(in, result), position);
      continue;
    }
    const ast::Literal name{ast::LiteralKind::String, in.expectWord("a field's name")};
    const ast::ExprPtr field = makeExpr(in, name, position);
    result =
        makeExpr(in, ast::Call{.name = "struct_element", .arguments = {result, field}}, position);
  }
  if (in.accept("COLLATE")) {
    collation(in);
  }
  return result;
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
  return suffixed(in);
}

/// The operands of a run of one operator, which has two spellings.
std::vector<ast::ExprPtr> operandRun(TokenCursor& in, ast::ExprPtr first, std::string_view word,
                                     std::string_view symbol, Precedence precedence) {
  std::vector<ast::ExprPtr> operands = {std::move(first)};
  while (in.acceptAny({word, symbol})) {
    operands.push_back(operand(in, tighterThan(precedence)));
  }
  return operands;
}

ExprNode quantifiedComparison(TokenCursor& in, ast::ExprPtr left, ast::BinaryOp op) {
  ast::Quantified result{.op = op, .operand = std::move(left), .all = in.take().key == "ALL"};
  in.expect("(");
  result.query = subquery(in);
  in.expect(")");
  return result;
}

ExprNode binary(TokenCursor& in, ast::ExprPtr left, const BinaryOperator& binary) {
  in.take();
  // ANY is also an aggregate function.
  const bool hasQuery = atQuery(in, 2) || (in.at("(", 2) && atQuery(in, 3));
  if (binary.precedence == Precedence::Comparison && in.at("(", 1) &&
      (in.atAny({"SOME", "ALL"}) || (in.at("ANY") && hasQuery))) {
    return quantifiedComparison(in, std::move(left), binary.op);
  }
  return ast::Binary{binary.op, std::move(left), operand(in, tighterThan(binary.precedence))};
}

ExprNode isTest(TokenCursor& in, ast::ExprPtr tested) {
  ast::Is is{.operand = std::move(tested), .negated = in.accept("NOT")};
  in.refuseIfAt("DISTINCT", "IS DISTINCT FROM; use <=>");
  in.refuseIfAt("UNKNOWN", "IS UNKNOWN; use IS NULL");
  if (in.accept("TRUE")) {
    is.test = ast::IsTest::True;
  } else if (in.accept("FALSE")) {
    is.test = ast::IsTest::False;
  } else if (!in.accept("NULL")) {
    in.fail("NULL, TRUE or FALSE");
  }
  return is;
}

ExprNode inTest(TokenCursor& in, ast::ExprPtr tested, bool negated) {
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

ExprNode predicate(TokenCursor& in, ast::ExprPtr tested) {
  if (in.accept("IS")) {
    return isTest(in, std::move(tested));
  }
  const bool negated = in.accept("NOT");
  if (in.accept("IN")) {
    return inTest(in, std::move(tested), negated);
  }
  if (in.accept("BETWEEN")) {
    ast::ExprPtr low = predicateOperand(in);
    in.expect("AND");
    return ast::Between{std::move(tested), std::move(low), predicateOperand(in), negated};
  }
  if (in.accept("LIKE")) {
    return ast::Like{std::move(tested), predicateOperand(in),
                     in.accept("ESCAPE") ? predicateOperand(in) : nullptr, negated};
  }
  if (!in.acceptAny({"REGEXP", "RLIKE"})) {
    in.fail("IN, BETWEEN, LIKE or REGEXP");
  }
  const SourcePosition position = tested->position;
  ExprNode matches =
      ast::Call{.name = "regexp", .arguments = {std::move(tested), predicateOperand(in)}};
  if (negated) {
    return ast::Unary{ast::UnaryOp::Not, makeExpr(in, std::move(matches), position)};
  }
  return matches;
}

void refuseUnsupportedOperator(TokenCursor& in) {
  in.refuseIfAt("->", "the -> operator; use json_extract");
  in.refuseIfAt(":=", "assignment within an expression; use SET");
  if (in.atAny({"<", ">"}) && in.at(in.peek().key, 1)) {
    in.refuse("the << and >> operators");
  }
  if (in.peek().key.starts_with("MATCH") && in.at(TokenKind::String, 1)) {
    in.refuse("full-text search with MATCH");
  }
}

/// The operator that follows `left`, with its other operands; nothing if it binds too loosely.
std::optional<ExprNode> infix(TokenCursor& in, const ast::ExprPtr& left, Precedence loosest) {
  refuseUnsupportedOperator(in);
  const bool concatenates = in.mode().pipesAsConcat;
  if (concatenates && loosest <= Precedence::Concatenation && in.at("||")) {
    return ast::Call{.name = "concat",
                     .arguments = operandRun(in, left, "||", "||", Precedence::Concatenation)};
  }
  const std::string_view orSymbol = concatenates ? "OR" : "||";
  if (loosest <= Precedence::Or && in.atAny({"OR", orSymbol})) {
    return ast::Logical{ast::LogicalOp::Or, operandRun(in, left, "OR", orSymbol, Precedence::Or)};
  }
  if (loosest <= Precedence::And && in.atAny({"AND", "&&"})) {
    return ast::Logical{ast::LogicalOp::And, operandRun(in, left, "AND", "&&", Precedence::And)};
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
  while (std::optional<ExprNode> node = infix(in, left, loosest)) {
    left = makeExpr(in, std::move(*node), position);
  }
  return left;
}

ast::ExprPtr makeExpr(TokenCursor& in, ExprNode node, SourcePosition position) {
  in.addHeight();
  return std::make_shared<const ast::Expr>(std::move(node), position);
}

}  // namespace tarn::grammar
