// GRANT and REVOKE.
#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/names.h"
#include "catalog/column_names.h"
#include "session/access/access_control.h"
#include "session/access/access_statements.h"
#include "session/statements/own_tables.h"

namespace tarn {
namespace {

/// As in Doris, only *.*.* is global, and fewer parts are within the current catalog.
Securable objectOf(const ast::Name& parts, StatementContext& context) {
  if (parts.size() == 3) {
    return {parts[0], parts[1], parts[2]};
  }
  const auto [catalog, database] =
      context.tables().qualifyDatabase(std::span(parts).first(parts.size() - 1));
  return {catalog, database, parts.back()};
}

std::vector<Privilege> privilegesNamed(const std::string& name) {
  using enum Privilege;
  if (name == "ALL") {
    return {Select, Load, Alter, Create, Drop, ShowView};
  }
  if (const std::optional<Privilege> found = findPrivilege(name)) {
    return {*found};
  }
  const bool isWrite = name == "INSERT" || name == "UPDATE" || name == "DELETE";
  throwUser(ErrorCode::WrongArguments, "Unknown privilege '{}'. {}", name,
            isWrite ? "LOAD_PRIV allows all writes" : "SHOW PRIVILEGES lists them");
}

/// Throws unless the user has them all to pass on.
std::vector<GrantRecord> grantsOf(const ast::GrantPrivileges& statement, const Securable& object,
                                  const Authorizer& access) {
  GrantRecord whole{.object = object};
  std::set<std::string> columns;
  for (const auto& [name, listed] : statement.privileges) {
    for (const Privilege privilege : privilegesNamed(name)) {
      if (infoOf(privilege).isGlobal && !object.catalog.empty()) {
        throwUser(ErrorCode::WrongArguments, "{} can be granted only ON *.*.*", nameOf(privilege));
      }
      if (!listed.empty() && (privilege != Privilege::Select || object.table.empty())) {
        throwUser(ErrorCode::WrongArguments, "Only SELECT_PRIV, on a table, can name columns");
      }
      access.require(privilege, object);
      whole.privileges |= listed.empty() ? std::to_underlying(privilege) : 0;
      columns.insert_range(listed | std::views::transform(toLowerAscii));
    }
  }
  std::vector<GrantRecord> grants(whole.privileges == 0 ? 0 : 1, whole);
  for (const std::string& column : columns) {
    grants.push_back({object, column, std::to_underlying(Privilege::Select)});
  }
  return grants;
}

/// A database or a table may be granted before it is made. A catalog or a column is more likely
/// misspelt.
void requireKnown(const std::vector<GrantRecord>& grants, StatementContext& context) {
  const auto& [catalog, database, table] = grants.front().object;
  if (!catalog.empty() &&
      context.engine().access().controllerOf(context.catalogs().entry(catalog).record)) {
    throwUser(ErrorCode::NotSupported,
              "A grant would have no effect: the access controller of '{}' decides there", catalog);
  }
  if (grants.back().column.empty()) {
    return;
  }
  const auto known = columnNamesOf(*context.tables().table({catalog, database, table}));
  const std::set<std::string> names(std::from_range, known | std::views::transform(toLowerAscii));
  for (const GrantRecord& grant : grants) {
    if (!grant.column.empty() && !names.contains(grant.column)) {
      throwUser(ErrorCode::UnknownColumn, "Unknown column '{}' in '{}'{}", grant.column, table,
                didYouMean(grant.column, known));
    }
  }
}

GranteeRecord granteeToChange(const ast::Grantee& name, StatementContext& context) {
  GranteeRecord grantee = requireGrantee(name, context);
  if (grantee.id < 0) {
    throwUser(ErrorCode::AccountOperation, "The rights of {} are built in", textOf(grantee));
  }
  return grantee;
}

}  // namespace

Result run(const ast::GrantPrivileges& statement, StatementContext& context) {
  requireWritable(context);
  const Securable object = objectOf(statement.object, context);
  requireGranter(object, context);
  const std::vector<GrantRecord> grants = grantsOf(statement, object, context.access());
  const GranteeRecord grantee = granteeToChange(statement.grantee, context);
  AccessStore store = context.engine().access().store();
  if (!statement.revokes) {
    requireKnown(grants, context);
    requireApplied(store.grant(grantee.id, grants));
  } else if (!store.revoke(grantee.id, grants)) {
    throwUser(ErrorCode::NoSuchGrant,
              "Nothing was revoked: {} has no such grant on {}. It may have it through a role, or "
              "on a wider level",
              textOf(grantee), textOf(object));
  }
  return {};
}

Result run(const ast::GrantRoles& statement, StatementContext& context) {
  requireManager(context);
  const std::vector<int64_t> roles = rolesToHandOut(statement.roles, context);
  const GranteeRecord account = granteeToChange(statement.account, context);
  AccessStore store = context.engine().access().store();
  if (!statement.revokes) {
    requireApplied(store.addRoles(account.id, roles));
  } else if (!store.removeRoles(account.id, roles)) {
    throwUser(ErrorCode::NoSuchGrant, "Nothing was revoked: {} lacks such a role", textOf(account));
  }
  return {};
}

}  // namespace tarn
