// Users, roles, GRANT and REVOKE, and row policies.
#include <utility>

#include "base/names.h"
#include "sql/grammar.h"

namespace tarn::grammar {
namespace {

std::string roleName(TokenCursor& in) {
  return in.expectNameOrString("a role's name");
}

ast::Grantee role(TokenCursor& in) {
  return {.name = roleName(in)};
}

ast::Grantee account(TokenCursor& in, std::string_view defaultHost = "%") {
  ast::Grantee result{in.expectNameOrString("a user's name"), std::string(defaultHost)};
  if (in.accept("@")) {
    in.refuseIfAt("[", "domain names for hosts; write an address, or a pattern such as '10.0.%'");
    result.host = toLowerAscii(in.expectNameOrString("a host, such as '%' or '10.0.%'"));
    if (result.host.empty()) {
      result.host = "%";
    }
  }
  return result;
}

/// Nothing for CURRENT_USER.
std::optional<ast::Grantee> accountOrSelf(TokenCursor& in) {
  if (in.acceptAll({"USER", "(", ")"}) || in.acceptAll({"CURRENT_USER", "(", ")"}) ||
      in.accept("CURRENT_USER")) {
    return std::nullopt;
  }
  return account(in);
}

ast::Grantee grantee(TokenCursor& in) {
  const bool isRole = (in.atName(1) || in.at(TokenKind::String, 1)) && in.accept("ROLE");
  return isRole ? role(in) : account(in);
}

/// What follows IDENTIFIED.
std::string password(TokenCursor& in) {
  in.refuseIfAt("WITH", "a choice of authentication plugins; write IDENTIFIED BY");
  in.expect("BY");
  in.refuseIfAt("PASSWORD", "a password that is given as its hash");
  return in.expectString("a password");
}

void refusePasswordPolicy(TokenCursor& in) {
  if (in.peek().key.starts_with("PASSWORD_") || in.at("FAILED_LOGIN_ATTEMPTS")) {
    in.refuse(in.peek().key);
  }
}

ast::CreateGrantee createGrantee(TokenCursor& in, bool isRole) {
  ast::CreateGrantee result;
  result.ifNotExists = ifNotExists(in);
  result.grantee = isRole ? role(in) : account(in);
  if (!isRole && in.accept("IDENTIFIED")) {
    result.password = password(in);
  }
  if (!isRole && in.acceptAll({"DEFAULT", "ROLE"})) {
    result.roles = in.list(roleName);
  }
  refusePasswordPolicy(in);
  result.comment = comment(in);
  return result;
}

ast::AlterGrantee alterGrantee(TokenCursor& in, bool isRole) {
  ast::AlterGrantee result;
  result.ifExists = ifExists(in);
  result.grantee = isRole ? role(in) : accountOrSelf(in);
  if (!isRole && in.accept("IDENTIFIED")) {
    result.password = password(in);
  }
  refusePasswordPolicy(in);
  if (!isRole && (in.accept("ACCOUNT_LOCK") || in.acceptAll({"ACCOUNT", "LOCK"}))) {
    result.isLocked = true;
  } else if (!isRole && (in.accept("ACCOUNT_UNLOCK") || in.acceptAll({"ACCOUNT", "UNLOCK"}))) {
    result.isLocked = false;
  }
  if (in.at("COMMENT")) {
    result.comment = comment(in);
  }
  if (!result.password && !result.isLocked && !result.comment) {
    in.fail(isRole ? "COMMENT" : "IDENTIFIED BY, ACCOUNT_LOCK, ACCOUNT_UNLOCK or COMMENT");
  }
  return result;
}

ast::DropGrantee dropGrantee(TokenCursor& in, bool isRole) {
  const bool mayBeMissing = ifExists(in);
  return {isRole ? role(in) : account(in), mayBeMissing};
}

ast::AlterGrantee setPassword(TokenCursor& in) {
  ast::AlterGrantee result{.grantee = in.accept("FOR") ? accountOrSelf(in) : std::nullopt};
  in.expect("=");
  const bool isCall = in.acceptAll({"PASSWORD", "("});
  // To Doris, a bare string is MySQL's hash, and nobody would mean that for a password.
  if (const std::string_view text = in.peek().text;
      !isCall && text.size() == std::string_view("'*'").size() + 40 && text[1] == '*') {
    in.refuse("a password that is given as its hash");
  }
  result.password = in.expectString("a password");
  if (isCall) {
    in.expect(")");
  }
  return result;
}

ast::NamedPrivilege privilege(TokenCursor& in) {
  if (in.acceptAll({"SHOW", "VIEW"})) {
    return {.name = "SHOW_VIEW"};
  }
  ast::NamedPrivilege result{.name = toUpperAscii(in.expectWord("a privilege or a role"))};
  if (result.name == "ALL") {
    in.accept("PRIVILEGES");
  }
  if (in.at("(")) {
    result.columns = columnNames(in);
  }
  return result;
}

ast::Name privilegeLevel(TokenCursor& in) {
  constexpr size_t kMostParts = 3;
  if (in.atAny({"RESOURCE", "WORKLOAD", "COMPUTE", "CLUSTER", "STAGE", "STORAGE"}) &&
      !in.atAny({".", "TO", "FROM"}, 1)) {
    in.refuse("privileges on anything but catalogs, databases, tables and columns");
  }
  ast::Name parts;
  do {
    if (in.accept("*")) {
      parts.emplace_back();
    } else if (!parts.empty() && parts.back().empty()) {
      in.fail("'*', after another");
    } else {
      parts.push_back(in.expectWord("a name or '*'"));
    }
  } while (parts.size() < kMostParts && in.accept("."));
  return parts;
}

bool atRoles(TokenCursor& in, std::string_view preposition) {
  size_t ahead = 1;
  while (in.at(",", ahead)) {
    ahead += 2;
  }
  return in.at(preposition, ahead);
}

ast::AccessStatement grant(TokenCursor& in, bool revokes) {
  const std::string_view preposition = revokes ? "FROM" : "TO";
  if (atRoles(in, preposition)) {
    std::vector<std::string> roles = in.list(roleName);
    in.expect(preposition);
    return {ast::GrantRoles{revokes, std::move(roles), account(in)}};
  }
  ast::GrantPrivileges result{.revokes = revokes, .privileges = in.list(privilege)};
  in.expect("ON");
  result.object = privilegeLevel(in);
  in.expect(preposition);
  result.grantee = grantee(in);
  in.refuseIfAt("WITH", "WITH GRANT OPTION; grant GRANT_PRIV too");
  return {std::move(result)};
}

ast::CreateRowPolicy createRowPolicy(TokenCursor& in) {
  ast::CreateRowPolicy result{.mode = in.mode()};
  result.ifNotExists = ifNotExists(in);
  result.name = in.expectName("a policy's name");
  in.expect("ON");
  result.table = tableName(in);
  in.expect("AS");
  result.isRestrictive = in.at("RESTRICTIVE");
  if (!in.acceptAny({"RESTRICTIVE", "PERMISSIVE"})) {
    in.fail("RESTRICTIVE or PERMISSIVE");
  }
  in.expect("TO");
  result.grantee = grantee(in);
  in.expect("USING");
  in.expect("(");
  const char* start = in.peek().text.begin();
  expression(in);
  result.condition = in.textSince(start);
  if (in.readsUserVariable() || !in.hintedVariables().empty()) {
    in.refuse("variables in a row policy, as its users could set them");
  }
  in.expect(")");
  return result;
}

std::optional<ast::Grantee> forGrantee(TokenCursor& in) {
  return in.accept("FOR") ? std::optional(grantee(in)) : std::nullopt;
}

ast::DropRowPolicy dropRowPolicy(TokenCursor& in) {
  ast::DropRowPolicy result;
  result.ifExists = ifExists(in);
  result.name = in.expectName("a policy's name");
  in.expect("ON");
  result.table = tableName(in);
  result.grantee = forGrantee(in);
  return result;
}

std::optional<ast::Grantee> forAccounts(TokenCursor& in) {
  return in.accept("FOR") ? std::optional(account(in, "")) : std::nullopt;
}

ast::SetUserProperties setProperties(TokenCursor& in) {
  ast::SetUserProperties result{.accounts = forAccounts(in)};
  do {
    const std::string key = toLowerAscii(in.expectString("a property's name"));
    in.expect("=");
    result.properties[key] = in.expectString("its value");
  } while (in.accept(","));
  return result;
}

std::optional<ast::AccessStatement> showAccess(TokenCursor& in) {
  if (in.acceptAll({"SHOW", "ALL", "GRANTS"})) {
    return {{ast::ShowGrants{.isOfAll = true}}};
  }
  if (in.acceptAll({"SHOW", "GRANTS"})) {
    return {{ast::ShowGrants{.account = in.accept("FOR") ? accountOrSelf(in) : std::nullopt}}};
  }
  if (in.acceptAll({"SHOW", "ROLES"})) {
    return {{ast::ShowRoles()}};
  }
  if (in.acceptAll({"SHOW", "PRIVILEGES"})) {
    return {{ast::ShowPrivileges()}};
  }
  if (in.acceptAll({"SHOW", "ROW", "POLICY"})) {
    return {{ast::ShowRowPolicies{forGrantee(in)}}};
  }
  if (in.acceptAll({"SHOW", "PROPERTY"})) {
    return {{ast::ShowUserProperties{
        forAccounts(in),
        in.accept("LIKE") ? std::optional(in.expectString("a pattern")) : std::nullopt}}};
  }
  return std::nullopt;
}

}  // namespace

std::optional<ast::AccessStatement> accessStatement(TokenCursor& in) {
  if (in.atAny({"GRANT", "REVOKE"})) {
    return grant(in, in.take().key == "REVOKE");
  }
  if (in.atAny({"CREATE", "ALTER", "DROP"}) && in.atAny({"USER", "ROLE"}, 1)) {
    const std::string verb = in.take().key;
    const bool isRole = in.take().key == "ROLE";
    if (verb == "CREATE") {
      return {{createGrantee(in, isRole)}};
    }
    return verb == "ALTER" ? ast::AccessStatement{alterGrantee(in, isRole)}
                           : ast::AccessStatement{dropGrantee(in, isRole)};
  }
  if (in.acceptAll({"CREATE", "ROW", "POLICY"})) {
    return {{createRowPolicy(in)}};
  }
  if (in.acceptAll({"DROP", "ROW", "POLICY"})) {
    return {{dropRowPolicy(in)}};
  }
  if (in.acceptAll({"SET", "PASSWORD"})) {
    return {{setPassword(in)}};
  }
  if (in.acceptAll({"SET", "PROPERTY"})) {
    return {{setProperties(in)}};
  }
  return showAccess(in);
}

}  // namespace tarn::grammar
