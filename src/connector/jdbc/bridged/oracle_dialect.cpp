// Oracle Database 12c and later, which have FETCH FIRST.
#include <algorithm>
#include <array>

#include "connector/jdbc/bridged/dialects.h"

namespace tarn::jdbc {
namespace {

/// From oracle.jdbc.OracleTypes.
constexpr JdbcType kBinaryFloat{100};
constexpr JdbcType kBinaryDouble{101};
constexpr JdbcType kTimestampWithZone{-101};
constexpr JdbcType kTimestampWithLocalZone{-102};
constexpr JdbcType kYearsToMonths{-103};
constexpr JdbcType kDaysToSeconds{-104};

constexpr auto kOracleSchemas = std::to_array<std::string_view>({"ANONYMOUS",
                                                                 "APPQOSSYS",
                                                                 "AUDSYS",
                                                                 "CTXSYS",
                                                                 "DBSFWUSER",
                                                                 "DBSNMP",
                                                                 "DIP",
                                                                 "DVF",
                                                                 "DVSYS",
                                                                 "GGSYS",
                                                                 "GSMADMIN_INTERNAL",
                                                                 "GSMCATUSER",
                                                                 "GSMUSER",
                                                                 "LBACSYS",
                                                                 "MDDATA",
                                                                 "MDSYS",
                                                                 "OJVMSYS",
                                                                 "OLAPSYS",
                                                                 "ORACLE_OCM",
                                                                 "ORDDATA",
                                                                 "ORDPLUGINS",
                                                                 "ORDSYS",
                                                                 "OUTLN",
                                                                 "REMOTE_SCHEDULER_AGENT",
                                                                 "SI_INFORMTN_SCHEMA",
                                                                 "SYS",
                                                                 "SYS$UMF",
                                                                 "SYSBACKUP",
                                                                 "SYSDG",
                                                                 "SYSKM",
                                                                 "SYSRAC",
                                                                 "WMSYS",
                                                                 "XDB",
                                                                 "XS$NULL"});

/// The narrowest that holds every number of so many digits.
Type integerOf(int digits) {
  constexpr std::array<std::pair<int, TypeKind>, 4> kMostDigits = {{{2, TypeKind::TinyInt},
                                                                    {4, TypeKind::SmallInt},
                                                                    {9, TypeKind::Int},
                                                                    {18, TypeKind::BigInt}}};
  for (const auto& [most, kind] : kMostDigits) {
    if (digits <= most) {
      return kind;
    }
  }
  return TypeKind::LargeInt;
}

/// It has a time of day, to the second.
DeclaredColumn withDateAsTimestamp(DeclaredColumn declared) {
  if (declared.typeName == "date") {
    declared.code = JdbcType::Timestamp;
    declared.scale = 0;
  }
  return declared;
}

class OracleDialect final : public BridgedDialect {
 public:
  bool isSystemSchema(std::string_view name) const override {
    return std::ranges::contains(kOracleSchemas, name) || BridgedDialect::isSystemSchema(name);
  }

 private:
  Type typeOf(const DeclaredColumn& declared) const override {
    if (isInstant(declared)) {
      return Type::dateTime(Type::kMaxDateTimeScale);
    }
    if (declared.code == kBinaryFloat || declared.code == kBinaryDouble) {
      return declared.code == kBinaryFloat ? TypeKind::Float : TypeKind::Double;
    }
    if (declared.code == kYearsToMonths || declared.code == kDaysToSeconds) {
      return TypeKind::String;
    }
    Type type = BridgedDialect::typeOf(withDateAsTimestamp(declared));
    return type.is(TypeKind::Decimal) && type.scale() == 0 ? integerOf(type.precision()) : type;
  }

  bool isInstant(const DeclaredColumn& declared) const override {
    return declared.code == kTimestampWithZone || declared.code == kTimestampWithLocalZone ||
           BridgedDialect::isInstant(declared);
  }

  /// A FLOAT is decimal, and several of its values read as one DOUBLE.
  bool compares(const DeclaredColumn& declared, const Type& type) const override {
    return !type.isFloating() && !isInstant(declared) &&
           BridgedDialect::compares(withDateAsTimestamp(declared), type);
  }

  /// '' is NULL. A literal passes through the database's character set, which may lack what an
  /// NVARCHAR2 holds.
  std::optional<std::string> textLiteral(std::string_view text) const override {
    return !text.empty() && isAscii(text) ? BridgedDialect::textLiteral(text) : std::nullopt;
  }
};

}  // namespace

std::unique_ptr<const BridgedDialect> makeOracleDialect() {
  return std::make_unique<OracleDialect>();
}

}  // namespace tarn::jdbc
