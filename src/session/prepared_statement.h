// A statement with a `?` in the place of some values, for any protocol.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "session/result.h"
#include "sql/sql_mode.h"

namespace tarn {

class Session;
struct ParsedStatement;

/// Immutable. It keeps only its text: each execution is parsed, authorized and planned anew with
/// its own values, so it prunes by them and sees the tables and rights of that moment.
class PreparedStatement {
 public:
  static constexpr size_t kMostParameters = 65'535;

  /// Changes nothing and reads no table's rows. Throws if the statement does not parse, if the
  /// session's user may not run it, or if a query names what does not exist. It counts as a
  /// statement of `session`, which must have no result open.
  PreparedStatement(Session& session, std::string text);

  const std::string& text() const { return text_; }
  size_t parameterCount() const { return parameterCount_; }

  /// Whether it is a query, EXPLAIN, SHOW or DESC. A few others, such as ANALYZE, report in rows
  /// too.
  bool givesRows() const { return givesRows_; }
  /// The columns that it gives if each parameter is NULL; none if only their values can tell. An
  /// execution's types may differ, and its own schema is the one to trust.
  const Schema& schema() const { return schema_; }

  /// Like Session::execute(), with a value for each `?`. Each acts as the same value written out
  /// would, so text can be compared with a date. As in MySQL, short names are those of the database
  /// that was current when it was prepared.
  Result execute(Session& session, std::span<const Value> parameters) const;
  /// Runs an INSERT of VALUES for all of `rows` as one statement, and so as one commit. For any
  /// other statement it does and gives nothing.
  std::optional<Result> insertAll(Session& session, std::span<const Result::Row> rows) const;

 private:
  void describe(Session& session);
  Result start(Session& session, const ParsedStatement& parsed) const;

  std::string text_;
  SqlMode mode_;
  std::string catalog_;
  std::string database_;
  size_t parameterCount_ = 0;
  bool givesRows_ = false;
  Schema schema_;
};

}  // namespace tarn
