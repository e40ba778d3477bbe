// Function calls, and the forms that look like calls but have keywords between their arguments.
#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "base/names.h"
#include "sql/grammar.h"
#include "sql/printer.h"

namespace tarn::grammar {
namespace {

using Node = ast::Expr::Node;

int typeParameter(TokenCursor& in) {
  // Any number this large is out of range for every type, which the planner will say.
  return static_cast<int>(
      std::min<uint64_t>(in.expectInteger("a number"), std::numeric_limits<int>::max()));
}

ast::TypeName typeName(TokenCursor& in) {
  if (in.atAny({"ARRAY", "MAP", "STRUCT"})) {
    in.refuse("casts to ARRAY, MAP or STRUCT");
  }
  if (!in.at(TokenKind::Word)) {
    in.fail("a type");
  }
  ast::TypeName type{.name = toLowerAscii(in.take().text)};
  if (type.name == "signed" || type.name == "unsigned") {
    in.acceptAny({"INT", "INTEGER"});
  } else if (type.name == "double") {
    in.accept("PRECISION");
  }
  if (in.accept("(")) {
    type.parameters.push_back(typeParameter(in));
    if (in.accept(",")) {
      type.parameters.push_back(typeParameter(in));
    }
    in.expect(")");
  }
  return type;
}

Node cast(TokenCursor& in, std::string_view separator) {
  ast::ExprPtr input = expression(in);
  in.refuseIfAt("USING", "conversion between character sets");
  in.expect(separator);
  return ast::Cast{std::move(input), typeName(in)};
}

Node extract(TokenCursor& in) {
  std::string field = in.atAny({"DAYOFWEEK", "DAYOFYEAR"}) ? toLowerAscii(in.take().text)
                                                           : std::string(unitName(timeUnit(in)));
  in.expect("FROM");
  return ast::Call{.name = std::move(field), .arguments = {expression(in)}};
}

Node position(TokenCursor& in) {
  ast::ExprPtr needle = operand(in, Precedence::Comparison);
  in.expect("IN");
  return ast::Call{.name = "locate", .arguments = {std::move(needle), expression(in)}};
}

/// TIMESTAMPADD and TIMESTAMPDIFF, whose functions take the two arguments the other way round.
Node timestampArithmetic(TokenCursor& in, std::string_view operation) {
  const ast::TimeUnit unit = timeUnit(in);
  in.expect(",");
  ast::ExprPtr first = expression(in);
  in.expect(",");
  return ast::Call{.name = fmt::format("{}s_{}", unitName(unit), operation),
                   .arguments = {expression(in), std::move(first)}};
}

Node plainCall(TokenCursor& in, const std::string& name) {
  ast::Call result{.name = name};
  if (name == "count" && in.accept("*")) {
    result.star = true;
    return result;
  }
  if (in.at(")")) {
    return result;
  }
  if (name == "trim" && in.atAny({"BOTH", "LEADING", "TRAILING"})) {
    in.refuse("TRIM(... FROM ...); use trim, ltrim or rtrim");
  }
  result.distinct = !in.accept("ALL") && in.accept("DISTINCT");
  result.arguments = in.list(expression);
  if ((name == "substring" || name == "substr") && result.arguments.size() == 1 &&
      in.accept("FROM")) {
    result.arguments.push_back(expression(in));
    if (in.accept("FOR")) {
      result.arguments.push_back(expression(in));
    }
  }
  if (in.atAny({"ORDER", "SEPARATOR", "USING", "FROM"})) {
    in.refuse(fmt::format("{} among the arguments of {}", in.peek().key, name));
  }
  if (!in.at(")")) {
    in.fail("',' or ')'");
  }
  return result;
}

Node withinParentheses(TokenCursor& in, const std::string& name) {
  if (name == "cast" || name == "try_cast") {
    return cast(in, "AS");
  }
  if (name == "convert") {
    return cast(in, ",");
  }
  if (name == "extract") {
    return extract(in);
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

Node call(TokenCursor& in) {
  const std::string name = toLowerAscii(in.expectWord("a function's name"));
  in.expect("(");
  Node node = withinParentheses(in, name);
  in.expect(")");
  if (in.at("OVER") || (in.atAny({"IGNORE", "RESPECT"}) && in.at("NULLS", 1))) {
    in.refuse("window functions");
  }
  if (in.at("FILTER") && in.at("(", 1)) {
    in.refuse("FILTER after an aggregate");
  }
  return node;
}

}  // namespace tarn::grammar
