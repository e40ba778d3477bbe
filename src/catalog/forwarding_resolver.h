#pragma once

#include "catalog/table_resolver.h"

namespace tarn {

/// A base for resolvers that differ from a statement's own in one respect. That must outlive it.
class ForwardingResolver : public TableResolver {
 public:
  explicit ForwardingResolver(TableResolver& next) : next_(next) {}

  TableName qualify(std::span<const std::string> parts) const override {
    return next_.qualify(parts);
  }
  TablePtr table(const TableName& name) override { return next_.table(name); }
  TablePtr find(const TableName& name) final { return next_.find(name); }
  TablePtr path(std::string_view path) override { return next_.path(path); }
  void checkFunction(std::string_view name) const override { next_.checkFunction(name); }
  TablePtr function(std::string_view name, const Properties& arguments) override {
    return next_.function(name, arguments);
  }

 private:
  TableResolver& next_;
};

}  // namespace tarn
