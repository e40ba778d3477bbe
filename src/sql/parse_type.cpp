// The names of types, character sets and collations.
#include <algorithm>
#include <limits>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

int typeParameter(TokenCursor& in) {
  // Any number this large is out of range for every type, which the planner will say.
  return static_cast<int>(
      std::min<uint64_t>(in.expectInteger("a number"), std::numeric_limits<int>::max()));
}

void nestedTypes(TokenCursor& in, ast::TypeName& type) {
  in.expect("<");
  if (type.name == "struct") {
    do {
      type.fieldNames.push_back(in.expectWord("a field's name"));
      in.expect(":");
      type.children.push_back(typeName(in));
    } while (in.accept(","));
  } else {
    type.children.push_back(typeName(in));
  }
  if (type.name == "map") {
    in.expect(",");
    type.children.push_back(typeName(in));
  }
  in.expect(">");
}

}  // namespace

ast::TypeName typeName(TokenCursor& in) {
  const TokenCursor::Level level(in);
  if (!in.at(TokenKind::Word)) {
    in.fail("a type");
  }
  ast::TypeName type{.name = toLowerAscii(in.take().text)};
  if (type.name == "array" || type.name == "map" || type.name == "struct") {
    nestedTypes(in, type);
    return type;
  }
  if (type.name == "signed" || type.name == "unsigned") {
    in.acceptAny({"INT", "INTEGER"});
  } else if (type.name == "double") {
    in.accept("PRECISION");
  }
  if (in.accept("(")) {
    // VARCHAR(*) has no limit.
    if (type.name != "varchar" || !in.accept("*")) {
      type.parameters.push_back(typeParameter(in));
    }
    if (in.accept(",")) {
      type.parameters.push_back(typeParameter(in));
    }
    in.expect(")");
  }
  return type;
}

void characterSet(TokenCursor& in) {
  const std::string name = toLowerAscii(in.expectNameOrString("a character set"));
  if (name != "utf8" && name != "utf8mb3" && name != "utf8mb4") {
    in.refuse("character sets other than UTF-8");
  }
}

void collation(TokenCursor& in) {
  const std::string name = toLowerAscii(in.expectNameOrString("a collation"));
  if (!name.starts_with("utf8") || !name.ends_with("_bin")) {
    in.refuse("collations other than utf8mb4_0900_bin and its like, which compare bytes");
  }
}

}  // namespace tarn::grammar
