#include "session/access/access_control.h"

#include <algorithm>
#include <ranges>

#include "access/java_controller.h"
#include "base/error.h"
#include "session/engine.h"

namespace tarn {
namespace {

auto controllerPropertiesOf(const CatalogRecord& catalog) {
  return catalog.properties | std::views::filter([](const auto& property) {
           return property.first.starts_with(kControllerPrefix);
         });
}

}  // namespace

class AccessControl::Rules final : public AccessRules {
 public:
  Rules(AccessControl& control, const CatalogSet& catalogs)
      : control_(control), catalogs_(catalogs) {}

  std::shared_ptr<const Rights> rightsOf(int64_t account) const override {
    return control_.rights_.of(account, catalogs_.changeCount);
  }

  std::shared_ptr<const AccessController> controllerOf(std::string_view catalog) const override {
    const auto found = catalogs_.entries.find(catalog);
    return found == catalogs_.entries.end() ? nullptr : control_.controllerOf(found->second.record);
  }

  bool hasControllers() const override {
    return std::ranges::any_of(catalogs_.entries, [](const auto& entry) {
      return !controllerPropertiesOf(entry.second.record).empty();
    });
  }

 private:
  AccessControl& control_;
  const CatalogSet& catalogs_;
};

AccessControl::AccessControl(MetadataStore& store, const EngineOptions& options)
    : store_(store),
      isExposed_(options.isExposed),
      java_(options.java),
      authenticator_(store, /*keepsChallengeKeys=*/!options.requiresTls),
      rights_(store) {}

std::unique_ptr<const AccessRules> AccessControl::rulesFor(const CatalogSet& catalogs) {
  closeUnusedControllers(catalogs);
  return std::make_unique<Rules>(*this, catalogs);
}

void AccessControl::closeUnusedControllers(const CatalogSet& catalogs) {
  if (const std::unique_lock lock(controllersMutex_, std::try_to_lock); lock) {
    std::erase_if(controllers_,
                  [&](const auto& open) { return !catalogs.entries.contains(open.first); });
  }
}

std::shared_ptr<const AccessController> AccessControl::controllerOf(const CatalogRecord& catalog) {
  Properties properties(std::from_range, controllerPropertiesOf(catalog));
  if (properties.empty()) {
    return nullptr;
  }
  const std::scoped_lock lock(controllersMutex_);
  OpenController& open = controllers_[catalog.name];
  if (open.properties != properties) {
    open.controller = openJavaController(java_, catalog.name, properties);
    open.properties = std::move(properties);
  }
  return open.controller;
}

std::shared_ptr<const void> AccessControl::takeSeat(const Identity& identity) {
  const auto rights = rights_.of(identity.account, store_.changeCount());
  const int64_t limit = rights ? rights->record().grantee.limits.connections : 0;
  const std::scoped_lock lock(seatsMutex_);
  const auto& seat = seats_.try_emplace(identity.account, std::make_shared<char>()).first->second;
  if (limit != 0 && seat.use_count() > limit) {
    throwError(ErrorKind::Resource, ErrorCode::UserLimit,
               "User '{}' has exceeded the 'max_user_connections' resource (current value: {})",
               identity.user, limit);
  }
  return seat;
}

}  // namespace tarn
