// Function calls, and the forms that look like calls but have keywords between their arguments.
#include <utility>

#include <fmt/format.h>

#include "base/names.h"
#include "sql/grammar.h"
#include "sql/printer.h"

namespace tarn::grammar {
namespace {

ExprNode cast(TokenCursor& in, std::string_view separator) {
  ast::ExprPtr input = expression(in);
  if (separator == "," && in.accept("USING")) {
    characterSet(in);
    return ast::Cast{std::move(input), {.name = "string"}};
  }
  in.expect(separator);
  ast::Cast result{std::move(input), typeName(in)};
  if (in.accept("CHARACTER")) {
    in.expect("SET");
    characterSet(in);
  }
  return result;
}

ExprNode extract(TokenCursor& in) {
  std::string field = in.atAny({"DAYOFWEEK", "DAYOFYEAR"}) ? toLowerAscii(in.take().text)
                                                           : std::string(unitName(timeUnit(in)));
  in.expect("FROM");
  return ast::Call{.name = std::move(field), .arguments = {expression(in)}};
}

ExprNode position(TokenCursor& in) {
  ast::ExprPtr needle = operand(in, Precedence::Comparison);
  if (!in.accept(",")) {
    in.expect("IN");
  }
  return ast::Call{.name = "locate", .arguments = {std::move(needle), expression(in)}};
}

/// TIMESTAMPADD and TIMESTAMPDIFF, whose functions take the two arguments the other way round.
ExprNode timestampArithmetic(TokenCursor& in, std::string_view operation) {
  const ast::TimeUnit unit = timeUnit(in);
  in.expect(",");
  ast::ExprPtr first = expression(in);
  in.expect(",");
  return ast::Call{.name = fmt::format("{}s_{}", unitName(unit), operation),
                   .arguments = {expression(in), std::move(first)}};
}

ExprNode trim(TokenCursor& in) {
  ast::Call result{.name = "trim"};
  // Before any of these, the word is a column.
  const bool hasSide =
      in.atAny({"BOTH", "LEADING", "TRAILING"}) && !in.atAny({")", ",", ".", "["}, 1);
  if (hasSide) {
    const std::string side = in.take().key;
    if (side != "BOTH") {
      result.name = side == "LEADING" ? "ltrim" : "rtrim";
    }
  }
  if (!hasSide || !in.at("FROM")) {
    result.arguments.push_back(expression(in));
  }
  if (hasSide || in.at("FROM")) {
    in.expect("FROM");
    result.arguments.insert(result.arguments.begin(), expression(in));
  } else if (in.accept(",")) {
    result.arguments.push_back(expression(in));
  }
  return result;
}

bool atLambda(TokenCursor& in) {
  if (!in.at("(")) {
    return in.atName() && in.at("->", 1);
  }
  size_t ahead = 1;
  while (in.atName(ahead) && in.at(",", ahead + 1)) {
    ahead += 2;
  }
  return in.atName(ahead) && in.at(")", ahead + 1) && in.at("->", ahead + 2);
}

ast::ExprPtr argument(TokenCursor& in) {
  if (!atLambda(in)) {
    return expression(in);
  }
  const TokenCursor::Level level(in);
  const SourcePosition position = in.position();
  ast::Lambda lambda{.parameters =
                         in.at("(") ? columnNames(in) : std::vector{in.expectName("a parameter")}};
  in.expect("->");
  lambda.body = expression(in);
  return makeExpr(in, std::move(lambda), position);
}

/// IGNORE NULLS or RESPECT NULLS, which may stand on either side of the closing parenthesis.
void nullTreatment(TokenCursor& in, ast::Call& call) {
  if (in.atAny({"IGNORE", "RESPECT"}) && in.at("NULLS", 1)) {
    call.ignoresNulls = in.take().key == "IGNORE";
    in.take();
  }
}

/// The keywords that some functions take after their arguments.
void argumentSuffixes(TokenCursor& in, ast::Call& call) {
  if ((call.name == "substring" || call.name == "substr") && call.arguments.size() == 1 &&
      in.accept("FROM")) {
    call.arguments.push_back(expression(in));
    if (in.accept("FOR")) {
      call.arguments.push_back(expression(in));
    }
  }
  if (call.name == "char" && in.accept("USING")) {
    characterSet(in);
  }
  nullTreatment(in, call);
  call.orderBy = orderBy(in);
  if (call.name == "group_concat" && in.at("SEPARATOR")) {
    if (call.arguments.size() > 1) {
      in.refuse("SEPARATOR after several values; join them with concat()");
    }
    in.take();
    call.arguments.push_back(expression(in));
  }
}

ExprNode plainCall(TokenCursor& in, const std::string& name) {
  ast::Call result{.name = name};
  if (name == "count" && in.accept("*")) {
    result.star = true;
    return result;
  }
  if (name == "count" && in.at(".", 1) && in.at("*", 2)) {
    in.refuse("count(table.*); use count(*)");
  }
  if (in.at(")")) {
    return result;
  }
  result.distinct = !in.accept("ALL") && in.accept("DISTINCT");
  result.arguments = in.list(argument);
  argumentSuffixes(in, result);
  if (!in.at(")")) {
    in.fail("',' or ')'");
  }
  return result;
}

ExprNode withinParentheses(TokenCursor& in, const std::string& name) {
  if (name == "cast" || name == "try_cast") {
    return cast(in, "AS");
  }
  if (name == "convert") {
    return cast(in, ",");
  }
  if (name == "extract") {
    return extract(in);
  }
  if (name == "trim") {
    return trim(in);
  }
  if (name == "position") {
    return position(in);
  }
  if (name == "timestampadd") {
    return timestampArithmetic(in, "add");
  }
  if (name == "timestampdiff") {
    return timestampArithmetic(in, "diff");
  }
  return plainCall(in, name);
}

}  // namespace

ExprNode call(TokenCursor& in) {
  const std::string name = toLowerAscii(in.expectWord("a function's name"));
  in.expect("(");
  ExprNode node = withinParentheses(in, name);
  in.expect(")");
  if (in.at("WITHIN") && in.at("GROUP", 1) && in.at("(", 2)) {
    in.refuse("WITHIN GROUP; put ORDER BY among the arguments");
  }
  if (in.at("FILTER") && in.at("(", 1)) {
    in.refuse("FILTER after an aggregate");
  }
  if (auto* called = std::get_if<ast::Call>(&node)) {
    nullTreatment(in, *called);
    if (in.accept("OVER")) {
      called->over = std::make_shared<const ast::Window>(window(in));
    }
  }
  return node;
}

std::vector<ast::ExprPtr> expressionsUntil(TokenCursor& in, std::string_view close) {
  std::vector<ast::ExprPtr> items =
      in.at(close) ? std::vector<ast::ExprPtr>() : in.list(expression);
  if (!in.accept(close)) {
    in.fail(fmt::format("',' or '{}'", close));
  }
  return items;
}

}  // namespace tarn::grammar
