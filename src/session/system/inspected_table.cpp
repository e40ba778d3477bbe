#include "session/system/inspected_table.h"

#include <algorithm>
#include <ranges>

#include "access/authorizer.h"
#include "base/error.h"
#include "catalog/column_names.h"
#include "session/access/access_control.h"
#include "session/access/statement_privileges.h"
#include "session/local_time.h"
#include "session/statement_context.h"

namespace tarn::information {

bool InspectedTable::isStored() const {
  return name_.catalog == kInternalCatalog && kind_ == TableKind::Base;
}

bool InspectedTable::allows(Privilege privilege) const {
  return context_.access().allows(privilege, securable(name_));
}

std::string InspectedTable::grantee() const {
  return textOf(context_.access().record().grantee);
}

const TablePtr& InspectedTable::opened() const {
  if (table_) {
    return *table_;
  }
  context_.cancellation()->throwIfCancelled();
  try {
    // Not through the statement's resolver, which would keep every table until the end.
    return table_.emplace(kind_ == TableKind::System
                              ? informationSchemaTable(name_, context_)
                              : context_.catalogs()
                                    .catalog(name_.catalog)
                                    .findTable(name_.database, name_.table, context_.settings()));
  } catch (const Error& cause) {
    const Error error = cause.within(fmt::format("Table '{}.{}'", name_.database, name_.table));
    // As MySQL does, it goes on without a damaged table. An outage must not pass for fewer rows.
    if (!error.isUnreadable()) {
      throw Error(error);
    }
    context_.state().diagnostics.push_back({.code = error.code(), .message = error.what()});
    return table_.emplace();
  }
}

const TableDefinition& InspectedTable::declaration() const {
  static const TableDefinition kNone;
  return name_.catalog == kInternalCatalog ? shape() : kNone;
}

const TableDefinition& InspectedTable::shape() const {
  if (!shape_) {
    shape_ = opened() ? TableDefinition::of(*opened()) : TableDefinition();
  }
  return *shape_;
}

std::vector<size_t> InspectedTable::seenColumns() const {
  return context_.access().seenColumns(securable(name_), columnNamesOf(shape()));
}

std::vector<size_t> InspectedTable::grantedColumns() const {
  if (kind_ == TableKind::System || allows(Privilege::Select)) {
    return {};
  }
  std::vector<size_t> positions = seenColumns();
  try {
    const TableLimits limits = context_.access().limitsOn(securable(name_), columnNamesOf(shape()));
    std::erase_if(positions, [&](size_t column) {
      return !limits.columns.empty() && !limits.columns[column].isReadable;
    });
  } catch (const Error& error) {
    if (!error.isDenial()) {
      throw;
    }
    positions.clear();
  }
  return positions;
}

std::vector<ShownIndex> InspectedTable::seenIndexes() const {
  std::vector<ShownIndex> indexes = indexesOf(declaration());
  if (indexes.empty()) {
    return indexes;
  }
  const std::vector<size_t> seen = seenColumns();
  std::erase_if(indexes, [&](const ShownIndex& index) {
    return !std::ranges::all_of(shape().positionsOf(index.key), [&](size_t column) {
      return std::ranges::binary_search(seen, column);
    });
  });
  return indexes;
}

bool InspectedTable::showsStorage() const {
  if (!showsStorage_) {
    showsStorage_ = isStored() && allows(Privilege::Select) && opened();
    try {
      if (*showsStorage_) {
        requireNoPolicy(securable(name_), context_);
      }
    } catch (const Error& error) {
      if (!error.isDenial()) {
        throw;
      }
      showsStorage_ = false;
    }
  }
  return *showsStorage_;
}

std::optional<PartitionUsage> InspectedTable::usage(std::optional<int64_t> partition) const {
  if (!showsStorage()) {
    return std::nullopt;
  }
  if (!usage_) {
    usage_ = stored().usage();
  }
  if (partition) {
    return (*usage_)[*partition];
  }
  PartitionUsage total;
  for (const PartitionUsage& part : std::views::values(*usage_)) {
    total = {total.rows + part.rows, total.bytes + part.bytes, total.files + part.files};
  }
  return total;
}

Value InspectedTable::lastWrite() const {
  const std::vector<VersionRecord> versions =
      showsStorage() ? stored().versions() : std::vector<VersionRecord>();
  return timeOrNull(versions.empty() ? 0 : versions.back().committedAt,
                    context_.settings().timeZone);
}

}  // namespace tarn::information
