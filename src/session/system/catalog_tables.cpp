// The tables of information_schema that list a catalog. Their columns are MySQL's, in MySQL's
// order, and then Doris's.
#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "catalog/partitioning.h"
#include "session/system/inspected_table.h"
#include "session/system/system_table.h"
#include "session/variables.h"

namespace tarn::information {
namespace {

using Text = std::optional<std::string>;
using Number = std::optional<int64_t>;

const char* yesOrNo(bool truth) {
  return truth ? "YES" : "NO";
}

/// What every row about a table, or a part of one, starts from.
struct OfTable {
  const InspectedTable& table;

  const std::string& catalog() const { return table.name().catalog; }
  const std::string& database() const { return table.name().database; }
  const std::string& tableName() const { return table.name().table; }
  std::string grantee() const { return table.grantee(); }
  const char* isGrantable() const { return yesOrNo(table.allows(Privilege::Grant)); }
};

void eachTable(const Selection& selection, const Visitor<OfTable>& visit) {
  for (const std::string& database : selection.databases()) {
    for (const auto& [name, kind] : selection.tablesIn(database)) {
      visit({InspectedTable({selection.catalog(), database, name}, kind, selection.context())});
    }
  }
}

// Databases

struct OfDatabase {
  const std::string& catalog() const { return selection.catalog(); }

  const Selection& selection;
  std::string name;
};

void eachDatabase(const Selection& selection, const Visitor<OfDatabase>& visit) {
  for (const std::string& name : selection.databases()) {
    visit({selection, name});
  }
}

SystemTable schemata() {
  using A = Attributes<OfDatabase>;
  return declare(
      "schemata", eachDatabase,
      {A::text("CATALOG_NAME", &OfDatabase::catalog), A::text("SCHEMA_NAME", &OfDatabase::name),
       A::always("DEFAULT_CHARACTER_SET_NAME", "utf8mb4"),
       A::always("DEFAULT_COLLATION_NAME", kCollation), A::absent("SQL_PATH"),
       A::always("DEFAULT_ENCRYPTION", "NO")});
}

// Tables and views

SystemTable tables() {
  using A = Attributes<OfTable>;
  using enum TypeKind;
  const auto used = [](uint64_t PartitionUsage::* amount) {
    return [amount](const OfTable& it) {
      const std::optional<PartitionUsage> usage = it.table.usage();
      return usage ? Number((*usage).*amount) : Number();
    };
  };
  const auto type = [](const OfTable& it) { return std::string(nameOf(it.table.kind())); };
  const auto engine = [](const OfTable& it) { return it.table.isStored() ? "OLAP" : Text(); };
  const auto comment = [](const OfTable& it) { return it.table.declaration().options.comment; };
  return declare(
      "tables", eachTable,
      {A::text("TABLE_CATALOG", &OfTable::catalog),
       A::text("TABLE_SCHEMA", &OfTable::database),
       A::text("TABLE_NAME", &OfTable::tableName),
       A::text("TABLE_TYPE", type),
       A::text("ENGINE", engine),
       A::absent("VERSION", BigInt),
       A::absent("ROW_FORMAT"),
       A::number("TABLE_ROWS", used(&PartitionUsage::rows)),
       A::absent("AVG_ROW_LENGTH", BigInt),
       A::number("DATA_LENGTH", used(&PartitionUsage::bytes)),
       A::absent("MAX_DATA_LENGTH", BigInt),
       A::absent("INDEX_LENGTH", BigInt),
       A::absent("DATA_FREE", BigInt),
       A::absent("AUTO_INCREMENT", BigInt),
       A::absent("CREATE_TIME", DateTime),
       {{"UPDATE_TIME", DateTime}, [](const OfTable& it) { return it.table.lastWrite(); }},
       A::absent("CHECK_TIME", DateTime),
       A::always("TABLE_COLLATION", kCollation),
       A::absent("CHECKSUM", BigInt),
       A::always("CREATE_OPTIONS", ""),
       A::text("TABLE_COMMENT", comment)});
}

void eachView(const Selection& selection, const Visitor<OfTable>& visit) {
  eachTable(selection, [&](const OfTable& it) {
    if (it.table.kind() == TableKind::View) {
      visit(it);
    }
  });
}

/// As in MySQL, it is empty for those who may not see it.
std::string viewDefinition(const OfTable& it) {
  const bool isShown = it.table.allows(Privilege::Select) || it.table.allows(Privilege::ShowView);
  const std::optional<ViewSource>& source = it.table.declaration().options.view;
  return isShown && source ? querySql(*source) : "";
}

SystemTable views() {
  using A = Attributes<OfTable>;
  return declare(
      "views", eachView,
      {A::text("TABLE_CATALOG", &OfTable::catalog), A::text("TABLE_SCHEMA", &OfTable::database),
       A::text("TABLE_NAME", &OfTable::tableName), A::text("VIEW_DEFINITION", viewDefinition),
       A::always("CHECK_OPTION", "NONE"), A::always("IS_UPDATABLE", "NO"), A::absent("DEFINER"),
       A::always("SECURITY_TYPE", "DEFINER"), A::always("CHARACTER_SET_CLIENT", "utf8mb4"),
       A::always("COLLATION_CONNECTION", kCollation)});
}

// Columns

struct OfColumn : OfTable {
  size_t position = 0;

