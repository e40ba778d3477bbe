// Microsoft SQL Server 2012 and later, and Azure SQL Database.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "connector/jdbc/bridged/dialects.h"
#include "vector/calendar.h"

namespace tarn::jdbc {
namespace {

/// A schema for each fixed role, beside the server's own.
constexpr auto kSqlServerSchemas = std::to_array<std::string_view>(
    {"db_accessadmin", "db_backupoperator", "db_datareader", "db_datawriter", "db_ddladmin",
     "db_denydatareader", "db_denydatawriter", "db_owner", "db_securityadmin", "guest", "sys"});

/// The type `datetime` begins in 1753, and counts 300ths of a second. It shows those as
/// milliseconds that end in 0, 3 or 7, and rounds a literal to one.
bool isOldDateTime(Int128 micros) {
  constexpr Int128 kFirst = Int128{toDays(std::chrono::year(1753) / 1 / 1)} * kMicrosPerDay;
  const int64_t past = timeOfDay(static_cast<int64_t>(micros)) % (10 * kMicrosPerMilli);
  return micros >= kFirst &&
         (past == 0 || past == 3 * kMicrosPerMilli || past == 7 * kMicrosPerMilli);
}

class SqlServerDialect final : public BridgedDialect {
 public:
  std::string quote(std::string_view name) const override {
    return '[' + enclose(name, ']').substr(1);
  }

  std::optional<std::string> literal(const Value& value,
                                     const RemoteColumn& column) const override {
    return value.type().is(TypeKind::Boolean) ? fmt::format("CAST({} AS BIT)", value.toString())
                                              : BridgedDialect::literal(value, column);
  }

  /// NULL is the least value, and there is no NULLS FIRST.
  std::optional<std::string> sortKey(const RemoteColumn& column,
                                     const SortKey& key) const override {
    const std::string_view direction = key.descending ? " DESC" : "";
    if (!column.mayBeNull || key.nullsFirst != key.descending) {
      return fmt::format("{}{}", column.ordered, direction);
    }
    return fmt::format("CASE WHEN {0} IS NULL THEN 1 ELSE 0 END{1}, {0}{1}", column.ordered,
                       direction);
  }

  std::optional<std::string> limited(std::string_view select, uint64_t rows) const override {
    return fmt::format("SELECT TOP ({}){}", rows, select.substr(select.find(' ')));
  }

  std::optional<std::string> aggregate(std::string_view function, std::string_view operand,
                                       const Type& result) const override {
    return widenedAggregate(function, operand, result, Type::kMaxPrecision);
  }

  bool isSystemSchema(std::string_view name) const override {
    return std::ranges::contains(kSqlServerSchemas, name) || BridgedDialect::isSystemSchema(name);
  }

 private:
  Type typeOf(const DeclaredColumn& declared) const override {
    if (declared.code == JdbcType::TinyInt) {
      // It is unsigned.
      return TypeKind::SmallInt;
    }
    return declared.typeName == "datetimeoffset" ? TypeKind::String
                                                 : BridgedDialect::typeOf(declared);
  }

  bool isInstant(const DeclaredColumn& declared) const override {
    return declared.typeName != "datetimeoffset" && BridgedDialect::isInstant(declared);
  }

  bool compares(const DeclaredColumn& declared, const Type& type) const override {
    return !isInstant(declared) && BridgedDialect::compares(declared, type);
  }

  std::optional<std::string> textLiteral(std::string_view text) const override {
    return 'N' + enclose(text, '\'');
  }

  /// With its T, a time reads alike under every language and DATEFORMAT.
  std::optional<std::string> timeLiteral(const Value& value,
                                         const RemoteColumn& column) const override {
    const bool isOld = column.remoteType == "datetime" || column.remoteType == "smalldatetime";
    if (isOld && !isOldDateTime(value.asInteger())) {
      return std::nullopt;
    }
    std::string text = value.toString();
    std::ranges::replace(text, ' ', 'T');
    const bool isDate = value.type().is(TypeKind::Date);
    return fmt::format("CAST('{}' AS {})", text,
                       isDate  ? "DATE"
                       : isOld ? "DATETIME"
                               : "DATETIME2");
  }
};

}  // namespace

std::unique_ptr<const BridgedDialect> makeSqlServerDialect() {
  return std::make_unique<SqlServerDialect>();
}

}  // namespace tarn::jdbc
