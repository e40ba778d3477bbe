// The part of the metadata store that holds accounts, roles, grants and row policies.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "meta/access_records.h"

namespace tarn {

class SqlDatabase;

/// Thread-safe. Each call is one transaction. A change that gives false has done nothing, which it
/// also does if a grantee that it names has been dropped.
class AccessStore {
 public:
  /// `database` must outlive it.
  explicit AccessStore(SqlDatabase& database) : database_(database) {}

  /// Grows with each change to this part, and with no other.
  int64_t changeCount();

  /// In order of name and host.
  std::vector<GranteeRecord> grantees();
  /// The accounts of that name, and the role.
  std::vector<GranteeRecord> named(std::string_view name);
  std::optional<RightsRecord> rightsOf(int64_t grantee);
  std::vector<RowPolicyRecord> policies();

  /// False if the name and the host are taken.
  bool add(const GranteeRecord& grantee, const std::vector<int64_t>& roles);
  /// `change` may run twice, and cannot rename.
  bool alter(int64_t grantee, const std::function<void(GranteeRecord&)>& change);
  /// With its grants, its memberships and its policies.
  bool remove(int64_t grantee);

  bool grant(int64_t grantee, const std::vector<GrantRecord>& grants);
  /// False unless the grantee itself has some of each.
  bool revoke(int64_t grantee, const std::vector<GrantRecord>& grants);
  bool addRoles(int64_t account, const std::vector<int64_t>& roles);
  /// False unless the account has them all.
  bool removeRoles(int64_t account, const std::vector<int64_t>& roles);

  /// False if its grantee has one of that name on that table.
  bool addPolicy(const RowPolicyRecord& policy);
  /// Without a grantee, everyone's of that name. False if there is none.
  bool removePolicy(const Securable& table, std::string_view name, std::optional<int64_t> grantee);

 private:
  SqlDatabase& database_;
};

}  // namespace tarn
