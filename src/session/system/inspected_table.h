// A table that information_schema lists, as far as the statement's user may know it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "access/privileges.h"
#include "catalog/internal_catalog.h"
#include "catalog/table_resolver.h"
#include "session/system/information_schema.h"
#include "session/system/table_facts.h"

namespace tarn::information {

/// It opens the table when it is first asked for more than its name, and only if that can tell
/// anything: other sources declare nothing but their columns. Not thread-safe.
class InspectedTable {
 public:
  /// `context` must outlive it.
  InspectedTable(TableName name, TableKind kind, StatementContext& context)
      : name_(std::move(name)), kind_(kind), context_(context) {}

  const TableName& name() const { return name_; }
  TableKind kind() const { return kind_; }
  /// Whether it is one of Tarn's own, and no view.
  bool isStored() const;
  bool allows(Privilege privilege) const;
  /// The user, as in 'root'@'%'.
  std::string grantee() const;

  /// Empty unless it is of the internal catalog.
  const TableDefinition& declaration() const;

  /// All its columns. There are none if it has just been dropped or, with a warning, if it is
  /// damaged or of a kind that Tarn cannot read.
  const TableDefinition& shape() const;
  /// The positions in shape() of the columns that the user may see.
  std::vector<size_t> seenColumns() const;
  /// Likewise of those that the user may read, if that is not by a privilege on the whole table.
  std::vector<size_t> grantedColumns() const;
  /// Those of which the user sees all the columns.
  std::vector<ShownIndex> seenIndexes() const;

  /// Whether it is stored and the user may read all its rows, of which partitions and sizes tell.
  bool showsStorage() const;
  /// Of one partition, or of all. These two give nothing unless showsStorage().
  std::optional<PartitionUsage> usage(std::optional<int64_t> partition = {}) const;
  /// A DATETIME.
  Value lastWrite() const;

 private:
  /// May be null.
  const TablePtr& opened() const;
  const InternalTable& stored() const { return static_cast<const InternalTable&>(*opened()); }

  TableName name_;
  TableKind kind_;
  StatementContext& context_;

  mutable std::optional<TablePtr> table_;
  mutable std::optional<TableDefinition> shape_;
  mutable std::optional<bool> showsStorage_;
  mutable std::optional<std::map<int64_t, PartitionUsage>> usage_;
};

}  // namespace tarn::information
