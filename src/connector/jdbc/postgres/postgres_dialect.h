// PostgreSQL's SQL.
#pragma once

#include <string>

#include "connector/jdbc/dialect.h"

namespace tarn::jdbc::postgres {

class PostgresDialect final : public Dialect {
 public:
  std::optional<std::string> literal(const Value& value, const RemoteColumn& column) const override;
  std::optional<std::string> limited(std::string_view select, uint64_t rows) const override;
};

/// Puts one before each backslash and `quote`.
std::string withBackslashes(std::string_view text, char quote);

/// For INSERT. It has no type, and so takes that of its column.
void appendLiteral(const Column& values, size_t row, std::string& sql);

}  // namespace tarn::jdbc::postgres
