// SET, in all the spellings that drivers use.
#include <utility>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

ast::ExprPtr text(std::string value, SourcePosition position) {
  return std::make_shared<const ast::Expr>(ast::Literal{ast::LiteralKind::String, std::move(value)},
                                           position);
}

/// A name, quoted or not, or DEFAULT.
ast::ExprPtr word(TokenCursor& in, std::string_view what) {
  const SourcePosition position = in.position();
  if (in.accept("DEFAULT")) {
    return nullptr;
  }
  return text(in.at(TokenKind::String) ? unquote(in.take()) : in.expectWord(what), position);
}

ast::ExprPtr assignedValue(TokenCursor& in) {
  const bool standsAlone = in.atAny({",", ";"}, 1) || in.at(TokenKind::End, 1);
  if (standsAlone && in.at(TokenKind::Word) && !in.atAny({"NULL", "TRUE", "FALSE"})) {
    return word(in, "a value");
  }
  return expression(in);
}

void names(TokenCursor& in, ast::Set& set) {
  const ast::ExprPtr characterSet = word(in, "a character set");
  for (const char* variable :
       {"character_set_client", "character_set_connection", "character_set_results"}) {
    set.assignments.push_back({variable, characterSet});
  }
  if (in.accept("COLLATE")) {
    set.assignments.push_back({"collation_connection", word(in, "a collation")});
  }
}

ast::Assignment transactionCharacteristic(TokenCursor& in) {
  const SourcePosition position = in.position();
  if (in.accept("ISOLATION")) {
    in.expect("LEVEL");
    std::string level = toUpperAscii(in.expectWord("an isolation level"));
    if (in.at(TokenKind::Word)) {
      level += "-" + in.take().key;
    }
    return {"transaction_isolation", text(std::move(level), position)};
  }
  if (!in.accept("READ") || !in.atAny({"ONLY", "WRITE"})) {
    in.fail("ISOLATION LEVEL, READ ONLY or READ WRITE");
  }
  return {"transaction_read_only", text(in.take().key == "ONLY" ? "ON" : "OFF", position)};
}

/// Takes SESSION or @@session. and the like, which change nothing.
void scope(TokenCursor& in) {
  const bool dotted = in.accept("@@");
  if (in.atAny({"GLOBAL", "PERSIST"})) {
    in.refuse("SET " + in.peek().key + "; set the variable in each session");
  }
  if (in.acceptAny({"SESSION", "LOCAL"}) && dotted) {
    in.expect(".");
  }
}

void equalsSign(TokenCursor& in) {
  if (!in.acceptAny({"=", ":="})) {
    in.fail("'='");
  }
}

void item(TokenCursor& in, ast::Set& set) {
  if (in.at("@")) {
    std::string variable = userVariable(in).name;
    equalsSign(in);
    set.assignments.push_back({std::move(variable), expression(in), /*isUsers=*/true});
    return;
  }
  scope(in);
  if (in.atAny({"PASSWORD", "PROPERTY", "ROLE"})) {
    in.refuse("SET " + in.peek().key);
  }
  if (in.acceptAny({"NAMES", "CHARSET"})) {
    names(in, set);
  } else if (in.accept("CHARACTER")) {
    in.expect("SET");
    names(in, set);
  } else if (in.accept("TRANSACTION")) {
    set.assignments.append_range(in.list(transactionCharacteristic));
  } else {
    std::string variable = toLowerAscii(in.expectWord("a variable's name"));
    equalsSign(in);
    set.assignments.push_back({std::move(variable), assignedValue(in)});
  }
}

}  // namespace

ast::Set set(TokenCursor& in) {
  ast::Set result;
  do {
    item(in, result);
  } while (in.accept(","));
  return result;
}

}  // namespace tarn::grammar