  const ColumnDefinition& column() const { return table.shape().columns[position]; }
  const Type& type() const { return column().type; }

  const std::string& name() const { return column().name; }
  int64_t ordinal() const { return static_cast<int64_t>(position) + 1; }
  Text defaultValue() const { return shownDefault(column()); }
  const char* isNullable() const { return yesOrNo(column().nullable); }
  const std::string& aggregate() const { return column().aggregate; }
  const std::string& comment() const { return column().comment; }

  /// Drivers find a primary key by it.
  std::string keyRole() const {
    const std::vector<ShownIndex> indexes = indexesOf(table.shape());
    const bool isPrimary = !indexes.empty() && indexes.front().isPrimary() &&
                           std::ranges::contains(indexes.front().key.columns, name());
    return std::string(isPrimary ? "PRI" : keyRoleOf(name(), table.shape()));
  }

  /// Drivers know a BOOLEAN by MySQL's name for it.
  std::string columnType() const {
    return type().is(TypeKind::Boolean) ? "tinyint(1)" : column().typeText();
  }
  std::string dataType() const {
    const std::string text = columnType();
    return text.substr(0, text.find_first_of("(<"));
  }

  Number length() const {
    if (!type().isString()) {
      return std::nullopt;
    }
    return column().mostBytes != 0 ? column().mostBytes : INT32_MAX;
  }

  /// In decimal digits, with MySQL's figures.
  Number precision() const {
    using enum TypeKind;
    constexpr auto kDigits = std::to_array<std::pair<TypeKind, int64_t>>({{Boolean, 3},
                                                                          {TinyInt, 3},
                                                                          {SmallInt, 5},
                                                                          {Int, 10},
                                                                          {BigInt, 19},
                                                                          {LargeInt, 39},
                                                                          {Float, 12},
                                                                          {Double, 22}});
    for (const auto& [kind, digits] : kDigits) {
      if (type().is(kind)) {
        return digits;
      }
    }
    return type().is(Decimal) ? type().precision() : Number();
  }
  Number scale() const { return precision() && !type().isFloating() ? type().scale() : Number(); }
  Number timePrecision() const {
    return type().is(TypeKind::DateTime) || type().is(TypeKind::Time) ? type().scale() : Number();
  }
  Number size() const { return type().isString() ? length() : precision(); }
  Number fractionDigits() const { return timePrecision() ? timePrecision() : scale(); }

