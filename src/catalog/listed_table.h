#pragma once

#include "catalog/table.h"

namespace tarn {

/// A table whose rows are listed while planning, once it is known which of them a scan needs, and
/// which of their columns. They travel in the plan.
class ListedTable : public Table {
 public:
  /// In place of referenceFor(). `handle` has all but its table.
  virtual TableReference listFor(const TableHandle& handle) const = 0;
};

}  // namespace tarn
