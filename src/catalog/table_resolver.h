#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/properties.h"
#include "catalog/table.h"

namespace tarn {

struct TableName {
  std::string catalog;
  std::string database;
  std::string table;

  auto operator<=>(const TableName&) const = default;
};

/// One statement's view of all tables. It pins each table at its first use, so that naming it again
/// gives the same object. What does not exist is a user error that suggests the nearest name.
class TableResolver {
 public:
  virtual ~TableResolver() = default;

  /// Completes a name of one to three parts from the session's current catalog and database.
  virtual TableName qualify(std::span<const std::string> parts) const = 0;

  virtual TablePtr table(const TableName& name) = 0;
  /// For checks of access: the table that its catalog has under the name, or null if there is none.
  virtual TablePtr find(const TableName& name) = 0;
  virtual TablePtr path(std::string_view path) = 0;
  /// Throws as function() does for an unknown name, and opens nothing.
  virtual void checkFunction(std::string_view name) const = 0;
  virtual TablePtr function(std::string_view name, const Properties& arguments) = 0;
};

}  // namespace tarn