  Text characterSet() const { return type().is(TypeKind::String) ? "utf8mb4" : Text(); }
  Text collation() const { return characterSet() ? Text(kCollation) : Text(); }
};

void eachColumn(const Selection& selection, const Visitor<OfColumn>& visit) {
  eachTable(selection, [&](const OfTable& it) {
    for (const size_t position : it.table.seenColumns()) {
      visit({it, position});
    }
  });
}

SystemTable columns() {
  using A = Attributes<OfColumn>;
  return declare("columns", eachColumn,
                 {A::text("TABLE_CATALOG", &OfTable::catalog),
                  A::text("TABLE_SCHEMA", &OfTable::database),
                  A::text("TABLE_NAME", &OfTable::tableName),
                  A::text("COLUMN_NAME", &OfColumn::name),
                  A::number("ORDINAL_POSITION", &OfColumn::ordinal),
                  A::text("COLUMN_DEFAULT", &OfColumn::defaultValue),
                  A::text("IS_NULLABLE", &OfColumn::isNullable),
                  A::text("DATA_TYPE", &OfColumn::dataType),
                  A::number("CHARACTER_MAXIMUM_LENGTH", &OfColumn::length),
                  A::number("CHARACTER_OCTET_LENGTH", &OfColumn::length),
                  A::number("NUMERIC_PRECISION", &OfColumn::precision),
                  A::number("NUMERIC_SCALE", &OfColumn::scale),
                  A::number("DATETIME_PRECISION", &OfColumn::timePrecision),
                  A::text("CHARACTER_SET_NAME", &OfColumn::characterSet),
                  A::text("COLLATION_NAME", &OfColumn::collation),
                  A::text("COLUMN_TYPE", &OfColumn::columnType),
                  A::text("COLUMN_KEY", &OfColumn::keyRole),
                  A::text("EXTRA", &OfColumn::aggregate),
                  A::always("PRIVILEGES", "select"),
                  A::text("COLUMN_COMMENT", &OfColumn::comment),
                  A::always("GENERATION_EXPRESSION", ""),
                  A::absent("SRS_ID", TypeKind::BigInt),
                  A::number("COLUMN_SIZE", &OfColumn::size),
                  A::number("DECIMAL_DIGITS", &OfColumn::fractionDigits)});
}

// Keys and indexes

/// An index, and one of its columns.
struct OfIndex : OfTable {
  const ShownIndex& index;
  size_t position = 0;

  const std::string& name() const { return index.name; }
  int64_t allowsDuplicates() const { return index.isUnique ? 0 : 1; }
  const char* constraintType() const { return index.isPrimary() ? "PRIMARY KEY" : "UNIQUE"; }
  /// Tarn keeps one row for each value of a merge key. The others are hints.
  const char* isEnforced() const {
    return yesOrNo(index.key.kind == KeyKind::Unique || index.key.kind == KeyKind::Aggregate);
  }
  const std::string& method() const { return index.key.method; }
  const std::string& comment() const { return index.key.comment; }

