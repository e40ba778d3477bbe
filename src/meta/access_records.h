// What the metadata store holds about users, roles and their rights, as plain values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tarn {

/// Every store has these three. All other ids are above zero, and never used twice.
inline constexpr int64_t kRootAccount = -1;
inline constexpr int64_t kOperatorRole = -2;
inline constexpr int64_t kAdminRole = -3;

/// What a privilege is on. An empty part stands for all, and so do those after it.
struct Securable {
  std::string catalog;
  std::string database;
  std::string table;

  auto operator<=>(const Securable&) const = default;
};

/// Both are empty if there is no password. access/passwords.h has their forms.
struct PasswordRecord {
  std::string saltedHash;
  /// May be empty by itself. It is stored encrypted.
  std::string challengeKey;
};

/// Zero stands for none.
struct AccountLimits {
  int64_t connections = 0;
  /// Of each query.
  int64_t memoryBytes = 0;
  int64_t seconds = 0;
};

/// An account, or a role.
struct GranteeRecord {
  int64_t id = 0;
  std::string name;
  /// An account's is a pattern, as for LIKE. A role has none.
  std::string host;
  std::string comment;
  PasswordRecord password;
  bool isLocked = false;
  AccountLimits limits;

  bool isRole() const { return host.empty(); }
};

struct GrantRecord {
  Securable object;
  /// In lower case; empty for the whole object.
  std::string column;
  /// The bits of access/privileges.h.
  int64_t privileges = 0;
};

struct RowPolicyRecord {
  int64_t grantee = 0;
  Securable table;
  std::string name;
  bool isRestrictive = true;
  /// The condition as it was written, and how that was read.
  std::string condition;
  std::string sqlMode;
  /// Where the short names of its subqueries are looked up. The database may be empty.
  std::string catalog;
  std::string database;
};

/// A grantee with all that it has, also through its roles.
struct RightsRecord {
  GranteeRecord grantee;
  std::vector<std::string> roles;
  std::vector<GrantRecord> grants;
  std::vector<RowPolicyRecord> policies;
};

}  // namespace tarn
