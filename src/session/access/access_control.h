// What an engine keeps in order to say who may log in, and what they may do.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "access/authentication.h"
#include "access/authorizer.h"
#include "access/rights.h"
#include "bridge/java_bridge.h"
#include "catalog/catalog_set.h"
#include "meta/access_store.h"
#include "planner/securable.h"

namespace tarn {

struct EngineOptions;

/// Thread-safe. `store` must outlive it.
class AccessControl {
 public:
  AccessControl(MetadataStore& store, const EngineOptions& options);

  Authenticator& authenticator() { return authenticator_; }
  AccessStore store() { return store_.access(); }
  /// Whether root must keep a password.
  bool isExposed() const { return isExposed_; }

  /// As of `catalogs`, which must outlive the result.
  std::unique_ptr<const AccessRules> rulesFor(const CatalogSet& catalogs);
  /// Null if the catalog names none. Throws if it names one that cannot be made.
  std::shared_ptr<const AccessController> controllerOf(const CatalogRecord& catalog);

  /// One of the account's connections to this node, for as long as the result is kept. Throws if it
  /// has all that it may.
  std::shared_ptr<const void> takeSeat(const Identity& identity);

 private:
  class Rules;
  struct OpenController {
    Properties properties;
    std::shared_ptr<const AccessController> controller;
  };

  /// Those whose catalogs are gone would go on asking their servers.
  void closeUnusedControllers(const CatalogSet& catalogs);

  MetadataStore& store_;
  const bool isExposed_;
  const JavaOptions java_;
  Authenticator authenticator_;
  RightsCache rights_;

  /// Held while one opens, which may take seconds.
  std::mutex controllersMutex_;
  /// By the catalog's name.
  std::map<std::string, OpenController> controllers_;
  std::mutex seatsMutex_;
  /// By account. Each connection holds a copy.
  std::map<int64_t, std::shared_ptr<const void>> seats_;
};

}  // namespace tarn
