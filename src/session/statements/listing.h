// The WHERE, ORDER BY and LIMIT of a SHOW statement, which run as a query over its rows.
#pragma once

#include "session/result.h"
#include "session/statement_context.h"
#include "sql/table_statements.h"

namespace tarn {

/// Scripts for Doris look for these words.
inline Value shownTruth(bool holds) {
  return Value::string(holds ? "true" : "false");
}

/// Without ORDER BY, the rows keep their order.
Result selectFrom(Schema schema, const std::vector<Result::Row>& rows,
                  const ast::ListingClauses& clauses, StatementContext& context);
/// The same over a query of information_schema.
Result selectFrom(const ast::QueryPtr& rows, const ast::ListingClauses& clauses,
                  StatementContext& context);

}  // namespace tarn