  int64_t ordinal() const { return static_cast<int64_t>(position) + 1; }
  const std::string& columnName() const { return index.key.columns[position]; }
  const char* nullable() const {
    return table.shape().columns[table.shape().positionOf(columnName())].nullable ? "YES" : "";
  }
};

void eachIndexColumn(const Selection& selection, const Visitor<OfIndex>& visit) {
  eachTable(selection, [&](const OfTable& it) {
    for (const ShownIndex& index : it.table.seenIndexes()) {
      for (size_t position = 0; position < index.key.columns.size(); ++position) {
        visit({it, index, position});
      }
    }
  });
}

void eachConstraintColumn(const Selection& selection, const Visitor<OfIndex>& visit) {
  eachIndexColumn(selection, [&](const OfIndex& it) {
    if (it.index.isUnique) {
      visit(it);
    }
  });
}

void eachConstraint(const Selection& selection, const Visitor<OfIndex>& visit) {
  eachConstraintColumn(selection, [&](const OfIndex& it) {
    if (it.position == 0) {
      visit(it);
    }
  });
}

SystemTable statistics() {
  using A = Attributes<OfIndex>;
  return declare(
      "statistics", eachIndexColumn,
      {A::text("TABLE_CATALOG", &OfTable::catalog), A::text("TABLE_SCHEMA", &OfTable::database),
       A::text("TABLE_NAME", &OfTable::tableName),
       A::number("NON_UNIQUE", &OfIndex::allowsDuplicates),
       A::text("INDEX_SCHEMA", &OfTable::database), A::text("INDEX_NAME", &OfIndex::name),
       A::number("SEQ_IN_INDEX", &OfIndex::ordinal), A::text("COLUMN_NAME", &OfIndex::columnName),
       A::absent("COLLATION"), A::absent("CARDINALITY", TypeKind::BigInt),
       A::absent("SUB_PART", TypeKind::BigInt), A::absent("PACKED"),
       A::text("NULLABLE", &OfIndex::nullable), A::text("INDEX_TYPE", &OfIndex::method),
       A::always("COMMENT", ""), A::text("INDEX_COMMENT", &OfIndex::comment),
       A::always("IS_VISIBLE", "YES"), A::absent("EXPRESSION")});
}

SystemTable keyColumnUsage() {
  using A = Attributes<OfIndex>;
  return declare(
      "key_column_usage", eachConstraintColumn,
      {A::text("CONSTRAINT_CATALOG", &OfTable::catalog),
       A::text("CONSTRAINT_SCHEMA", &OfTable::database), A::text("CONSTRAINT_NAME", &OfIndex::name),
       A::text("TABLE_CATALOG", &OfTable::catalog), A::text("TABLE_SCHEMA", &OfTable::database),
       A::text("TABLE_NAME", &OfTable::tableName), A::text("COLUMN_NAME", &OfIndex::columnName),
       A::number("ORDINAL_POSITION", &OfIndex::ordinal),
       A::absent("POSITION_IN_UNIQUE_CONSTRAINT", TypeKind::BigInt),
       A::absent("REFERENCED_TABLE_SCHEMA"), A::absent("REFERENCED_TABLE_NAME"),
       A::absent("REFERENCED_COLUMN_NAME")});
}

SystemTable tableConstraints() {
  using A = Attributes<OfIndex>;
  return declare(
      "table_constraints", eachConstraint,
      {A::text("CONSTRAINT_CATALOG", &OfTable::catalog),
       A::text("CONSTRAINT_SCHEMA", &OfTable::database), A::text("CONSTRAINT_NAME", &OfIndex::name),
       A::text("TABLE_SCHEMA", &OfTable::database), A::text("TABLE_NAME", &OfTable::tableName),
       A::text("CONSTRAINT_TYPE", &OfIndex::constraintType),
       A::text("ENFORCED", &OfIndex::isEnforced)});
}

// Partitions

struct OfPartition : OfTable {
  /// Null for the one row of a table that is not partitioned.
  const TableKey* key = nullptr;
  size_t position = 0;

  const Partition& partition() const { return table.declaration().partitions[position]; }
  PartitionUsage usage() const { return table.usage(key != nullptr ? partition().id : 0).value(); }

