#include "access/rights.h"

#include <ranges>
#include <utility>

#include "base/names.h"
#include "meta/access_store.h"
#include "meta/metadata_store.h"

namespace tarn {
namespace {

constexpr int64_t bitsOf(auto isChosen) {
  int64_t bits = 0;
  for (const PrivilegeInfo& info : kPrivileges) {
    bits |= isChosen(info) ? std::to_underlying(info.privilege) : 0;
  }
  return bits;
}

constexpr int64_t kImpliedByAdmin =
    bitsOf([](const PrivilegeInfo& info) { return info.privilege != Privilege::Node; });
constexpr int64_t kOnObjects = bitsOf([](const PrivilegeInfo& info) { return !info.isGlobal; });

}  // namespace

Securable policyKeyOf(Securable table) {
  if (table.catalog != "internal") {
    table.database = toLowerAscii(table.database);
    table.table = toLowerAscii(table.table);
  }
  return table;
}

Rights::Rights(RightsRecord record) : record_(std::move(record)) {
  for (const GrantRecord& grant : record_.grants) {
    Held& held = held_[grant.object];
    if (!grant.column.empty()) {
      held.columns.insert(grant.column);
    } else if ((grant.privileges & std::to_underlying(Privilege::Admin)) != 0) {
      held.privileges |= grant.privileges | kImpliedByAdmin;
    } else {
      held.privileges |= grant.privileges;
    }
  }
  for (const RowPolicyRecord& policy : record_.policies) {
    policies_.emplace(policyKeyOf(policy.table), policy);
  }
}

bool Rights::allows(Privilege privilege, const Securable& object) const {
  return (privilegesOn(object) & std::to_underlying(privilege)) != 0;
}

bool Rights::allowsAny(const Securable& object) const {
  return (privilegesOn(object) & kOnObjects) != 0;
}

bool Rights::reachesInto(const Securable& object) const {
  // An empty part sorts first, so whatever lies within the object comes right after it.
  const auto next = held_.lower_bound(object);
  return next != held_.end() && next->first.catalog == object.catalog &&
         (object.database.empty() || next->first.database == object.database) &&
         (object.table.empty() || next->first.table == object.table);
}

bool Rights::readsColumn(const Securable& table, std::string_view column) const {
  const auto found = held_.find(table);
  return found != held_.end() && found->second.columns.contains(toLowerAscii(column));
}

std::vector<RowPolicyRecord> Rights::policiesOn(const Securable& table) const {
  const auto [first, last] = policies_.equal_range(policyKeyOf(table));
  return {std::from_range, std::ranges::subrange(first, last) | std::views::values};
}

int64_t Rights::privilegesOn(Securable object) const {
  const auto heldOnIt = [&] {
    const auto found = held_.find(object);
    return found == held_.end() ? 0 : found->second.privileges;
  };
  int64_t privileges = heldOnIt();
  for (std::string* part : {&object.table, &object.database, &object.catalog}) {
    part->clear();
    privileges |= heldOnIt();
  }
  return privileges;
}

std::shared_ptr<const Rights> RightsCache::of(int64_t account, int64_t changeCount) {
  std::unique_lock lock(mutex_);
  if (changeCount > changeCount_) {
    lock.unlock();
    const int64_t accessCount = store_.access().changeCount();
    lock.lock();
    if (accessCount > accessCount_) {
      accessCount_ = accessCount;
      rights_.clear();
    }
    changeCount_ = std::max(changeCount_, changeCount);
  }
  if (const auto found = rights_.find(account); found != rights_.end()) {
    return found->second;
  }
  const int64_t readAfter = accessCount_;
  lock.unlock();
  std::optional<RightsRecord> record = store_.access().rightsOf(account);
  const auto rights = record ? std::make_shared<const Rights>(*std::move(record)) : nullptr;
  lock.lock();
  if (readAfter == accessCount_) {
    rights_.emplace(account, rights);
  }
  return rights;
}

}  // namespace tarn
