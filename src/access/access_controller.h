// An outside authority, such as Apache Ranger, that decides on one catalog in place of GRANT.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "access/privileges.h"
#include "meta/access_records.h"

namespace tarn {

struct ControllerSubject {
  std::string user;
  /// Where the client connected from; may be empty.
  std::string host;
  /// Its roles in Tarn.
  std::vector<std::string> roles;
};

/// What a user sees of one column.
struct ColumnVerdict {
  bool isReadable = false;
  /// A SQL expression over the table's columns that stands for this one; empty for none.
  std::string mask;
};

struct TableVerdict {
  /// One for each column that was asked about.
  std::vector<ColumnVerdict> columns;
  /// SQL conditions over the table's columns, all of which a row must meet.
  std::vector<std::string> rowFilters;
};

/// Thread-safe. Its calls may block. One that cannot decide throws, and so denies. Every object
/// names the controller's catalog.
class AccessController {
 public:
  virtual ~AccessController() = default;

  /// On the whole of a catalog, a database or a table.
  virtual bool allows(const ControllerSubject& subject, Privilege privilege,
                      const Securable& object) const = 0;
  /// Whether it has any privilege on the object, or on anything within it.
  virtual bool shows(const ControllerSubject& subject, const Securable& object) const = 0;
  virtual TableVerdict judge(const ControllerSubject& subject, const Securable& table,
                             std::span<const std::string> columns) const = 0;
};

}  // namespace tarn
