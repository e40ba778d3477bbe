#pragma once

#include <map>

#include "catalog/forwarding_resolver.h"

namespace tarn {

class StatementContext;

/// Adds to a statement's tables those whose rows depend on who asks. `context` must outlive it.
class SessionTables final : public ForwardingResolver {
 public:
  SessionTables(TableResolver& catalogs, StatementContext& context)
      : ForwardingResolver(catalogs), context_(context) {}

  TablePtr table(const TableName& name) override;
  void checkFunction(std::string_view name) const override;
  TablePtr function(std::string_view name, const Properties& arguments) override;

 private:
  StatementContext& context_;
  std::map<TableName, TablePtr> pinned_;
};

}  // namespace tarn