  Text name() const { return key != nullptr ? partition().name : Text(); }
  Number ordinal() const { return key != nullptr ? Number(position + 1) : Number(); }
  Text method() const {
    return key != nullptr ? Text(key->kind == KeyKind::RangePartition ? "RANGE" : "LIST") : Text();
  }
  Text expression() const {
    return key != nullptr ? fmt::to_string(fmt::join(key->columns, ", ")) : Text();
  }
  Text description() const { return key != nullptr ? valuesText(partition(), *key) : Text(); }
  uint64_t rows() const { return usage().rows; }
  uint64_t bytes() const { return usage().bytes; }
};

void eachPartition(const Selection& selection, const Visitor<OfPartition>& visit) {
  eachTable(selection, [&](const OfTable& it) {
    if (!it.table.showsStorage()) {
      return;
    }
    const TableDefinition& table = it.table.declaration();
    const TableKey* key = table.partitionKey();
    const size_t count = key != nullptr ? table.partitions.size() : 1;
    for (size_t position = 0; position < count; ++position) {
      visit({it, key, position});
    }
  });
}

SystemTable partitions() {
  using A = Attributes<OfPartition>;
  using enum TypeKind;
  return declare("partitions", eachPartition,
                 {A::text("TABLE_CATALOG", &OfTable::catalog),
                  A::text("TABLE_SCHEMA", &OfTable::database),
                  A::text("TABLE_NAME", &OfTable::tableName),
                  A::text("PARTITION_NAME", &OfPartition::name),
                  A::absent("SUBPARTITION_NAME"),
                  A::number("PARTITION_ORDINAL_POSITION", &OfPartition::ordinal),
                  A::absent("SUBPARTITION_ORDINAL_POSITION", BigInt),
                  A::text("PARTITION_METHOD", &OfPartition::method),
                  A::absent("SUBPARTITION_METHOD"),
                  A::text("PARTITION_EXPRESSION", &OfPartition::expression),
                  A::absent("SUBPARTITION_EXPRESSION"),
                  A::text("PARTITION_DESCRIPTION", &OfPartition::description),
                  A::number("TABLE_ROWS", &OfPartition::rows),
                  A::absent("AVG_ROW_LENGTH", BigInt),
                  A::number("DATA_LENGTH", &OfPartition::bytes),
                  A::absent("MAX_DATA_LENGTH", BigInt),
                  A::absent("INDEX_LENGTH", BigInt),
                  A::absent("DATA_FREE", BigInt),
                  A::absent("CREATE_TIME", DateTime),
                  A::absent("UPDATE_TIME", DateTime),
                  A::absent("CHECK_TIME", DateTime),
                  A::absent("CHECKSUM", BigInt),
                  A::always("PARTITION_COMMENT", ""),
                  A::always("NODEGROUP", ""),
                  A::absent("TABLESPACE_NAME")});
}

// Privileges

struct OfPrivilege : OfTable {
  const char* word = nullptr;
};

/// What the user may do with each table, by whichever grant, in MySQL's words.
void eachPrivilege(const Selection& selection, const Visitor<OfPrivilege>& visit) {
  using enum Privilege;
  constexpr auto kWords =
      std::to_array<std::pair<Privilege, const char*>>({{Select, "SELECT"},
                                                        {Load, "INSERT"},
                                                        {Load, "UPDATE"},
                                                        {Load, "DELETE"},
                                                        {Create, "CREATE"},
                                                        {Drop, "DROP"},
                                                        {Alter, "ALTER"},
                                                        {ShowView, "SHOW VIEW"}});
  eachTable(selection, [&](const OfTable& it) {
    for (const auto& [privilege, word] : kWords) {
      if (it.table.kind() != TableKind::System && it.table.allows(privilege)) {
        visit({it, word});
      }
    }
  });
}

SystemTable tablePrivileges() {
  using A = Attributes<OfPrivilege>;
  return declare(
      "table_privileges", eachPrivilege,
      {A::text("GRANTEE", &OfTable::grantee), A::text("TABLE_CATALOG", &OfTable::catalog),
       A::text("TABLE_SCHEMA", &OfTable::database), A::text("TABLE_NAME", &OfTable::tableName),
       A::text("PRIVILEGE_TYPE", &OfPrivilege::word),
       A::text("IS_GRANTABLE", &OfTable::isGrantable)});
}

void eachGrantedColumn(const Selection& selection, const Visitor<OfColumn>& visit) {
  eachTable(selection, [&](const OfTable& it) {
    for (const size_t position : it.table.grantedColumns()) {
      visit({it, position});
    }
  });
}

SystemTable columnPrivileges() {
  using A = Attributes<OfColumn>;
  return declare(
      "column_privileges", eachGrantedColumn,
      {A::text("GRANTEE", &OfTable::grantee), A::text("TABLE_CATALOG", &OfTable::catalog),
       A::text("TABLE_SCHEMA", &OfTable::database), A::text("TABLE_NAME", &OfTable::tableName),
       A::text("COLUMN_NAME", &OfColumn::name), A::always("PRIVILEGE_TYPE", "SELECT"),
       A::text("IS_GRANTABLE", &OfTable::isGrantable)});
}

}  // namespace

std::vector<SystemTable> catalogTables() {
  return {
      schemata(),       tables(),           views(),      columns(),         statistics(),
      keyColumnUsage(), tableConstraints(), partitions(), tablePrivileges(), columnPrivileges()};
}

}  // namespace tarn::information
