// The statements about users, roles, privileges and row policies.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/properties.h"
#include "sql/ast.h"
#include "sql/sql_mode.h"

namespace tarn::ast {

/// 'name'@'host', whose host is '%' if none was written; or a role, which has none.
struct Grantee {
  std::string name;
  std::string host;
};

/// Also CREATE ROLE.
struct CreateGrantee {
  Grantee grantee;
  bool ifNotExists = false;
  std::string password;
  std::vector<std::string> roles;
  std::string comment;
};

/// Also ALTER ROLE and SET PASSWORD.
struct AlterGrantee {
  /// Here and below: nothing for the session's own account.
  std::optional<Grantee> grantee;
  bool ifExists = false;
  std::optional<std::string> password;
  std::optional<bool> isLocked;
  std::optional<std::string> comment;
};

struct DropGrantee {
  Grantee grantee;
  bool ifExists = false;
};

struct NamedPrivilege {
  /// In upper case. Whether it exists is unchecked.
  std::string name;
  std::vector<std::string> columns;
};

/// Also REVOKE, here and below.
struct GrantPrivileges {
  bool revokes = false;
  std::vector<NamedPrivilege> privileges;
  /// One to three parts. A star arrives as an empty one, and only stars follow it.
  Name object;
  Grantee grantee;
};

struct GrantRoles {
  bool revokes = false;
  std::vector<std::string> roles;
  Grantee account;
};

struct CreateRowPolicy {
  std::string name;
  bool ifNotExists = false;
  Name table;
  bool isRestrictive = true;
  Grantee grantee;
  /// As it was written, and how that was read.
  std::string condition;
  SqlMode mode;
};

struct DropRowPolicy {
  std::string name;
  bool ifExists = false;
  Name table;
  /// Nothing for whoever has a policy of that name.
  std::optional<Grantee> grantee;
};

struct ShowRowPolicies {
  /// Nothing for all.
  std::optional<Grantee> grantee;
};

struct ShowGrants {
  bool isOfAll = false;
  std::optional<Grantee> account;
};

struct ShowRoles {};

struct ShowPrivileges {};

/// In these two, a name without a host stands for all the accounts that have it.
struct SetUserProperties {
  std::optional<Grantee> accounts;
  Properties properties;
};

struct ShowUserProperties {
  std::optional<Grantee> accounts;
  std::optional<std::string> like;
};

struct AccessStatement {
  std::variant<CreateGrantee, AlterGrantee, DropGrantee, GrantPrivileges, GrantRoles,
               CreateRowPolicy, DropRowPolicy, ShowRowPolicies, ShowGrants, ShowRoles,
               ShowPrivileges, SetUserProperties, ShowUserProperties>
      statement;
};

}  // namespace tarn::ast
