#include "connector/jdbc/literal_insert.h"

#include <ranges>

#include <fmt/ranges.h>

#include "base/work_scope.h"
#include "connector/jdbc/selection.h"
#include "connector/jdbc/socket_wait.h"
#include "vector/reshape.h"

namespace tarn::jdbc {
namespace {

/// A statement is sent once it is this long, which is far below MySQL's `max_allowed_packet`.
constexpr size_t kStatementBytes = size_t{256} << 10;

void appendRow(const Batch& batch, size_t row, AppendLiteral appendLiteral, std::string& sql) {
  for (const ColumnPtr& values : batch.columns) {
    sql += &values == batch.columns.data() ? "(" : ",";
    values->isNull(row) ? void(sql += "NULL") : appendLiteral(*values, row, sql);
  }
  sql += ')';
}

void sendCommit(const std::function<void(const std::string&)>& execute) {
  const auto unknown = [](const Error& cause) {
    return cause.within("It is not known whether the rows were committed");
  };
  throwIfWorkCancelled();
  try {
    execute("COMMIT");
  } catch (const ServerLost& error) {
    throw unknown(error);
  } catch (const Error& error) {
    throw isWorkCancelled() ? unknown(error) : error;
  }
}

}  // namespace

void insertLiterals(const RemoteTable& table, const BatchSupply& rows, const Dialect& dialect,
                    AppendLiteral appendLiteral,
                    const std::function<void(const std::string&)>& execute) {
  const auto quoted = [&](const RemoteColumn& column) { return dialect.quote(column.name); };
  const std::string head =
      fmt::format("INSERT INTO {} ({}) VALUES ", qualifiedName(table, dialect),
                  fmt::join(table.columns | std::views::transform(quoted), ", "));
  std::string sql;
  execute("BEGIN");
  while (std::optional<Batch> batch = rows()) {
    std::ranges::transform(batch->columns, batch->columns.begin(), flatten);
    for (size_t row = 0; row < batch->rows; ++row) {
      sql += sql.empty() ? head : ",";
      appendRow(*batch, row, appendLiteral, sql);
      if (sql.size() >= kStatementBytes) {
        execute(sql);
        sql.clear();
      }
    }
  }
  if (!sql.empty()) {
    execute(sql);
  }
  sendCommit(execute);
}

}  // namespace tarn::jdbc
