#pragma once

#include <string_view>
#include <utility>

#include "catalog/catalog_set.h"
#include "catalog/forwarding_resolver.h"

namespace tarn {

/// Has a statement read the very version of the table that it changes, and notes whether it does.
class TargetResolver final : public ForwardingResolver {
 public:
  TargetResolver(TableName name, TablePtr target, TableResolver& next)
      : ForwardingResolver(next), name_(std::move(name)), target_(std::move(target)) {}

  TablePtr table(const TableName& name) override {
    if (name == name_) {
      wasNamed_ = true;
      return target_;
    }
    TablePtr found = ForwardingResolver::table(name);
    return name.catalog == name_.catalog || name.catalog == kInternalCatalog ? found : noted(found);
  }

  TablePtr path(std::string_view path) override { return noted(ForwardingResolver::path(path)); }

  TablePtr function(std::string_view name, const Properties& arguments) override {
    return noted(ForwardingResolver::function(name, arguments));
  }

  bool wasNamed() const { return wasNamed_; }
  /// A source's table can also be reached by its path, or through another catalog, so whatever has
  /// its columns there is taken for it.
  bool mayHaveBeenRead() const { return wasNamed_ || hasMetItsLike_; }

 private:
  TablePtr noted(TablePtr table) {
    hasMetItsLike_ |= table->reference().schema == target_->reference().schema;
    return table;
  }

  const TableName name_;
  const TablePtr target_;
  bool wasNamed_ = false;
  bool hasMetItsLike_ = false;
};

}  // namespace tarn
