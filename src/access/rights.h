// What one account has been granted, arranged for look-ups.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "access/privileges.h"
#include "meta/access_records.h"

namespace tarn {

class MetadataStore;

/// Immutable.
class Rights {
 public:
  explicit Rights(RightsRecord record);

  const RightsRecord& record() const { return record_; }

  bool isAdmin() const { return allows(Privilege::Admin, {}); }
  /// By a grant on the object, or on one around it.
  bool allows(Privilege privilege, const Securable& object) const;
  /// Any privilege that is not only global.
  bool allowsAny(const Securable& object) const;
  bool reachesInto(const Securable& object) const;
  /// By a grant that names the column.
  bool readsColumn(const Securable& table, std::string_view column) const;
  std::vector<RowPolicyRecord> policiesOn(const Securable& table) const;

 private:
  struct Held {
    int64_t privileges = 0;
    std::set<std::string> columns;
  };

  int64_t privilegesOn(Securable object) const;

  RightsRecord record_;
  std::map<Securable, Held> held_;
  /// By policyKeyOf().
  std::multimap<Securable, RowPolicyRecord> policies_;
};

/// Equal for all the names that may find one table. Some sources ignore case.
Securable policyKeyOf(Securable table);

/// Keeps the rights of the accounts that are at work in step with the store. Thread-safe.
class RightsCache {
 public:
  /// `store` must outlive it.
  explicit RightsCache(MetadataStore& store) : store_(store) {}

  /// As of the store's `changeCount`, or later. Null if the account has been dropped.
  std::shared_ptr<const Rights> of(int64_t account, int64_t changeCount);

 private:
  MetadataStore& store_;

  /// Never held while the store is asked, which may take long to fail.
  std::mutex mutex_;
  /// The counts of the whole store and of its access part, at which `rights_` were last good.
  int64_t changeCount_ = -1;
  int64_t accessCount_ = -1;
  std::map<int64_t, std::shared_ptr<const Rights>> rights_;
};

}  // namespace tarn
