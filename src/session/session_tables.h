#pragma once

#include "catalog/forwarding_resolver.h"

namespace tarn {

class StatementContext;

/// Adds to a statement's tables those whose rows depend on who asks. `context` must outlive it.
class SessionTables final : public ForwardingResolver {
 public:
  SessionTables(TableResolver& catalogs, StatementContext& context)
      : ForwardingResolver(catalogs), context_(context) {}

  TablePtr function(std::string_view name, const Properties& arguments) override;

 private:
  StatementContext& context_;
};

}  // namespace tarn
