#pragma once

#include <string>

#include "base/error.h"
#include "catalog/forwarding_resolver.h"

namespace tarn::planner {

/// For stored SQL, whose short names are those of the database where it was written. That may be
/// empty. The arguments must outlive it.
class HomeResolver : public ForwardingResolver {
 public:
  HomeResolver(const std::string& catalog, const std::string& database, TableResolver& next)
      : ForwardingResolver(next), catalog_(catalog), database_(database) {}

  TableName qualify(std::span<const std::string> parts) const override {
    if (parts.size() == 1 && database_.empty()) {
      throwUser(ErrorCode::NoDatabaseSelected, "No database selected for the table '{}'", parts[0]);
    }
    return {.catalog = parts.size() == 3 ? parts[0] : catalog_,
            .database = parts.size() > 1 ? parts[parts.size() - 2] : database_,
            .table = parts.back()};
  }

 private:
  const std::string& catalog_;
  const std::string& database_;
};

}  // namespace tarn::planner
